import type { ReactNode } from "react";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { t } from "../strings";
import { onPhone } from "../surface";
import type { Extent } from "../wire";

/** A phone may be lost, so it cannot change what every later task may do. */
const EXTENTS: Exclude<Extent, "once">[] = onPhone ? ["task"] : ["task", "project"];

/** The answers that allow more than this once. */
export function Wider({ card }: { card: string }): ReactNode {
  const offline = useCall((state) => state.connection !== "open");
  return (
    <div className="card-answers wider" role="group" aria-label={t.cards.wider.title}>
      {EXTENTS.map((extent) => (
        <button key={extent} disabled={offline} onClick={() => call.answerCard(card, "accept", extent)}>
          {t.cards.wider[extent]}
        </button>
      ))}
    </div>
  );
}
