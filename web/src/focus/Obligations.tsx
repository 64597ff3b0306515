import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { Due } from "../ledger/Due";
import { Finished } from "../ledger/Finished";
import { ObligationActions } from "../ledger/ObligationActions";
import { newUnder, ObligationForm } from "../ledger/ObligationForm";
import { resolved } from "../ledger/states";
import { Unconfirmed } from "../ledger/Unconfirmed";
import { whose } from "../ledger/whose";
import { hasDraft } from "../records/drafts";
import { useChange } from "../records/hooks";
import type { RecordOf } from "../records/kinds";
import { Row, Tick } from "../records/Row";
import { t } from "../strings";
import { Fold } from "../ui/Fold";
import { Loaded } from "../ui/Loaded";
import { Failure } from "../ui/Notice";
import { Section } from "../ui/Section";
import { useDisclosure } from "../ui/use-disclosure";

type Obligation = RecordOf<"obligation">;

export function Obligations({ focus, goesOn }: { focus: string; goesOn: boolean }): ReactNode {
  const [adding, opener, close] = useDisclosure(hasDraft(newUnder(focus)));
  const select = (all: Obligation[]): Obligation[] => all.filter((record) => record.focus === focus).reverse();
  const open = useQuery({ ...queries.shelf("obligations"), select });
  const settled = useQuery({ ...queries.shelf("settled"), select });
  return (
    <Section title={t.focus.obligations} hint={t.focus.obligationsHint}>
      <Loaded query={open}>
        {(records) =>
          records.length === 0 ? (
            <p className="muted">{t.focus.noObligations}</p>
          ) : (
            <ul className="items panel">
              {records.map((record) => (
                <Open key={record.id} record={record} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {goesOn && (
        <div className="row">
          <button {...opener}>
            <Plus />
            {t.focus.addObligation}
          </button>
        </div>
      )}
      {goesOn && adding && (
        <div className="panel padded">
          <ObligationForm focus={focus} close={close} />
        </div>
      )}
      <Failure error={settled.error} />
      {settled.data && settled.data.length > 0 && (
        <Fold title={t.focus.settled} count={settled.data.length}>
          <ul className="items">
            {settled.data.map((record) => (
              <Finished key={record.id} record={record} />
            ))}
          </ul>
        </Fold>
      )}
    </Section>
  );
}

function Open({ record }: { record: Obligation }): ReactNode {
  const { id, title, status, unconfirmed } = record;
  const change = useChange(id);
  return (
    <Row
      title={title}
      mark={
        <Tick label={t.today.tickOff(title)} disabled={change.isPending} tick={() => change.mutate(resolved("done"))} />
      }
      actions={(close) => <ObligationActions record={record} close={close} />}
    >
      <p className="verbatim">{title}</p>
      <div className="meta">
        <Due item={record} />
        {status !== "open" && (
          <span className={`badge tone-${status === "blocked" ? "orange" : "gray"}`}>
            {t.obligation.statuses[status]}
          </span>
        )}
        <span>{unconfirmed ? t.obligation.unconfirmed : whose(record)}</span>
      </div>
      {unconfirmed && <Unconfirmed id={id} kind="obligation" />}
      <Failure error={change.error} />
    </Row>
  );
}
