import { useQuery } from "@tanstack/react-query";
import { Moon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { clockTime } from "../format";
import { t } from "../strings";

/** For the menu: why a call may not reach the user. */
export function CallsMarks(): ReactNode {
  const outbox = useQuery(queries.outbox).data;
  if (!outbox) return null;
  const quiet = outbox.quiet && t.calls.quiet[outbox.quiet.why](clockTime(outbox.quiet.until));
  const failing = outbox.calls.some(({ failures }) => failures.length > 0);
  return (
    <span className="marks">
      {quiet && (
        <span className="tone-blue" role="img" aria-label={quiet} title={quiet}>
          <Moon />
        </span>
      )}
      {failing && (
        <span className="tone-red" role="img" aria-label={t.calls.failing} title={t.calls.failing}>
          <TriangleAlert />
        </span>
      )}
    </span>
  );
}
