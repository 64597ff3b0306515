import type { ReactNode } from "react";
import { clockTime } from "../format";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import type { SuspendedAsk } from "../wire";
import { Heading, Part } from "./Layout";

/** What Wilco checked comes first, and the asker's own words are set apart from it. */
export function AskFacts({ ask }: { ask: SuspendedAsk }): ReactNode {
  const words = t.cards.ask;
  return (
    <>
      <Heading>
        <code>{ask.capability}</code>
      </Heading>
      {ask.description === null ? (
        <p className="muted">{words.noClaim}</p>
      ) : (
        <Part>
          <figure className="claim">
            <figcaption className="muted small">{words.claim}</figcaption>
            <blockquote className="verbatim">{ask.description}</blockquote>
          </figure>
        </Part>
      )}
      <Part>
        <dl className="facts">
          {ask.arguments_digest === null && <Fact label={words.digest}>{words.noDigest}</Fact>}
          <Fact label={t.cards.reason}>
            {ask.rule_reason} · <code>{ask.rule_id}</code>
          </Fact>
          <Fact half label={words.program}>
            {ask.program ?? <span className="muted">{words.unknown}</span>}
          </Fact>
          <Fact half label={words.scope}>
            {ask.scope}
          </Fact>
        </dl>
      </Part>
    </>
  );
}

export function AskDetails({ ask }: { ask: SuspendedAsk }): ReactNode {
  const words = t.cards.ask;
  return (
    <dl className="facts">
      <Fact half label={words.principal}>
        {ask.principal}
      </Fact>
      <Fact half label={words.deadline}>
        <time dateTime={ask.deadline}>{clockTime(ask.deadline)}</time>
      </Fact>
      {ask.arguments_digest !== null && (
        <Fact label={words.digest}>
          <code>{ask.arguments_digest}</code>
        </Fact>
      )}
    </dl>
  );
}
