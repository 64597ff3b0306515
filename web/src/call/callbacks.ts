import { api } from "../api/client";
import { updateConversation, useCall } from "./store";

export function dropCallbacks(ids: string[]): void {
  updateConversation(({ callbacks }) => ({ callbacks: callbacks.filter(({ id }) => !ids.includes(id)) }));
}

/** Removes the banners of calls that have been resolved. */
export async function dropStaleCallbacks(): Promise<void> {
  // Taken before the fetch, so that no callback is judged by a state older than itself.
  const { callbacks } = useCall.getState().conversation;
  if (callbacks.length === 0) return;
  try {
    const open = new Set((await api.outbox()).calls.map(({ id }) => id));
    dropCallbacks(callbacks.map(({ id }) => id).filter((id) => !open.has(id)));
  } catch {
    // The banners stay, and the next connection checks them again.
  }
}
