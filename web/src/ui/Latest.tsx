import type { ReactNode } from "react";
import { t } from "../strings";

/** Stands above a list of which only the end is shown. */
export function Latest({ count, showAll }: { count: number; showAll: () => void }): ReactNode {
  return (
    <p className="row padded muted small">
      {t.common.latest(count)}
      <button className="link" onClick={showAll}>
        {t.common.showAll}
      </button>
    </p>
  );
}
