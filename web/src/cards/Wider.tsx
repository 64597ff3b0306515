import type { ReactNode } from "react";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { t } from "../strings";
import { onPhone } from "../surface";
import type { Allowance, Extent } from "../wire";

/** A phone may be lost, so it cannot change what every later task may do. */
const EXTENTS: Exclude<Extent, "once">[] = onPhone ? ["task"] : ["task", "project"];

/** The answers that allow more than this once, with what they would cover. */
export function Wider({ card, allowance }: { card: string; allowance: Allowance }): ReactNode {
  const offline = useCall((state) => state.connection !== "open");
  return (
    <div role="group" aria-label={t.cards.wider.title}>
      <p className="muted small">
        {t.cards.wider.covers[allowance.kind]} {allowance.kind !== "action" && <code>{allowance.text}</code>}
      </p>
      <div className="card-answers">
        {EXTENTS.map((extent) => (
          <button key={extent} disabled={offline} onClick={() => call.answerCard(card, "accept", extent)}>
            {t.cards.wider[extent]}
          </button>
        ))}
      </div>
    </div>
  );
}
