import type { ReactNode } from "react";
import { api } from "../api/client";
import { Refusal } from "../api/routes";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import type { Task } from "../wire";

/** Removes a closed task's worktree and branch, asking first if they hold unmerged work. */
export function Clean({ task }: { task: Task }): ReactNode {
  const clean = useWrite((discard: boolean) => api.clean(task.id, { discard }));
  if (task.cleaned) return <p className="muted">{t.tasks.cleaned}</p>;
  if (clean.error instanceof Refusal && clean.error.code === "unconfirmed") {
    return (
      <div className="row" key="question">
        <p className="grow" role="alert">
          {t.tasks.discardQuestion(task.pack.target)}
        </p>
        <button className="danger" onClick={() => clean.mutate(true)}>
          {t.tasks.discard}
        </button>
        <button autoFocus onClick={() => clean.reset()}>
          {t.tasks.keep}
        </button>
      </div>
    );
  }
  return (
    <>
      <Failure error={clean.error} />
      <div className="row">
        <button disabled={clean.isPending} onClick={() => clean.mutate(false)}>
          {t.tasks.clean}
        </button>
        <p className="muted small grow">{t.tasks.cleanHint}</p>
      </div>
    </>
  );
}
