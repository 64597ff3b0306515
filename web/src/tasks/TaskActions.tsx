import { Check, Copy, GitMerge, Play, RotateCcw } from "lucide-react";
import { useState, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Failure, Notice } from "../ui/Notice";
import type { Review, Task, TaskState } from "../wire";

type Form = "changes" | "void" | null;

type Props = {
  review: Review;
  /** A card or a question is the way on, so retrying is not put forward. */
  awaitsAnswer: boolean;
};

const TAKES_CHANGES: TaskState[] = ["ready_for_review", "review_approved_waiting_merge", "blocked", "failed"];
const TAKES_RETRY: TaskState[] = ["blocked", "failed", "paused_step_boundary"];
const CLOSED: TaskState[] = ["task_done", "cancel_requested", "cancel_settled"];

/** The page may never see a short-lived state, so a form is closed by its own answer and not by a change of state. */
export function TaskActions({ review: { task, merge_command }, awaitsAnswer }: Props): ReactNode {
  const [opened, setOpened] = useState<Form>(null);
  const [changes, setChanges] = useState("");
  const act = useWrite((action: () => Promise<Task>) => action());
  const { id, state, commit } = task;
  if (CLOSED.includes(state)) return null;

  const asking = opened === "changes" && !TAKES_CHANGES.includes(state) ? null : opened;
  const setAsking = (form: Form): void => {
    act.reset();
    setOpened(form);
  };
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    const send = (): Promise<Task> =>
      asking === "void" ? api.voidTask(id) : api.requestChanges(id, { text: changes.trim() });
    const onSuccess = (): void => {
      setOpened(null);
      setChanges("");
    };
    act.mutate(send, { onSuccess });
  };
  const cancel = (
    <button type="button" autoFocus={asking === "void"} onClick={() => setAsking(null)}>
      {t.common.cancel}
    </button>
  );

  return (
    <fieldset className="stack" disabled={act.isPending}>
      {state === "review_approved_waiting_merge" && <MergeCommand key={commit} command={merge_command} />}
      <Failure error={act.error} />
      {asking === "changes" && (
        <form className="stack" onSubmit={submit}>
          <label>
            {t.tasks.changesLabel}
            <textarea autoFocus rows={3} value={changes} onChange={({ target }) => setChanges(target.value)} />
          </label>
          <div className="row">
            <button className="primary" disabled={changes.trim() === ""}>
              {t.tasks.sendBack}
            </button>
            {cancel}
          </div>
        </form>
      )}
      {asking === "void" && (
        <form className="row" onSubmit={submit}>
          <p className="grow">{t.tasks.voidQuestion}</p>
          <button className="danger">{t.tasks.voidConfirm}</button>
          {cancel}
        </form>
      )}
      {asking === null && (
        <div className="row">
          {state === "ready_for_review" && commit && (
            <button className="primary" onClick={() => act.mutate(() => api.approve(id, { commit }))}>
              <Check />
              {t.tasks.approve}
            </button>
          )}
          {state === "review_approved_waiting_merge" && (
            <button className="primary" onClick={() => act.mutate(() => api.confirmMerge(id))}>
              <GitMerge />
              {t.tasks.merged}
            </button>
          )}
          {TAKES_RETRY.includes(state) && (
            <button className={awaitsAnswer ? undefined : "primary"} onClick={() => act.mutate(() => api.retry(id))}>
              {state === "paused_step_boundary" ? <Play /> : <RotateCcw />}
              {state === "paused_step_boundary" ? t.tasks.goOn : t.tasks.retry}
            </button>
          )}
          {TAKES_CHANGES.includes(state) && <button onClick={() => setAsking("changes")}>{t.tasks.changes}</button>}
          <button onClick={() => setAsking("void")}>{t.tasks.void}</button>
        </div>
      )}
    </fieldset>
  );
}

function MergeCommand({ command }: { command: string }): ReactNode {
  const [copied, setCopied] = useState<boolean | null>(null);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(command);
      setCopied(true);
    } catch {
      setCopied(false);
    }
  };
  return (
    <>
      <div className="merge-command">
        <pre>{command}</pre>
        <button aria-live="polite" onClick={() => void copy()}>
          {copied ? <Check /> : <Copy />}
          {copied ? t.tasks.copied : t.tasks.copy}
        </button>
      </div>
      {copied === false && <Notice tone="red" text={t.tasks.copyFailed} />}
    </>
  );
}
