import { useEffect, useState, type PointerEvent } from "react";
import { useFocusOptions } from "../ledger/use-focus-options";
import { t } from "../strings";
import { aimAt, rowsFor, slotsOf, type Aim, type Layout, type Slot } from "./swipe";

/** Slow enough to read each title as it comes. */
const STEP_MS = 350;

export type FocusOption = { id: string | null; title: string };
/** The options are those at the press, so that no row changes under the thumb. */
type Touch = { pointer: number; layout: Layout; options: FocusOption[]; aim: Aim; passed: number };
export type Swipe = { aim: Aim; options: FocusOption[]; slots: Slot[]; aimed?: Slot; picked?: FocusOption };

type Tracker = {
  swipe: Swipe | null;
  begin: (event: PointerEvent) => void;
  move: (event: PointerEvent) => void;
  /** Null for another finger. */
  end: (event: PointerEvent) => Swipe | null;
};

function swipeOf({ layout, options, aim, passed }: Touch): Swipe {
  const slots = slotsOf(options.length, layout.rows, passed);
  const aimed = typeof aim === "object" ? slots[aim.row] : undefined;
  return { aim, options, slots, aimed, picked: aimed && "option" in aimed ? options[aimed.option] : undefined };
}

function movedTo(touch: Touch, { clientX: x, clientY: y }: PointerEvent): Touch {
  return { ...touch, aim: aimAt(touch.layout, { x, y }) };
}

/** Follows the thumb that holds the talk button. */
export function useSwipe(): Tracker {
  const { "": none = "", ...titles } = useFocusOptions(t.phone.noFocus);
  const [touch, setTouch] = useState<Touch | null>(null);
  const swipe = touch && swipeOf(touch);

  const step = swipe?.aimed && "step" in swipe.aimed ? swipe.aimed.step : 0;
  const passed = touch?.passed ?? 0;
  useEffect(() => {
    if (step === 0) return;
    const timer = setTimeout(() => setTouch((now) => now && { ...now, passed: passed + step }), STEP_MS);
    return () => clearTimeout(timer);
  }, [step, passed]);

  return {
    swipe,
    begin: ({ pointerId, clientX: x, clientY: y, currentTarget }) => {
      const items = Object.entries(titles).map(([id, title]) => ({ id, title }));
      const options = items.length > 0 ? [{ id: null, title: none }, ...items] : [];
      const buttonTop = currentTarget.getBoundingClientRect().top;
      const layout = { start: { x, y }, buttonTop, rows: rowsFor(options.length, buttonTop) };
      setTouch({ pointer: pointerId, layout, options, aim: "send", passed: 0 });
    },
    move: (event) => setTouch((now) => (now?.pointer === event.pointerId ? movedTo(now, event) : now)),
    end: (event) => {
      if (touch?.pointer !== event.pointerId) return null;
      setTouch(null);
      return swipeOf(movedTo(touch, event));
    },
  };
}
