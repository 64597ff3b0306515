import { useEffect, useState, type ReactNode } from "react";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { titleOf } from "../records/kinds";
import { t } from "../strings";
import { TextArea } from "../ui/Fields";
import { Form } from "../ui/Form";
import { useDraft } from "../ui/use-draft";
import type { Card } from "../wire";
import { Answers } from "./Answers";
import { Countdown } from "./Countdown";
import { Layout } from "./Layout";
import { sendAnswer } from "./send-answer";
import { NoteFacts } from "./NoteFacts";

/** Its entries can be parted, joined and reworded before they are kept. */
export function NoteCard({ card }: { card: Extract<Card, { kind: "note" }> }): ReactNode {
  const [lines, setLines] = useDraft(`edit.${card.id}`);
  const [editing, setEditing] = useState(lines !== "");
  const isEditable = card.entries.every((entry) => !titleOf(entry).includes("\n"));
  const edit = (): void => {
    call.stopSpeaking();
    setLines(card.entries.map(titleOf).join("\n"));
    setEditing(true);
  };
  // One may begin only after the form was opened, when the read-back ends.
  const countsDown = useCall((state) => state.conversation.countdown?.id === card.id);
  useEffect(() => {
    if (editing && countsDown) call.stopCountdown();
  }, [editing, countsDown]);
  if (editing) {
    return (
      <Form
        submitLabel={t.cards.keepEdited}
        incomplete={lines.trim() === ""}
        save={() => sendAnswer(card.id, { answer: "accept", edited: lines })}
        discard={() => setLines("")}
        close={() => setEditing(false)}
      >
        <TextArea
          autoFocus
          label={t.cards.oneOnEachLine}
          rows={Math.min(card.entries.length + 2, 6)}
          value={lines}
          set={setLines}
        />
      </Form>
    );
  }
  return (
    <Layout gist={<NoteFacts card={card} />}>
      <Countdown card={card.id} />
      <Answers card={card}>{isEditable && <button onClick={edit}>{t.common.edit}</button>}</Answers>
    </Layout>
  );
}
