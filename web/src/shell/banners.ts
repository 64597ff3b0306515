import type { Callback } from "../call/conversation";
import type { Route } from "../route";
import type { Card } from "../wire";

/** The order in which the daemon makes its calls. Any other reason is news, and comes last. */
const URGENCY = [
  ["reminder"],
  ["blocked", "paused_step_boundary"],
  ["failed", "merge_failed"],
  ["approval", "terminal"],
  ["ready_for_review", "review_approved_waiting_merge"],
  ["task_done"],
];

export function mostUrgentFirst(callbacks: Callback[]): Callback[] {
  const rank = ({ reason }: Callback): number => {
    const found = URGENCY.findIndex((reasons) => reasons.includes(reason));
    return found < 0 ? URGENCY.length : found;
  };
  return callbacks.toSorted((one, other) => rank(one) - rank(other));
}

/** The open card that answers a call: its own, or the one that holds its task. */
export function cardFor({ card: own, task }: Callback, cards: Card[]): Card | undefined {
  return cards.find((card) => (own ? card.id === own : card.kind === "hold" && card.task === task));
}

/** Whether what the call is about is already in sight. A task's page leads to each of its cards. */
export function isOnScreen(callback: Callback, { page, id }: Route, showing: Card | undefined): boolean {
  return (
    (page === "tasks" && id === callback.task) || (showing !== undefined && cardFor(callback, [showing]) !== undefined)
  );
}
