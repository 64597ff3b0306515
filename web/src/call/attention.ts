import type { CallState } from "./store";

/** Whether anybody could object to a countdown: by voice in a hands-free call, and otherwise only on a page in sight. */
export function isPresent(
  { handsFree, muted, hungUp }: Pick<CallState, "handsFree" | "muted" | "hungUp">,
  hidden: boolean,
): boolean {
  return handsFree ? !muted : !hidden && !hungUp;
}
