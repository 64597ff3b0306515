import { useState, type ComponentProps, type ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Form } from "../ui/Form";
import { Failure, Notice } from "../ui/Notice";
import type { LedgerRecord } from "../wire";
import { describe } from "./changes";
import type { RecordDraft } from "./drafts";
import { useNames } from "./hooks";
import { difference } from "./kinds";

type Props<Fields> = Omit<ComponentProps<typeof Form>, "save" | "discard"> & {
  /** As it is stored now. Without one, the form calls `add`. */
  record: LedgerRecord | undefined;
  draft: RecordDraft<Fields>;
  add?: (fields: Fields) => Promise<unknown>;
};

/** A record's form. It never saves over a version that the user has not seen. */
export function RecordForm<Fields extends object>({ record, draft, add, children, ...form }: Props<Fields>): ReactNode {
  const { initial, fields, version, discard } = draft;
  // The news of this form's own change can come before its answer.
  const [saving, setSaving] = useState(false);
  const saveOver = async (version: number): Promise<unknown> =>
    record ? api.changeRecord(record.id, { ...difference(initial, fields), version }) : add?.(fields);
  const save = (): Promise<unknown> => {
    setSaving(record?.version === version);
    return saveOver(version).finally(() => setSaving(false));
  };
  const replace = useWrite(async (stored: number) => {
    await saveOver(stored);
    discard();
    form.close();
  });
  return (
    <Form {...form} save={save} discard={discard}>
      {children}
      {record && record.version !== version && !saving && (
        <section className="conflict stack" aria-label={t.conflict.title}>
          <Notice tone="orange" text={t.conflict.explained} />
          <Stored record={record} fields={fields} />
          <Failure error={replace.error} />
          <div className="row">
            <button
              type="button"
              disabled={replace.isPending || form.incomplete}
              onClick={() => replace.mutate(record.version)}
            >
              {t.conflict.replace}
            </button>
          </div>
        </section>
      )}
    </Form>
  );
}

const BOOKKEEPING = ["version", "updated_at", "source", "resembles"];

/** Where the stored record differs from the form. */
function Stored({ record, fields }: { record: LedgerRecord; fields: object }): ReactNode {
  const names = useNames();
  const { title, text, ...others }: Record<string, unknown> = Object.fromEntries(
    Object.entries(difference(fields, record)).filter(([field]) => !BOOKKEEPING.includes(field)),
  );
  const phrases = describe(others, names);
  return (
    <>
      {[title, text].map(
        (words, index) =>
          typeof words === "string" && (
            <pre key={index} tabIndex={0}>
              {words}
            </pre>
          ),
      )}
      {phrases.length > 0 && <p className="small">{phrases.join(" · ")}</p>}
    </>
  );
}
