import { t } from "../strings";

/** Months are written as in `2027-01`. */
function firstOf(month: string, later = 0): Date {
  const date = new Date(`${month}-01T00:00Z`);
  date.setUTCMonth(date.getUTCMonth() + later);
  return date;
}

export const addMonths = (month: string, months: number): string => firstOf(month, months).toISOString().slice(0, 7);

export function monthName(month: string): string {
  return firstOf(month).toLocaleDateString(t.locale, { year: "numeric", month: "long", timeZone: "UTC" });
}

export function daysOf(month: string): string[] {
  const length = (firstOf(month, 1).getTime() - firstOf(month).getTime()) / 86_400_000;
  return Array.from({ length }, (_, index) => `${month}-${String(index + 1).padStart(2, "0")}`);
}

export function shortDay(day: string): string {
  return new Date(day).toLocaleDateString(t.locale, { month: "short", day: "numeric", timeZone: "UTC" });
}
