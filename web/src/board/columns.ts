import type { Task, TaskState } from "../wire";

export const COLUMNS = ["waiting", "merge", "working", "finished"] as const;
export type Column = (typeof COLUMNS)[number];

const BY_STATE: Record<TaskState, Column> = {
  paused_step_boundary: "waiting",
  blocked: "waiting",
  failed: "waiting",
  ready_for_review: "waiting",
  merge_failed: "waiting",
  review_approved_waiting_merge: "merge",
  queued: "working",
  running: "working",
  merging: "working",
  cancel_requested: "working",
  task_done: "finished",
  cancel_settled: "finished",
};

/** An open card makes it the user's move in any state: a task still counts as running while it asks. */
export function columnOf({ state }: Pick<Task, "state">, hasCard: boolean): Column {
  return hasCard ? "waiting" : BY_STATE[state];
}

/** Where a key leads from `from`, in columns of ids. Empty columns are passed over. */
export function neighbour(columns: string[][], from: string, key: string): string | undefined {
  const filled = columns.filter(({ length }) => length > 0);
  const index = filled.findIndex((ids) => ids.includes(from));
  const own = filled[index] ?? [];
  const row = own.indexOf(from);
  const beside = (ids: string[] = []): string | undefined => ids[row] ?? ids.at(-1);
  const moves: Partial<Record<string, string>> = {
    ArrowUp: own[row - 1],
    ArrowDown: own[row + 1],
    ArrowLeft: beside(filled[index - 1]),
    ArrowRight: beside(filled[index + 1]),
    Home: own[0],
    End: own.at(-1),
  };
  return index < 0 ? undefined : moves[key];
}
