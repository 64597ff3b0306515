import { BellRing } from "lucide-react";
import type { ReactNode } from "react";
import { dayName, daysUntil, wallTime } from "../format";
import { t } from "../strings";
import type { Obligation } from "../wire";
import { repeating } from "./repeating";

export function Due({ item: { due, time, repeat } }: { item: Pick<Obligation, "due" | "time" | "repeat"> }): ReactNode {
  if (!due) return null;
  const days = daysUntil(due);
  const tone = days < 0 ? "red" : days === 0 ? "orange" : "gray";
  return (
    <>
      <time className={`badge tone-${tone}`} dateTime={due}>
        {(days < 0 ? t.obligation.overdue : t.obligation.due)(dayName(due))}
      </time>
      {time && (
        <span className="badge tone-blue">
          <BellRing />
          {t.obligation.callsAt(wallTime(time))}
        </span>
      )}
      {repeat && <span className="badge tone-gray">{repeating(repeat)}</span>}
    </>
  );
}
