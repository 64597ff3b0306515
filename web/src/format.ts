import { t } from "./strings";

/** An argument list as one would type it, so that the boundaries of each argument are visible. */
export function shellLine(argv: string[]): string {
  return argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/** The time for today, the date for any other day. */
export function shortTime(iso: string, now = new Date()): string {
  const date = new Date(iso);
  if (Number.isNaN(date.getTime())) return iso;
  return date.toDateString() === now.toDateString()
    ? date.toLocaleTimeString(t.locale, { hour: "numeric", minute: "2-digit" })
    : date.toLocaleDateString(t.locale, { month: "short", day: "numeric" });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
