import { BellRing } from "lucide-react";
import type { ReactNode } from "react";
import { useClock } from "../clock";
import { dayName, daysUntil, wallTime } from "../format";
import { t } from "../strings";
import type { Obligation } from "../wire";
import { repeating } from "./repeating";

export function Due({ item: { due, time, repeat } }: { item: Pick<Obligation, "due" | "time" | "repeat"> }): ReactNode {
  const hasPassed = useClock((now) => !!time && new Date(`${due}T${time}`) <= now);
  if (!due) return null;
  const days = daysUntil(due);
  const tone = days < 0 ? "red" : days === 0 ? "orange" : "gray";
  return (
    <>
      <time className={`badge tone-${tone}`} dateTime={due}>
        {(days < 0 ? t.obligation.overdue : t.obligation.due)(dayName(due))}
      </time>
      {time && (
        <span className={`badge tone-${hasPassed ? "red" : "blue"}`}>
          <BellRing />
          {(hasPassed ? t.obligation.wasDueAt : t.obligation.callsAt)(wallTime(time))}
        </span>
      )}
      {repeat && <span className="badge tone-gray">{repeating(repeat)}</span>}
    </>
  );
}
