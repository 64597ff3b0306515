import { useSyncExternalStore } from "react";

const MINUTE_MS = 60_000;

export const untilNextMinute = (now = Date.now()): number => MINUTE_MS - (now % MINUTE_MS);

const watchers = new Set<() => void>();
let timer: ReturnType<typeof setTimeout> | undefined;

/** Each minute, since one long timer would run late by as long as the machine has slept. */
function tick(): void {
  clearTimeout(timer);
  if (watchers.size === 0) return;
  timer = setTimeout(tick, untilNextMinute());
  watchers.forEach((changed) => changed());
}

function watch(changed: () => void): () => void {
  if (watchers.add(changed).size === 1) {
    // A hidden page's timers may have stood still.
    document.addEventListener("visibilitychange", tick);
    tick();
  }
  return () => void watchers.delete(changed);
}

/** What `read` makes of the time. The component is drawn again in the minute that this changes. */
export function useClock<T extends string | boolean>(read: (now: Date) => T): T {
  return useSyncExternalStore(watch, () => read(new Date()));
}

/** Draws a component and its children again at midnight, when "today" and "tomorrow" change their meaning. */
export function useNewDay(): void {
  useClock((now) => now.toDateString());
}
