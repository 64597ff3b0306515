import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { useWrite } from "../api/queries";
import { DiffPage } from "../diff/DiffPage";
import { typed, useDrafts } from "../diff/drafts";
import { ChangedSettings } from "../review/ChangedSettings";
import { approveTask } from "../merge/approve";
import { Request } from "../review/Rounds";
import { TestWarnings } from "../review/TestWarnings";
import { goTo, links } from "../route";
import { t } from "../strings";
import { Failure, Notice } from "../ui/Notice";
import type { Review } from "../wire";
import { ChangesForm } from "./ChangesForm";
import { StateBadge } from "./StateBadge";
import { TAKES_CHANGES } from "./states";
import { useVerdict } from "./use-verdict";

/** A task's changes on a page of their own. A verdict leads back to the task, where what follows from it is. */
export function TaskDiff({ review }: { review: Review }): ReactNode {
  const round = review.rounds.at(-1);
  return (
    <DiffPage review={review} verdict={<Verdict review={review} />}>
      {review.problem !== null && <Notice tone="red" text={`${t.diff.unreadable} ${review.problem}`} />}
      <ChangedSettings review={review} />
      <TestWarnings review={review} />
      {round && <Request review={review} round={round} open={false} />}
    </DiffPage>
  );
}

function Verdict({ review }: { review: Review }): ReactNode {
  const { task, sections, comments } = review;
  const { id, state, commit } = task;
  const verdict = useVerdict(id);
  const back = (): void => goTo(links.task(id));
  const approve = useWrite((commit: string) => approveTask(id, commit).then(back));
  const drafts = useDrafts(({ drafts }) => typed(drafts, id, []).length);
  const unsent = comments.length + drafts;
  const asks = verdict.form === "changes" && TAKES_CHANGES.includes(state);
  return (
    <>
      {state !== "ready_for_review" && <StateBadge task={task} />}
      {TAKES_CHANGES.includes(state) && (
        <button aria-label={t.tasks.changes} aria-expanded={asks} onClick={() => verdict.open(asks ? null : "changes")}>
          {t.tasks.changes}
          {unsent > 0 && <span className="badge tone-blue">{unsent}</span>}
        </button>
      )}
      {state === "ready_for_review" && commit && sections.every(({ ruling }) => ruling?.accepted) && (
        <button className="primary" disabled={approve.isPending} onClick={() => approve.mutate(commit)}>
          <Check />
          {t.tasks.approve}
        </button>
      )}
      {(asks || approve.error) && (
        <section className="diff-verdict panel padded" aria-label={t.tasks.verdict}>
          {asks ? <ChangesForm review={review} verdict={verdict} sent={back} /> : <Failure error={approve.error} />}
        </section>
      )}
    </>
  );
}
