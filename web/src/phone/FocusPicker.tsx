import { Check, ChevronsDown, ChevronsUp, CircleOff, Crosshair } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../strings";
import { LIST_LIFT_PX, ROW_PX } from "./swipe";
import type { Swipe } from "./use-swipe";

/** For the thumb alone: the list on the Talk page makes the same choice by keyboard or screen reader. */
export function FocusPicker({ swipe, current }: { swipe: Swipe; current: string | null }): ReactNode {
  const { slots, options, aimed } = swipe;
  return (
    <ul className="focus-picker" aria-hidden style={{ marginBottom: LIST_LIFT_PX }}>
      {slots.map((slot, row) => {
        const option = "option" in slot ? options[slot.option] : undefined;
        const Icon = "step" in slot ? (slot.step > 0 ? ChevronsUp : ChevronsDown) : option?.id ? Crosshair : CircleOff;
        return (
          <li
            key={row}
            className={option?.id ? undefined : "muted"}
            data-aimed={slot === aimed}
            style={{ height: ROW_PX }}
          >
            <Icon />
            <span>{"step" in slot ? t.phone.moreFocuses(slot.hidden) : option?.title}</span>
            {option?.id === current && <Check />}
          </li>
        );
      })}
    </ul>
  );
}
