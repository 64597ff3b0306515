import type { ReactNode } from "react";
import { t } from "../strings";
import type { Task, TaskState } from "../wire";

export const STATE_TONES: Record<TaskState, string> = {
  queued: "tone-green",
  running: "tone-green",
  paused_step_boundary: "tone-orange",
  blocked: "tone-orange",
  failed: "tone-red",
  ready_for_review: "tone-orange",
  review_approved_waiting_merge: "tone-blue",
  merging: "tone-green",
  merge_failed: "tone-red",
  task_done: "tone-gray",
  cancel_requested: "tone-gray",
  cancel_settled: "tone-gray",
};

/** A task that lapsed is in the same state as a voided one, but has a reason. */
export function stateWords({ state, reason, kept, unreviewed, pack }: Task): { name: string; meaning: string } {
  if (unreviewed) return t.tasks.unreviewed;
  if (state === "task_done") return { ...t.tasks.states[state], meaning: t.tasks.states[state].meaning(pack.target) };
  if (kept && state === "review_approved_waiting_merge") return t.tasks.kept;
  return state === "cancel_settled" && reason !== null ? t.tasks.lapsed : t.tasks.states[state];
}

export function StateBadge({ task }: { task: Task }): ReactNode {
  return <span className={`badge ${STATE_TONES[task.state]}`}>{stateWords(task).name}</span>;
}
