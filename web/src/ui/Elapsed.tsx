import type { ReactNode } from "react";
import { t } from "../strings";
import { useSecondsSince } from "./use-seconds-since";

/** The seconds since a moment. A timer's changes are not announced. */
export function Elapsed({ since }: { since: number }): ReactNode {
  return (
    <span role="timer" aria-live="off" className="muted small">
      {t.units.seconds(useSecondsSince(since))}
    </span>
  );
}
