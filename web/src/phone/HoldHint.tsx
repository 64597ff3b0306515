import type { ReactNode } from "react";
import { t } from "../strings";
import type { Swipe } from "./use-swipe";

/** What letting go will do, and where else the thumb can go. */
export function HoldHint({ swipe, current }: { swipe: Swipe | null; current: string | null }): ReactNode {
  const words = t.phone;
  if (swipe?.aim === "cancel") return <p className="tone-red">{words.willCancel}</p>;
  if (!swipe?.options.length) return <p className="tone-gray">{words.slide}</p>;
  const under = swipe.picked ?? swipe.options.find(({ id }) => id === current);
  return (
    <p className="tone-gray">
      <span>{under?.id ? words.willSendUnder(under.title) : words.willSend}</span>
      <small>{swipe.aimed ? words.slideBack : words.slideUp}</small>
    </p>
  );
}
