import { useQuery } from "@tanstack/react-query";
import { Check, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries } from "../api/queries";
import { Unconfirmed } from "../ledger/Unconfirmed";
import { Actions } from "../records/Actions";
import { draftKey, useRecordDraft } from "../records/drafts";
import { useChange } from "../records/hooks";
import type { Patch, RecordOf } from "../records/kinds";
import { RecordForm } from "../records/RecordForm";
import { Row, Tick } from "../records/Row";
import { t } from "../strings";
import { TextArea } from "../ui/Fields";
import { Loaded } from "../ui/Loaded";
import { Failure } from "../ui/Notice";
import { QuickAdd } from "../ui/QuickAdd";
import { Section } from "../ui/Section";

type Expectation = RecordOf<"expectation">;

export function Expectations({ focus, goesOn }: { focus: string; goesOn: boolean }): ReactNode {
  const select = (all: Expectation[]): Expectation[] => all.filter((record) => record.focus === focus).reverse();
  return (
    <Section title={t.focus.expectations} hint={t.focus.expectationsHint}>
      <Loaded query={useQuery({ ...queries.shelf("expectations"), select })}>
        {(records) =>
          records.length === 0 ? (
            !goesOn && <p className="muted">{t.focus.noExpectations}</p>
          ) : (
            <ul className="items panel">
              {records.map((record) => (
                <Expected key={record.id} record={record} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {goesOn && (
        <QuickAdd
          draft={`expectation.${focus}`}
          label={t.focus.newExpectation}
          placeholder={t.focus.expectationPlaceholder}
          add={(title) => api.addRecord({ kind: "expectation", focus, title })}
        />
      )}
    </Section>
  );
}

function Expected({ record }: { record: Expectation }): ReactNode {
  const { id, title, state, unconfirmed } = record;
  const change = useChange(id);
  const marks = {
    open: (
      <Tick label={t.focus.markMet(title)} disabled={change.isPending} tick={() => change.mutate({ state: "met" })} />
    ),
    met: <Check />,
    dropped: <X />,
  };
  return (
    <Row title={title} mark={marks[state]} actions={(close) => <ExpectationActions record={record} close={close} />}>
      <p className="verbatim">{title}</p>
      <p className="meta">
        {state === "open" ? unconfirmed && t.obligation.unconfirmed : t.focus.expectationStates[state]}
      </p>
      {state === "open" && unconfirmed && <Unconfirmed id={id} kind="expectation" />}
      <Failure error={change.error} />
    </Row>
  );
}

function ExpectationActions({ record, close }: { record: Expectation; close: () => void }): ReactNode {
  const [editing, setEditing] = useState(false);
  if (editing) return <ExpectationForm record={record} close={close} />;
  const change: [string, Patch] =
    record.state === "open" ? [t.obligation.drop, { state: "dropped" }] : [t.obligation.reopen, { state: "open" }];
  return (
    <Actions record={record} changes={[change]} close={close}>
      <button className="compact" onClick={() => setEditing(true)}>
        {t.common.edit}
      </button>
    </Actions>
  );
}

function ExpectationForm({ record, close }: { record: Expectation; close: () => void }): ReactNode {
  const draft = useRecordDraft<{ title: string }>(draftKey(record.id), record);
  const { title } = draft.fields;
  return (
    <RecordForm record={record} draft={draft} incomplete={title.trim() === ""} close={close} leave={close}>
      <TextArea
        autoFocus
        rows={2}
        label={t.records.kinds.expectation}
        value={title}
        set={(title) => draft.set({ title })}
      />
    </RecordForm>
  );
}
