import type { ReactNode } from "react";
import { api } from "../api/client";
import { draftKey, useRecordDraft } from "../records/drafts";
import type { RecordOf } from "../records/kinds";
import { RecordForm } from "../records/RecordForm";
import { t } from "../strings";
import { Choice, TextArea, TextField } from "../ui/Fields";
import type { Obligation, ObligationStatus } from "../wire";
import { DateTaken } from "./DateTaken";
import { DueField } from "./DueField";
import { useFocusOptions } from "./use-focus-options";

type Fields = Pick<Obligation, "title" | "owner" | "waiting_on" | "status" | "due" | "time" | "focus">;

const BLANK: Fields = { title: "", owner: "you", waiting_on: null, status: "open", due: null, time: null, focus: null };
const OPEN: ObligationStatus[] = ["open", "in_progress", "waiting", "deferred", "blocked"];

export const newUnder = (focus: string | null): string => `obligation.under.${focus}`;

/** Changes `record`, or else adds one under `focus`. */
export function ObligationForm(props: {
  record?: RecordOf<"obligation">;
  focus?: string;
  close: () => void;
}): ReactNode {
  const { record, focus = null, close } = props;
  const key = record ? draftKey(record.id) : newUnder(focus);
  const draft = useRecordDraft<Fields>(key, record ?? { ...BLANK, focus });
  const { initial, fields, set } = draft;
  const focuses = useFocusOptions(t.obligation.noFocus, initial.focus);
  // An input would join the lines of a longer note.
  const Title = initial.title.includes("\n") ? TextArea : TextField;
  const words = t.obligation;
  const statuses = Object.fromEntries(OPEN.map((status) => [status, words.statuses[status]]));
  return (
    <RecordForm
      record={record}
      draft={draft}
      add={(fields) => api.addRecord({ kind: "obligation", ...fields })}
      submitLabel={record ? t.common.save : t.common.add}
      incomplete={fields.title.trim() === ""}
      close={close}
    >
      <Title autoFocus label={words.title} value={fields.title} set={(title) => set({ title })} />
      <div className="row fields">
        <Choice
          className="narrow"
          label={words.owner}
          options={words.owners}
          value={fields.owner}
          set={(owner) => set({ owner })}
        />
        {fields.owner === "other" && (
          <TextField
            className="narrow"
            label={words.whom}
            value={fields.waiting_on ?? ""}
            set={(name) => set({ waiting_on: name || null })}
          />
        )}
        <Choice
          className="narrow"
          label={words.status}
          options={statuses}
          value={fields.status}
          set={(status) => set({ status })}
        />
        {record && (
          <Choice
            className="narrow"
            label={t.records.kinds.focus}
            options={focuses}
            value={fields.focus ?? ""}
            set={(id) => set({ focus: id || null })}
          />
        )}
      </div>
      <div className="row fields">
        <DueField label={words.dueLabel} words={fields.due ?? ""} set={(due) => set({ due: due || null })} />
        <TextField
          className="narrow"
          type="time"
          label={words.timeLabel}
          value={fields.time?.slice(0, 5) ?? ""}
          set={(time) => set({ time: time || null })}
        />
      </div>
      <DateTaken words={fields.due ?? ""} blank={t.changes.noDue} />
    </RecordForm>
  );
}
