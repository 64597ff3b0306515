import { fullDay, wallTime } from "../format";
import { t } from "../strings";
import type { Repeat } from "../wire";

/** The first of January 2024 was a Monday. */
const weekday = (day: number): string => new Date(2024, 0, 1 + day).toLocaleDateString(t.locale, { weekday: "short" });

export function repeating({ every, unit, weekdays }: Repeat): string {
  return t.obligation.repeats(every, unit, weekdays.map(weekday));
}

/** All that was read from some words, so that a misreading shows. */
export function fullDue(day: string, time: string | null, repeat: Repeat | null): string {
  return [fullDay(day), time && wallTime(time), repeat && repeating(repeat)].filter(Boolean).join(" · ");
}
