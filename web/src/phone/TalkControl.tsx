import { ArrowUp, CircleDot, Mic, X } from "lucide-react";
import type { MouseEvent, PointerEvent, ReactNode } from "react";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { t } from "../strings";
import { FocusPicker } from "./FocusPicker";
import { HoldHint } from "./HoldHint";
import { useSwipe } from "./use-swipe";

/** Hold to talk, slide up to choose a Focus item, or aside to cancel. The button beside it talks with two taps. */
export function TalkControl(): ReactNode {
  const held = useCall(({ holding, latched }) => holding && !latched);
  const recording = useCall(({ holding, latched }) => holding && latched);
  const offline = useCall((state) => state.connection !== "open");
  const focus = useCall((state) => state.conversation.about.focus);
  const { swipe, begin, move, end } = useSwipe();

  const press = (event: PointerEvent): void => {
    if (event.button !== 0 || held || offline) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    begin(event);
    call.startTalking();
  };
  const release = (event: PointerEvent): void => {
    const ended = end(event);
    if (!ended) return;
    if (event.type !== "pointerup" || ended.aim === "cancel") return call.stopTalking("cancel");
    // A touch counts as a gesture only when it lifts, so the press may not have let sound out.
    if (!useCall.getState().audible) call.resumeSound();
    if (ended.picked) call.sendUnder(ended.picked.id);
    else call.stopTalking("send");
  };
  // A screen reader or a switch clicks with no pointer, and cannot hold.
  const activate = ({ detail }: MouseEvent): void => {
    if (detail > 0) return;
    if (recording) call.stopTalking("send");
    else call.startTalking({ latched: true });
  };

  // A lock or a lost connection ends the turn while the thumb is still down.
  const live = held || recording ? swipe : null;
  const cancels = live?.aim === "cancel";
  const Icon = cancels ? X : recording ? ArrowUp : Mic;
  const second = recording ? t.call.finish.cancel : t.call.tap;
  return (
    <div className="talk-control">
      {live && (live.aim === "rising" || live.aimed) && <FocusPicker swipe={live} current={focus} />}
      <div role="status">{(held || live) && <HoldHint swipe={live} current={focus} />}</div>
      <button
        data-hold-to-talk
        className={cancels ? "danger" : "primary"}
        aria-pressed={held}
        disabled={offline}
        onPointerDown={press}
        onPointerMove={move}
        onPointerUp={release}
        onPointerCancel={release}
        onLostPointerCapture={release}
        onClick={activate}
        onContextMenu={(event) => event.preventDefault()}
      >
        <Icon />
        {cancels ? t.call.finish.cancel : recording ? t.call.finish.send : t.call.hold}
      </button>
      <button
        aria-label={second}
        title={second}
        disabled={offline || held}
        onClick={() => (recording ? call.stopTalking("cancel") : call.startTalking({ latched: true }))}
      >
        {recording ? <X /> : <CircleDot />}
        <span>{recording ? second : t.phone.tap}</span>
      </button>
    </div>
  );
}
