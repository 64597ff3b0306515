import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { dateAndTime } from "../format";
import { t } from "../strings";
import { named } from "../strings/named";
import { Fact } from "../ui/Facts";
import { useDisclosure } from "../ui/use-disclosure";
import type { AuditEntry } from "../wire";
import type { Subject } from "./use-audit";
import { actorOf, explanationOf, kindsOf, outcomeOf } from "./wording";

export function AuditRow({ entry, subjects }: { entry: AuditEntry; subjects: Map<unknown, Subject> }): ReactNode {
  const { scope, sequence, kind, body, recorded_at } = entry;
  const [open, opener] = useDisclosure();
  const subject = subjects.get(body.task ?? body.record ?? body.project ?? body.device);
  const actor = actorOf(entry, (device) => subjects.get(device)?.name);
  const explanation = explanationOf(entry);
  const outcome = outcomeOf(entry);
  return (
    <li className="audit-entry">
      <span className="sequence muted small">{sequence}</span>
      <div className="item-text">
        <div className="row">
          <strong>{named(kindsOf(scope), kind)}</strong>
          {outcome && <span className={`badge ${outcome.tone}`}>{outcome.text}</span>}
        </div>
        {explanation && <p className="small">{explanation}</p>}
        <p className="muted small">
          {subject && <>{subject.link ? <a href={subject.link}>{subject.name}</a> : subject.name} · </>}
          {actor} · <time dateTime={recorded_at}>{dateAndTime(recorded_at)}</time>
        </p>
      </div>
      <button className="quiet icon-only" aria-label={t.audit.details(sequence)} {...opener}>
        <ChevronDown />
      </button>
      {open && (
        <dl className="facts">
          {Object.entries(body).map(([field, value]) => (
            <Fact key={field} label={field}>
              <code>{typeof value === "string" ? value : JSON.stringify(value)}</code>
            </Fact>
          ))}
          <Fact label={t.audit.connection}>
            <code>{entry.connection_id}</code>
          </Fact>
          <Fact label={t.audit.hash}>
            <code>{entry.entry_hash}</code>
          </Fact>
        </dl>
      )}
    </li>
  );
}
