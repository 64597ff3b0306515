import { t } from "../strings";
import { named } from "../strings/named";
import type { AuditEntry } from "../wire";

export function kindName(kind: string): string {
  return named({ ...t.audit.kinds.tasks, ...t.audit.kinds.ledger }, kind);
}

/** What came of an entry, where its kind does not say it all. */
export function outcomeOf({ kind, body }: AuditEntry): { text: string; tone: string } | null {
  const plain = (text: string): { text: string; tone: string } => ({ text, tone: "tone-gray" });
  switch (kind) {
    case "task_step": {
      const states = Object.entries(t.tasks.states).map(([state, { name }]) => [state, name] as const);
      return plain(named(Object.fromEntries(states), body.state));
    }
    case "ruling": {
      const tone = named({ allow: "tone-green", deny: "tone-red", suspend: "tone-orange" }, body.outcome);
      return { text: `${String(body.grade)} · ${named(t.audit.rulings, body.outcome)}`, tone };
    }
    case "card":
      return plain(named(t.talk.outcomes, body.outcome));
    case "section_ruled":
      return plain(t.sections.standings[body.accepted ? "accepted" : "refused"]);
    case "record_changed":
      return plain(body.shelf === null ? t.audit.removed : named(t.audit.shelves, body.shelf));
    default:
      return null;
  }
}
