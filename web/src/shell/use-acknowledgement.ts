import { useEffect, useLayoutEffect } from "react";
import { call } from "../call/call";
import type { Callback } from "../call/conversation";
import { useCall } from "../call/store";

/**
 * A call about what is on screen has no banner, and so no "Got it". A click or a key on the page stands for that. The
 * page being open does not: nobody may be looking at it, and the call must then go on to the desktop and the phone.
 */
export function useAcknowledgement(onScreen: Callback[]): void {
  useEffect(() => {
    if (onScreen.length === 0) return;
    const acknowledge = (event: Event): void => {
      const isOnPage = event.target instanceof Element && event.target.closest("main, .tray");
      const { conversation, browser } = useCall.getState();
      // It would cut the call short, and a yes counts only after a question that was heard to its end.
      const isBeingSaid = conversation.activity === "speaking" || browser.speaking;
      if (isOnPage && !isBeingSaid) onScreen.forEach(({ id }) => call.acknowledge(id));
    };
    const stop = new AbortController();
    for (const name of ["pointerup", "keyup"]) window.addEventListener(name, acknowledge, { signal: stop.signal });
    return () => stop.abort();
  }, [onScreen]);

  // Whoever leaves a delivered task's page has seen that news, which asks nothing of them.
  const delivered = onScreen.find(({ reason }) => reason === "task_done")?.id;
  useLayoutEffect(
    () => () => {
      const waiting = useCall.getState().conversation.callbacks.find(({ id }) => id === delivered);
      if (waiting) call.acknowledge(waiting.id);
    },
    [delivered],
  );
}
