import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { queries } from "../api/queries";
import { CLOSED, TAKES_CHANGES } from "../tasks/states";
import type { FileDiff, Review } from "../wire";
import { notesByPath, type Note } from "./notes";
import type { Reading } from "./view";

type Changes = {
  reading: Reading;
  notes: Map<string, Note[]>;
  /** The files, in the form of a query for `Loaded`. */
  files: { data: FileDiff[] | undefined; isPending: boolean; error: Error | null; refetch: () => Promise<unknown> };
};

/** While a task runs, or before it has a commit, its diff is the worktree as it is now. */
export const isLive = ({ task }: Review): boolean =>
  task.state === "running" || (task.commit === null && !CLOSED.includes(task.state));

/** The last round whose work was sent back, if there is finished work to compare with it. */
export const lastRound = (review: Review): number | undefined =>
  isLive(review) ? undefined : review.rounds.findLast(({ commit }) => commit !== null)?.round;

export function useChanges(review: Review, options: Pick<Reading, "since" | "sideBySide" | "folded">): Changes {
  const { task, rounds, comments } = review;
  const { since, sideBySide, folded } = options;
  const live = isLive(review);
  const progress = useQuery({ ...queries.progress(task), enabled: live });
  const narrowed = useQuery({ ...queries.reviewSince(task, since), enabled: since !== undefined });
  const [commit, takesComments] = [live ? null : task.commit, !live && TAKES_CHANGES.includes(task.state)];
  const reading = useMemo(
    () => ({ task: task.id, commit, since, takesComments, sideBySide, folded }),
    [task.id, commit, since, takesComments, sideBySide, folded],
  );
  // Comments are placed on the commit, whose lines the agent may have moved since.
  const notes = useMemo(() => (live ? notesByPath([], []) : notesByPath(rounds, comments)), [live, rounds, comments]);
  const { data, isPending, error, refetch } = live ? progress : narrowed;
  const isFetched = live || since !== undefined;
  const files = isFetched
    ? { data: data?.files, isPending, error, refetch }
    : { data: review.files, isPending: false, error: null, refetch };
  return { reading, notes, files };
}
