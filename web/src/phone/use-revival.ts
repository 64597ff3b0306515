import { useEffect } from "react";
import { call } from "../call/call";

/** A move from one network to another may raise no event at all. */
const CHECK_EVERY_MS = 15_000;

/** Brings the call back after a lock, another app or a change of network. */
export function useRevival(): void {
  useEffect(() => {
    const listeners = new AbortController();
    const options = { signal: listeners.signal };
    const changed = (): void => {
      if (document.hidden) return call.leave();
      call.checkConnection();
      call.reviveSound();
    };
    document.addEventListener("visibilitychange", changed, options);
    for (const event of ["pageshow", "online", "offline"]) window.addEventListener(event, changed, options);
    window.addEventListener("pagehide", () => call.leave(), options);
    const checks = setInterval(() => document.hidden || call.checkConnection(), CHECK_EVERY_MS);
    return () => {
      listeners.abort();
      clearInterval(checks);
    };
  }, []);
}
