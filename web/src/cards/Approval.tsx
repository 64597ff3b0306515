import { useState, type ReactNode, type SyntheticEvent } from "react";
import { useWrite } from "../api/queries";
import { call } from "../call/call";
import { links } from "../route";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import { Failure } from "../ui/Notice";
import { useDraft } from "../ui/use-draft";
import { Answers } from "./Answers";
import { Layout, Part } from "./Layout";
import { sendAnswer } from "./send-answer";
import { Wider } from "./Wider";
import { toolUse, type ApprovalCard } from "./wording";

export function Approval({ card }: { card: ApprovalCard }): ReactNode {
  const [command, setCommand] = useDraft(`edit.${card.id}`);
  const [editing, setEditing] = useState(command !== "");
  // Not on the socket, whose errors do not say which card they are about.
  const allow = useWrite((edited: string) => sendAnswer(card.id, { answer: "accept", edited }));
  const tool = toolUse(card);
  const label = card.wider?.kind === "host" ? t.cards.host : tool === null ? t.cards.command : t.cards.tool;
  const edit = (on: boolean): void => {
    call.stopSpeaking();
    allow.reset();
    setCommand(on ? card.action : "");
    setEditing(on);
  };
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    allow.mutate(command.trim());
  };
  const gist = (
    <>
      <h2>{label}</h2>
      <Part>{tool === null ? <pre>{card.action}</pre> : <p className="verbatim">{tool}</p>}</Part>
      <Part>
        <dl className="facts">
          <Fact label={t.cards.reason}>{card.reason}</Fact>
          <Fact label={t.pack.project}>
            {card.project_name} · <a href={links.task(card.task)}>{t.notices.openTask}</a>
          </Fact>
        </dl>
      </Part>
      {!editing && card.wider && (
        <Part>
          <p className="muted small">
            {t.cards.wider.covers[card.wider.kind]} {card.wider.kind !== "action" && <code>{card.wider.text}</code>}
          </p>
        </Part>
      )}
    </>
  );
  return (
    <Layout gist={gist}>
      {editing ? (
        <form className="stack" onSubmit={submit}>
          <label>
            {t.cards.editLabel}
            <textarea
              className="command-input"
              autoFocus
              autoCapitalize="none"
              autoCorrect="off"
              spellCheck={false}
              rows={2}
              value={command}
              onChange={({ target }) => setCommand(target.value)}
            />
          </label>
          <Failure error={allow.error} />
          <div className="card-answers">
            <button type="button" onClick={() => edit(false)}>
              {t.common.cancel}
            </button>
            <button className="primary" disabled={allow.isPending || allow.isSuccess || command.trim() === ""}>
              {t.cards.allowEdited}
            </button>
          </div>
        </form>
      ) : (
        <Answers card={card}>{card.editable && <button onClick={() => edit(true)}>{t.cards.edit}</button>}</Answers>
      )}
      {!editing && card.wider && <Wider card={card.id} />}
    </Layout>
  );
}
