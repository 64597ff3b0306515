import { ArrowUp, CircleDot, Mic, X } from "lucide-react";
import { useRef, useState, type MouseEvent, type PointerEvent, type ReactNode } from "react";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { t } from "../strings";

/** Further than a resting thumb drifts. */
const CANCEL_DISTANCE_PX = 72;

/** Hold to talk, and slide away to cancel. The button beside it does the same with two taps. */
export function TalkControl(): ReactNode {
  const held = useCall(({ holding, latched }) => holding && !latched);
  const recording = useCall(({ holding, latched }) => holding && latched);
  const offline = useCall((state) => state.connection !== "open");
  const thumb = useRef<{ id: number; x: number; y: number } | null>(null);
  const [slidAway, setSlidAway] = useState(false);

  const isAway = ({ clientX, clientY }: PointerEvent): boolean =>
    thumb.current !== null && Math.hypot(clientX - thumb.current.x, clientY - thumb.current.y) > CANCEL_DISTANCE_PX;
  const press = (event: PointerEvent): void => {
    if (event.button !== 0 || held || offline) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    thumb.current = { id: event.pointerId, x: event.clientX, y: event.clientY };
    call.startTalking();
  };
  const move = (event: PointerEvent): void => {
    if (event.pointerId === thumb.current?.id) setSlidAway(isAway(event));
  };
  const release = (event: PointerEvent): void => {
    if (event.pointerId !== thumb.current?.id) return;
    const sends = event.type === "pointerup" && !isAway(event);
    // A touch counts as a gesture only when it lifts, so the press may not have let sound out.
    if (sends && !useCall.getState().audible) call.resumeSound();
    call.stopTalking(sends ? "send" : "cancel");
    thumb.current = null;
    setSlidAway(false);
  };
  // A screen reader or a switch clicks with no pointer, and cannot hold.
  const activate = ({ detail }: MouseEvent): void => {
    if (detail > 0) return;
    if (recording) call.stopTalking("send");
    else call.startTalking({ latched: true });
  };

  const cancels = slidAway && (held || recording);
  const Icon = cancels ? X : recording ? ArrowUp : Mic;
  const second = recording ? t.call.finish.cancel : t.call.tap;
  return (
    <div className="talk-control">
      <div role="status">
        {(held || cancels) && (
          <p className={cancels ? "tone-red" : "tone-gray"}>{cancels ? t.phone.willCancel : t.phone.slide}</p>
        )}
      </div>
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
