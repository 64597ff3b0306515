import { useEffect } from "react";
import { useCall } from "../call/store";

/** Keeps the screen on while the microphone is open or Wilco is answering, since a lock would cut both off. */
export function useWakeLock(): void {
  const inCall = useCall(
    ({ connection, microphone, conversation: { activity, working } }) =>
      connection === "open" && (microphone !== "closed" || activity !== "idle" || working !== null),
  );
  useEffect(() => {
    if (!inCall || !("wakeLock" in navigator)) return;
    const locks: Promise<WakeLockSentinel | null>[] = [];
    // The browser lets go of it whenever the page is hidden, and may refuse it to save the battery.
    const take = (): void => {
      if (!document.hidden) locks.push(navigator.wakeLock.request("screen").catch(() => null));
    };
    take();
    document.addEventListener("visibilitychange", take);
    return () => {
      document.removeEventListener("visibilitychange", take);
      for (const lock of locks) void lock.then((held) => held?.release());
    };
  }, [inCall]);
}
