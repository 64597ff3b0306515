import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { CalendarDays } from "lucide-react";
import type { ReactNode } from "react";
import { Refusal } from "../api/routes";
import { queries } from "../api/queries";
import { t } from "../strings";
import type { ReadDate } from "../wire";
import { fullDue } from "./repeating";

export function useDateReading(words: string): UseQueryResult<ReadDate> {
  const typed = words.trim();
  return useQuery({ ...queries.date(typed), enabled: typed !== "", placeholderData: keepPreviousData });
}

/** The day that the daemon takes a date field's words for. `blank` says what an empty field means. */
export function DateTaken({ words, blank }: { words: string; blank: string }): ReactNode {
  const { data, error } = useDateReading(words);
  // Half-typed words are no error yet. Saving them gives the daemon's own message.
  const reading =
    error instanceof Refusal
      ? t.obligation.noDateYet
      : data && t.obligation.due(fullDue(data.date, data.time, data.repeat));
  return <DateLine>{words.trim() === "" ? blank : reading}</DateLine>;
}

export function DateLine({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="date-line muted small" aria-live="polite">
      <CalendarDays />
      <span>{children}</span>
    </p>
  );
}
