import { t } from "../strings";
import { named } from "../strings/named";
import type { AuditEntry } from "../wire";

export function scopeName(scope: string): string {
  return scope === "tasks" || scope === "ledger" ? t.audit.scopes[scope] : t.audit.programsScope(scope);
}

/** The kinds of entry that a scope is expected to hold, with their names. */
export function kindsOf(scope: string): Record<string, string> {
  const { kinds } = t.audit;
  return { ...kinds[scope === "tasks" || scope === "ledger" ? scope : "programs"], ...kinds.everywhere };
}

/** What came of an entry, where its kind does not say it all. */
export function outcomeOf({ kind, body }: AuditEntry): { text: string; tone: string } | null {
  const plain = (text: string): { text: string; tone: string } => ({ text, tone: "tone-gray" });
  switch (kind) {
    case "task_step": {
      const states = Object.entries(t.tasks.states).map(([state, { name }]) => [state, name] as const);
      return plain(named(Object.fromEntries(states), body.state));
    }
    case "effect": {
      const tone = named({ allow: "tone-green", deny: "tone-red", suspend: "tone-orange" }, body.outcome);
      const ruling = named(t.audit.rulings, body.outcome);
      return { text: typeof body.grade === "string" ? `${body.grade} · ${ruling}` : ruling, tone };
    }
    case "grade":
      return plain(String(body.grade));
    case "recovery":
      return {
        text: named(t.audit.epochEnds, body.event),
        tone: body.event === "clean_stop" ? "tone-gray" : "tone-red",
      };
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

/** Why it came to that, where the entry says. */
export function explanationOf({ kind, body }: AuditEntry): string | null {
  switch (kind) {
    case "effect": {
      const rule = typeof body.rule_id === "string" ? body.rule_id : null;
      // The gate's own rulings are recorded with the policy's reasons, though no rule made them.
      const byTheGate = "grade" in body && String(body.reason).startsWith("policy_");
      const reason = byTheGate ? null : named(t.audit.reasons, body.reason);
      return [body.capability, reason, rule && t.audit.rule(rule)].filter(Boolean).join(" · ");
    }
    case "grade":
      return named(t.audit.gradeBases, body.basis);
    case "recovery":
      return t.audit.epoch(Number(body.from_sequence), Number(body.through_sequence));
    default:
      return typeof body.why === "string" ? body.why : null;
  }
}

/** Who acted. `deviceName` gives nothing for a device that has been revoked. */
export function actorOf({ principal }: AuditEntry, deviceName: (id: string) => string | undefined): string {
  const { kind, id, via } = principal;
  // A program writes its own `via`, so it could name one of the user's devices there.
  if (kind === "user" && id !== "owner") return t.audit.program(id);
  const [actor, device] = [named(t.audit.actors, kind), via.find(({ kind }) => kind === "device")];
  return device ? t.audit.onDevice(actor, deviceName(device.id) ?? t.audit.revokedDevice(device.id)) : actor;
}
