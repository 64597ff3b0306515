import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { queries } from "../api/queries";
import { Actions } from "../records/Actions";
import { draftKey, useRecordDraft } from "../records/drafts";
import { useChange, useProjectOptions } from "../records/hooks";
import type { Patch, RecordOf } from "../records/kinds";
import { RecordForm } from "../records/RecordForm";
import { Row } from "../records/Row";
import { t } from "../strings";
import { Choice, TextArea } from "../ui/Fields";
import { Failure, Notice } from "../ui/Notice";
import type { Memory, MemoryStatus } from "../wire";
import { MemoryFacts } from "./MemoryFacts";

type Props = { memory: RecordOf<"memory"> };

const changes = (): Record<MemoryStatus, [string, Patch][]> => ({
  candidate: [],
  trusted: [
    [t.memory.invalidate, { status: "invalid" }],
    [t.memory.softForget, { status: "forgotten" }],
  ],
  invalid: [[t.memory.restore, { status: "trusted" }]],
  forgotten: [],
});

export function MemoryRow({ memory, ...shows }: Props & { showsScope?: boolean; showsStatus?: boolean }): ReactNode {
  const { id, text, status, held_because, resembles } = memory;
  const change = useChange(id);
  return (
    <Row title={text} actions={(close) => <MemoryActions memory={memory} close={close} />}>
      <MemoryFacts memory={memory} {...shows} />
      {held_because && <p className="held small">{held_because}</p>}
      {resembles && (status === "candidate" || status === "trusted") && <Outdated id={resembles} />}
      {status === "candidate" && (
        <fieldset className="row" disabled={change.isPending}>
          <button className="primary compact" onClick={() => change.mutate({ status: "trusted" })}>
            {t.memory.approve}
          </button>
          <button className="compact" onClick={() => change.mutate({ status: "forgotten" })}>
            {t.memory.reject}
          </button>
        </fieldset>
      )}
      <Failure error={change.error} />
    </Row>
  );
}

/** An older memory on the same subject, for as long as it is in use. */
function Outdated({ id }: { id: string }): ReactNode {
  const { data: older, error } = useQuery(queries.record(id));
  const change = useChange(id);
  if (error || older?.kind !== "memory" || older.status !== "trusted") return null;
  return (
    <>
      <Notice text={t.memory.resembles(older.text)} verbatim>
        <button disabled={change.isPending} onClick={() => change.mutate({ status: "invalid" })}>
          {t.memory.invalidateOlder}
        </button>
      </Notice>
      <Failure error={change.error} />
    </>
  );
}

function MemoryActions({ memory, close }: Props & { close: () => void }): ReactNode {
  const [editing, setEditing] = useState(false);
  if (editing) return <MemoryForm memory={memory} close={close} />;
  return (
    <Actions record={memory} changes={changes()[memory.status]} close={close}>
      {memory.status !== "forgotten" && (
        <button className="compact" onClick={() => setEditing(true)}>
          {t.common.edit}
        </button>
      )}
    </Actions>
  );
}

function MemoryForm({ memory, close }: Props & { close: () => void }): ReactNode {
  const draft = useRecordDraft<Pick<Memory, "text" | "about" | "project">>(draftKey(memory.id), memory);
  const { fields, set } = draft;
  const scopes = useProjectOptions(t.memory.profile);
  return (
    <RecordForm record={memory} draft={draft} incomplete={fields.text.trim() === ""} close={close}>
      <TextArea autoFocus rows={2} label={t.memory.text} value={fields.text} set={(text) => set({ text })} />
      <div className="row fields">
        <Choice
          className="narrow"
          label={t.memory.about}
          options={t.memory.abouts}
          value={fields.about}
          set={(about) => set({ about })}
        />
        <Choice
          className="narrow"
          label={t.memory.belongsTo}
          options={scopes}
          value={fields.project ?? ""}
          set={(id) => set({ project: id || null })}
        />
      </div>
    </RecordForm>
  );
}
