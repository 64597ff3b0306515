import type { ReactNode } from "react";
import { dayName, daysUntil } from "../format";
import { t } from "../strings";

export function Due({ day }: { day: string | null }): ReactNode {
  if (!day) return null;
  const days = daysUntil(day);
  const tone = days < 0 ? "red" : days === 0 ? "orange" : "gray";
  return (
    <time className={`badge tone-${tone}`} dateTime={day}>
      {(days < 0 ? t.obligation.overdue : t.obligation.due)(dayName(day))}
    </time>
  );
}
