import { t } from "./strings";

/** An argument list as one would type it, so that the boundaries of each argument are visible. */
export function shellLine(argv: string[]): string {
  return argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/** A command as it was typed, without the shell that Wilco puts around it. */
export function asTyped({ argv }: { argv: string[] }): string {
  return argv.length === 3 && argv[0] === "sh" && argv[1] === "-c" ? (argv[2] ?? "") : shellLine(argv);
}

export function timeOfDay(iso: string): string {
  return new Date(iso).toLocaleTimeString(t.locale, { hour: "numeric", minute: "2-digit" });
}

/** For a time of day with no date, such as "15:00:00". */
export function wallTime(time: string): string {
  return timeOfDay(`2024-01-01T${time}`);
}

/** The time for today, the date for any other day. */
export function shortTime(iso: string, now = new Date()): string {
  const date = new Date(iso);
  if (Number.isNaN(date.getTime())) return iso;
  return date.toDateString() === now.toDateString()
    ? timeOfDay(iso)
    : date.toLocaleDateString(t.locale, { month: "short", day: "numeric" });
}

/** The time of something soon to come, with its weekday if that is not today. */
export function clockTime(iso: string, now = new Date()): string {
  const date = new Date(iso);
  if (Number.isNaN(date.getTime())) return iso;
  const weekday = date.toDateString() === now.toDateString() ? undefined : "short";
  return date.toLocaleString(t.locale, { weekday, hour: "numeric", minute: "2-digit" });
}

export function dateAndTime(iso: string): string {
  return new Date(iso).toLocaleString(t.locale, { dateStyle: "medium", timeStyle: "medium" });
}

export function longDate(iso: string): string {
  return new Date(iso).toLocaleDateString(t.locale, { dateStyle: "medium" });
}

/** Counts calendar days, which a change of the clocks makes longer or shorter. `day` is a local date. */
export function daysUntil(day: string, now = new Date()): number {
  return (Date.parse(day) - Date.UTC(now.getFullYear(), now.getMonth(), now.getDate())) / 86_400_000;
}

export function dayName(day: string, now = new Date()): string {
  const days = daysUntil(day, now);
  if (Number.isNaN(days)) return day;
  if (Math.abs(days) <= 1) return new Intl.RelativeTimeFormat(t.locale, { numeric: "auto" }).format(days, "day");
  const date = new Date(`${day}T12:00`);
  const year = date.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(t.locale, { weekday: "short", month: "short", day: "numeric", year });
}

/** With its weekday and year, so that a misreading shows. `day` is a local date. */
export function fullDay(day: string): string {
  return new Date(`${day}T12:00`).toLocaleDateString(t.locale, { dateStyle: "full" });
}

/** An amount below the currency's smallest coin keeps two digits, so that it never rounds to nothing. */
export function money(amount: number, currency: string): string {
  // `Intl` throws on anything but a three-letter code.
  if (!/^[a-z]{3}$/i.test(currency)) return `${amount.toLocaleString(t.locale)}\u00a0${currency}`;
  const style = { style: "currency", currency } as const;
  const usual = new Intl.NumberFormat(t.locale, style);
  const isTiny = amount > 0 && amount < 10 ** -(usual.resolvedOptions().maximumFractionDigits ?? 0);
  return isTiny ? amount.toLocaleString(t.locale, { ...style, maximumSignificantDigits: 2 }) : usual.format(amount);
}

export function downloadSize(bytes: number): string {
  return bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
