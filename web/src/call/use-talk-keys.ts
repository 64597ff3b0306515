import { useEffect } from "react";
import { call } from "./call";
import { useCall } from "./store";

/** Controls for which the space bar already means something. */
const USES_SPACE = "input, textarea, select, summary, [contenteditable], button:not([data-hold-to-talk])";

function isTalkKey({ code, target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  if (code !== "Space" || ctrlKey || metaKey || altKey || useCall.getState().handsFree) return false;
  return !(target instanceof Element && target.closest(USES_SPACE));
}

/** Hold the space bar to talk, on any page. */
export function useTalkKeys(): void {
  useEffect(() => {
    const listeners = new AbortController();
    const options = { signal: listeners.signal };
    const pressed = (event: KeyboardEvent): void => {
      if (event.key === "Escape") {
        call.stopTalking("cancel");
        call.stopSpeaking();
      }
      if (!isTalkKey(event)) return;
      event.preventDefault();
      if (!event.repeat) call.startTalking();
    };
    const released = ({ code, shiftKey }: KeyboardEvent): void => {
      if (code === "Space" && !useCall.getState().latched) call.stopTalking(shiftKey ? "edit" : "send");
    };
    // The release would go to another window, and the microphone would stay live.
    const left = (): void => {
      if (!useCall.getState().latched) call.stopTalking("cancel");
    };
    window.addEventListener("keydown", pressed, options);
    window.addEventListener("keyup", released, options);
    window.addEventListener("blur", left, options);
    return () => listeners.abort();
  }, []);
}
