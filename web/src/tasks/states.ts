import type { TaskState } from "../wire";

export const MERGEABLE: TaskState[] = ["review_approved_waiting_merge", "merge_failed"];
/** The work is finished and waits for the user. */
export const SETTLED: TaskState[] = ["ready_for_review", ...MERGEABLE];
export const TAKES_CHANGES: TaskState[] = [...SETTLED, "blocked", "failed"];
export const TAKES_RETRY: TaskState[] = ["blocked", "failed", "paused_step_boundary"];
export const CLOSED: TaskState[] = ["task_done", "cancel_requested", "cancel_settled"];
