import type { ReactNode } from "react";
import { t } from "../strings";
import { TextField } from "../ui/Fields";
import { useDateReading } from "./DateTaken";

type Props = { label: string; words: string; set: (words: string) => void; autoFocus?: boolean };

/** A day in words, with the browser's date picker beside it. Each follows the other. */
export function DueField({ label, words, set, autoFocus }: Props): ReactNode {
  const { data } = useDateReading(words);
  // A year is typed into the picker digit by digit, through dates that the daemon would refuse.
  const picked = /^(\d{4}-\d\d-\d\d)?$/.test(words) ? words : (data?.date ?? "");
  return (
    <div className="due-field">
      <TextField
        autoFocus={autoFocus}
        label={label}
        placeholder={t.obligation.duePlaceholder}
        value={words}
        set={set}
      />
      <TextField type="date" max="9999-12-31" label={t.obligation.pickDate} value={picked} set={set} />
    </div>
  );
}
