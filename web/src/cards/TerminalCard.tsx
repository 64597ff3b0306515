import type { ReactNode, SyntheticEvent } from "react";
import { useWrite } from "../api/queries";
import { call } from "../call/call";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import { Failure } from "../ui/Notice";
import { useDraft } from "../ui/use-draft";
import type { Card } from "../wire";
import { Answers } from "./Answers";
import { Heading, Layout, Part } from "./Layout";
import { sendAnswer } from "./send-answer";
import { wordsFor } from "./wording";

type Props = { card: Extract<Card, { kind: "terminal" }> };

/** Which terminal it is comes first, since several may be asking. */
export function TerminalCard({ card }: Props): ReactNode {
  const { from, matter, only_in_the_terminal: onlyThere } = card;
  const words = t.terminals;
  const grades: Record<string, string> = words.grades;
  const couldBeHandedOver = from.agent === "Codex" && matter.what === "permission" && matter.grade !== "S3";
  const gist = (
    <>
      <Heading>{words.name(from)}</Heading>
      {matter.what === "permission" ? (
        <>
          <Part>
            <pre>{matter.action}</pre>
          </Part>
          <Part>
            <dl className="facts">
              <Fact label={words.grade}>
                {t.common.labelled(grades[matter.grade] ?? words.grades.S2, matter.reason)}
              </Fact>
            </dl>
          </Part>
        </>
      ) : (
        matter.text && (
          <Part>
            <p className="verbatim">{matter.text}</p>
          </Part>
        )
      )}
      {onlyThere && (
        <p className="muted small">
          {words.onlyThere} {couldBeHandedOver && words.stepAwayFirst}
        </p>
      )}
    </>
  );
  if (!onlyThere && (matter.what === "question" || matter.what === "finished"))
    return <Reply card={card} gist={gist} />;
  return (
    <Layout gist={gist}>
      {onlyThere || matter.what === "notice" || matter.what === "undelivered" ? (
        <div className="card-answers">
          <button onClick={() => call.answerCard(card.id, "reject")}>{words.dismiss}</button>
        </div>
      ) : (
        <Answers card={card} />
      )}
    </Layout>
  );
}

function Reply({ card, gist }: Props & { gist: ReactNode }): ReactNode {
  const [text, setText] = useDraft(`reply.${card.id}`);
  // Not on the socket, whose errors do not say which card they are about.
  const send = useWrite((reply: string) => sendAnswer(card.id, { answer: "accept", reply }));
  const { accept, reject } = wordsFor(card);
  const isSent = send.isPending || send.isSuccess;
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    send.mutate(text.trim(), { onSuccess: () => setText(null) });
  };
  const options = card.matter.what === "question" ? card.matter.options : [];
  const choices = options.length > 0 && (
    <Part>
      <div className="row options">
        {options.map((option, index) => (
          <button key={index} className="compact" disabled={isSent} onClick={() => send.mutate(option)}>
            {option}
          </button>
        ))}
      </div>
    </Part>
  );
  return (
    <Layout
      gist={
        <>
          {gist}
          {choices}
        </>
      }
    >
      <form className="stack" onSubmit={submit}>
        <label>
          {card.matter.what === "question" ? t.terminals.answer : t.terminals.instruction}
          <input value={text} onChange={({ target }) => setText(target.value)} />
        </label>
        <Failure error={send.error} />
        <div className="card-answers">
          <button type="button" disabled={isSent} onClick={() => call.answerCard(card.id, "reject")}>
            {reject}
          </button>
          <button className="primary" disabled={isSent || text.trim() === ""}>
            {accept}
          </button>
        </div>
      </form>
    </Layout>
  );
}
