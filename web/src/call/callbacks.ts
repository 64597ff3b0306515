import { api } from "../api/client";
import type { Card, Task } from "../wire";
import type { Callback } from "./conversation";
import { updateConversation, useCall } from "./store";

function stillHolds({ task, reason }: Callback, tasks: Task[], cards: Card[]): boolean {
  return reason === "approval"
    ? cards.some((card) => card.kind === "approval" && card.task === task)
    : tasks.some(({ id, state }) => id === task && state === reason);
}

export function dropCallbacks(ids: string[]): void {
  updateConversation(({ callbacks }) => ({ callbacks: callbacks.filter(({ id }) => !ids.includes(id)) }));
}

/** Removes the banners of tasks that have moved on. */
export async function dropStaleCallbacks(): Promise<void> {
  // Taken before the fetch, so that no callback is judged by a state older than itself.
  const { callbacks } = useCall.getState().conversation;
  if (callbacks.length === 0) return;
  try {
    const [tasks, cards] = await Promise.all([api.tasks(), api.cards()]);
    dropCallbacks(callbacks.filter((callback) => !stillHolds(callback, tasks, cards)).map(({ id }) => id));
  } catch {
    // The banners stay, and the next connection checks them again.
  }
}
