import type { ReactNode } from "react";
import { t } from "../strings";
import type { TaskState } from "../wire";

export const STATE_TONES: Record<TaskState, string> = {
  queued: "tone-green",
  running: "tone-green",
  paused_step_boundary: "tone-orange",
  blocked: "tone-orange",
  failed: "tone-red",
  ready_for_review: "tone-orange",
  review_approved_waiting_merge: "tone-blue",
  task_done: "tone-gray",
  cancel_requested: "tone-gray",
  cancel_settled: "tone-gray",
};

export function StateBadge({ state }: { state: TaskState }): ReactNode {
  return <span className={`badge ${STATE_TONES[state]}`}>{t.tasks.states[state].name}</span>;
}
