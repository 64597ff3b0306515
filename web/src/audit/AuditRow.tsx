import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { dateAndTime } from "../format";
import { links } from "../route";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import { useDisclosure } from "../ui/use-disclosure";
import type { ActivityRow } from "../wire";
import { actorOf, explanationOf, headlineOf, linkOf, outcomeOf, scopeName } from "./wording";

/** `goal` is that of the row's task, which says more than its short name. */
export function AuditRow({ line, goal }: { line: ActivityRow; goal: string | undefined }): ReactNode {
  const { entry, position, task, task_name } = line;
  const { scope, sequence, kind, body, recorded_at } = entry;
  const [open, opener] = useDisclosure();
  const [explanation, outcome, link] = [explanationOf(entry), outcomeOf(entry), linkOf(entry)];
  const about = line.about ?? (kind === "record_changed" ? t.forget.mark : null);
  const taskLink = task && <a href={links.task(task)}>{goal ?? task_name}</a>;
  const isOfTheTask = about === null || about === goal;
  const subject = isOfTheTask && taskLink ? taskLink : link && line.about ? <a href={link}>{about}</a> : about;
  return (
    <li className="audit-entry">
      <div className="item-text">
        <div className="row">
          <strong>{headlineOf(line)}</strong>
          {outcome && <span className={`badge ${outcome.tone}`}>{outcome.text}</span>}
        </div>
        {subject && <p className={open ? "verbatim" : "verbatim subject"}>{subject}</p>}
        <p className="muted small">
          {explanation && `${explanation} · `}
          {!isOfTheTask && taskLink && <>{taskLink} · </>}
          {actorOf(line)} · <time dateTime={recorded_at}>{dateAndTime(recorded_at)}</time>
        </p>
      </div>
      <button className="quiet icon-only" aria-label={t.audit.details(position)} {...opener}>
        <ChevronDown />
      </button>
      {open && (
        <dl className="facts">
          <Fact label={t.audit.place}>{t.audit.numbered(sequence, scopeName(scope))}</Fact>
          {Object.entries({ kind, ...body }).map(([field, value]) => (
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
