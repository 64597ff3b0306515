import { useEffect, useState, type ReactNode } from "react";
import { t } from "../strings";

/** The seconds since a moment. A timer's changes are not announced. */
export function Elapsed({ since }: { since: number }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const ticks = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(ticks);
  }, []);
  return (
    <span role="timer" aria-live="off" className="muted small">
      {t.units.seconds(Math.max(0, now - since) / 1000)}
    </span>
  );
}
