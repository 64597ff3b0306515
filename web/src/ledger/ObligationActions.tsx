import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { fullDay } from "../format";
import { Actions } from "../records/Actions";
import type { RecordOf } from "../records/kinds";
import { t } from "../strings";
import { Form } from "../ui/Form";
import { useDraft } from "../ui/use-draft";
import { DateTaken } from "./DateTaken";
import { DueField } from "./DueField";
import { ObligationForm } from "./ObligationForm";
import { resolved } from "./states";

type Props = { record: RecordOf<"obligation">; close: () => void };

/** For one that is open. */
export function ObligationActions({ record, close }: Props): ReactNode {
  const [form, setForm] = useState<"edit" | "defer" | null>(null);
  if (form === "edit") return <ObligationForm record={record} close={close} />;
  if (form === "defer") return <DeferForm record={record} close={close} />;
  return (
    <Actions
      record={record}
      close={close}
      changes={[
        [t.obligation.drop, resolved("abandoned")],
        [t.obligation.resolutions.not_applicable, resolved("not_applicable")],
      ]}
    >
      <button className="compact" onClick={() => setForm("edit")}>
        {t.common.edit}
      </button>
      <button className="compact" onClick={() => setForm("defer")}>
        {t.obligation.defer}
      </button>
    </Actions>
  );
}

function DeferForm({ record, close }: Props): ReactNode {
  const [until, setUntil] = useDraft(`defer.${record.id}`);
  const save = (): Promise<unknown> =>
    api.changeRecord(record.id, { status: "deferred", due: until.trim() || undefined });
  return (
    <Form submitLabel={t.obligation.defer} save={save} discard={() => setUntil(null)} close={close}>
      <DueField autoFocus label={t.obligation.until} words={until} set={setUntil} />
      <DateTaken words={until} blank={record.due ? t.obligation.staysDue(fullDay(record.due)) : t.changes.noDue} />
    </Form>
  );
}
