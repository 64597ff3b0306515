import { Check, Play, RotateCcw } from "lucide-react";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { typed, useDrafts } from "../diff/drafts";
import { approveTask } from "../merge/approve";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import type { Review } from "../wire";
import { AgentChoice } from "./AgentChoice";
import { ChangesForm } from "./ChangesForm";
import { CLOSED, TAKES_CHANGES, TAKES_RETRY } from "./states";
import type { Verdict, VerdictForm } from "./use-verdict";

type Props = {
  review: Review;
  verdict: Verdict;
  /** A card or a question is the way on, so retrying is not put forward. */
  awaitsAnswer: boolean;
};

/** The page may never see a short-lived state, so a form is closed by its own answer and not by a change of state. */
export function TaskActions({ review, verdict, awaitsAnswer }: Props): ReactNode {
  const act = useWrite((action: () => Promise<unknown>) => action());
  const [agent, setAgent] = useState("");
  const { id, state, commit, is_stalled } = review.task;
  const drafts = useDrafts(({ drafts }) => typed(drafts, id, []).length);
  const takesRetry = TAKES_RETRY.includes(state) || is_stalled;
  if (CLOSED.includes(state)) return null;
  if (verdict.form === "changes" && TAKES_CHANGES.includes(state)) {
    return <ChangesForm review={review} verdict={verdict} />;
  }

  const ask = (form: VerdictForm): void => {
    act.reset();
    verdict.open(form);
  };
  const { sections, comments } = review;
  const accepted = sections.filter(({ ruling }) => ruling?.accepted).length;
  const tally = [
    sections.length > 0 && t.sections.tally(accepted, sections.length),
    comments.length + drafts > 0 && t.diff.unsent(comments.length + drafts),
  ].filter(Boolean);

  return (
    <fieldset className="stack" disabled={act.isPending}>
      <Failure error={act.error} />
      {takesRetry && verdict.form !== "void" && (
        <div className="row">
          <AgentChoice label={t.tasks.retryWith} none={t.tasks.sameAgent} value={agent} set={setAgent} />
        </div>
      )}
      {verdict.form === "void" ? (
        <div className="row" key="void">
          <p className="grow">{t.tasks.voidQuestion}</p>
          <button className="danger" onClick={() => act.mutate(() => api.voidTask(id).then(() => verdict.open(null)))}>
            {t.tasks.voidConfirm}
          </button>
          <button autoFocus onClick={() => ask(null)}>
            {t.common.cancel}
          </button>
        </div>
      ) : (
        <div className="row">
          {state === "ready_for_review" && commit && (
            <button
              className="primary"
              disabled={accepted < sections.length}
              onClick={() => act.mutate(() => approveTask(id, commit))}
            >
              <Check />
              {t.tasks.approve}
            </button>
          )}
          {takesRetry && (
            <button
              className={awaitsAnswer ? undefined : "primary"}
              onClick={() => act.mutate(() => api.retry(id, { agent: agent || null }).then(() => setAgent("")))}
            >
              {state === "paused_step_boundary" ? <Play /> : <RotateCcw />}
              {state === "paused_step_boundary" ? t.tasks.goOn : t.tasks.retry}
            </button>
          )}
          {TAKES_CHANGES.includes(state) && <button onClick={() => ask("changes")}>{t.tasks.changes}</button>}
          <button onClick={() => ask("void")}>{t.tasks.void}</button>
          {state === "ready_for_review" && tally.length > 0 && <p className="tally muted small">{tally.join(" · ")}</p>}
        </div>
      )}
    </fieldset>
  );
}
