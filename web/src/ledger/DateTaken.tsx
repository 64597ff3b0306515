import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CalendarDays } from "lucide-react";
import type { ReactNode } from "react";
import { Refusal } from "../api/routes";
import { queries } from "../api/queries";
import { t } from "../strings";
import { fullDue } from "./repeating";

/** The day that the daemon takes a date field's words for. `blank` says what an empty field means. */
export function DateTaken({ words, blank }: { words: string; blank: string }): ReactNode {
  const typed = words.trim();
  const { data, error } = useQuery({
    ...queries.date(typed),
    enabled: typed !== "",
    placeholderData: keepPreviousData,
  });
  // Half-typed words are no error yet. Saving them gives the daemon's own message.
  const reading =
    error instanceof Refusal
      ? t.obligation.noDateYet
      : data && t.obligation.due(fullDue(data.date, data.time, data.repeat));
  return <DateLine>{typed === "" ? blank : reading}</DateLine>;
}

export function DateLine({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="date-line muted small" aria-live="polite">
      <CalendarDays />
      <span>{children}</span>
    </p>
  );
}
