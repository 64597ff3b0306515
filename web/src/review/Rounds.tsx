import { History } from "lucide-react";
import type { ReactNode } from "react";
import { lastRound } from "../diff/use-changes";
import { narrow, showFile } from "../diff/view";
import { links } from "../route";
import { t } from "../strings";
import { Section } from "../ui/Section";
import type { Review } from "../wire";

type Round = Review["rounds"][number];

/** What was asked for after each round, latest first. */
export function Rounds({ review }: { review: Review }): ReactNode {
  const { rounds } = review;
  if (rounds.length === 0) return null;
  return (
    <Section title={t.rounds.title}>
      {rounds.toReversed().map((round, index) => (
        <Request key={rounds.length - index} review={review} round={round} open={index === 0} />
      ))}
    </Section>
  );
}

export function SinceLink({ review }: { review: Review }): ReactNode {
  const { task, rounds } = review;
  const last = rounds.find(({ round }) => round === lastRound(review));
  if (!last || task.cleaned) return null;
  return (
    <a className="button" href={links.diff(task.id)} onClick={() => narrow(task.id)}>
      <History />
      {t.rounds.changedSince(last.round)}
    </a>
  );
}

type Props = { review: Review; round: Round; open: boolean };

export function Request({ review, round: { round, request, comments }, open }: Props): ReactNode {
  const paths = new Set(review.files.map(({ path }) => path));
  return (
    <details className="panel round" aria-label={t.rounds.after(round)} open={open}>
      <summary>
        <strong>{t.rounds.after(round)}</strong>
        <span className="gist muted">{request}</span>
        {comments.length > 0 && <span className="badge tone-gray">{t.diff.comments(comments.length)}</span>}
      </summary>
      <div className="padded stack">
        {request !== "" && <p className="verbatim">{request}</p>}
        {comments.map(({ id, path, line, quote, text, outdated }) => (
          <div key={id} className="comment">
            <p className="row">
              {paths.has(path) && review.task.state !== "running" ? (
                <button className="link path" onClick={() => showFile(review.task.id, path, id)}>
                  {path}:{line}
                </button>
              ) : (
                <span className="path">
                  {path}:{line}
                </span>
              )}
              {outdated && <span className="badge tone-orange">{t.diff.outdated}</span>}
            </p>
            {quote !== "" && <pre>{quote}</pre>}
            <p className="verbatim">{text}</p>
          </div>
        ))}
      </div>
    </details>
  );
}
