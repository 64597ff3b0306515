import type { ReactNode } from "react";
import { clockTime } from "../format";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import type { SuspendedAsk } from "../wire";

/** What Wilco checked comes first, and the asker's own words are set apart from it. */
export function AskFacts({ ask }: { ask: SuspendedAsk }): ReactNode {
  const words = t.cards.ask;
  return (
    <>
      <h2>
        <code>{ask.capability}</code>
      </h2>
      {ask.description === null ? (
        <p className="muted">{words.noClaim}</p>
      ) : (
        <figure className="claim">
          <figcaption className="muted small">{words.claim}</figcaption>
          <blockquote className="verbatim">{ask.description}</blockquote>
        </figure>
      )}
      <dl className="facts">
        <Fact label={t.cards.reason}>
          {ask.rule_reason} · <code>{ask.rule_id}</code>
        </Fact>
        <Fact half label={words.program}>
          {ask.program ?? <span className="muted">{words.unknown}</span>}
        </Fact>
        <Fact half label={words.principal}>
          {ask.principal}
        </Fact>
        <Fact half label={words.scope}>
          {ask.scope}
        </Fact>
        <Fact half label={words.deadline}>
          <time dateTime={ask.deadline}>{clockTime(ask.deadline)}</time>
        </Fact>
        <Fact label={words.digest}>
          {ask.arguments_digest === null ? (
            <span className="muted">{words.noDigest}</span>
          ) : (
            <code>{ask.arguments_digest}</code>
          )}
        </Fact>
      </dl>
    </>
  );
}
