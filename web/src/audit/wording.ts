import { links } from "../route";
import { t } from "../strings";
import { named } from "../strings/named";
import type { AuditEntry, ActivityRow } from "../wire";

export function scopeName(scope: string): string {
  return scope === "tasks" || scope === "ledger" ? t.audit.scopes[scope] : t.audit.programsScope(scope);
}

/** The kinds of entry that a scope is expected to hold, with their names. An empty scope stands for all of them. */
export function kindsOf(scope: string): Record<string, string> {
  const { tasks, ledger, programs, everywhere } = t.audit.kinds;
  if (scope === "") return { ...tasks, ...ledger, ...programs, ...everywhere };
  return { ...(scope === "tasks" ? tasks : scope === "ledger" ? ledger : programs), ...everywhere };
}

/** The words for a code, or undefined if there are none: a code is shown only among the details. */
function wordsFor(names: Record<string, string>, code: unknown): string | undefined {
  return Object.hasOwn(names, String(code)) ? names[String(code)] : undefined;
}

/** What happened. */
export function headlineOf({ entry: { scope, kind, body }, card_kind, change }: ActivityRow): string {
  const words = t.audit;
  const general = wordsFor(kindsOf(""), kind) ?? words.otherKind;
  switch (kind) {
    case "card":
      return wordsFor(words.cards, card_kind) ?? general;
    case "effect":
      // A program chooses its own capability, so only Wilco's scope can hold an agent's.
      return scope === "tasks" ? (wordsFor(words.actions, body.capability) ?? general) : words.programAsked;
    case "record_changed": {
      const what = wordsFor(words.shelves, body.shelf);
      if (change === "undone") return words.undone;
      if (!what) return words.removed;
      return change === "added" ? words.added(what) : words.changed(what);
    }
    default:
      return general;
  }
}

/** What came of an entry, where its headline does not say it all. */
export function outcomeOf({ kind, body }: AuditEntry): { text: string; tone: string } | null {
  const badge = (text: string | undefined, tone = "gray"): ReturnType<typeof outcomeOf> =>
    text ? { text, tone: `tone-${tone}` } : null;
  switch (kind) {
    case "task_step":
      return badge(Object.entries(t.tasks.states).find(([state]) => state === body.state)?.[1].name);
    case "effect":
      return badge(
        wordsFor(t.audit.rulings, body.outcome),
        wordsFor({ allow: "green", deny: "red", suspend: "orange" }, body.outcome),
      );
    case "terminal_told":
      return badge(wordsFor(t.audit.verdicts, body.verdict), wordsFor({ allow: "green", deny: "red" }, body.verdict));
    case "recovery":
      return badge(wordsFor(t.audit.epochEnds, body.event), body.event === "clean_stop" ? "gray" : "red");
    case "card":
      return badge(
        wordsFor(t.talk.outcomes, body.outcome),
        wordsFor({ accepted: "green", rejected: "red" }, body.outcome),
      );
    case "section_ruled":
      return badge(t.sections.standings[body.accepted ? "accepted" : "refused"]);
    case "project_allowance":
      return badge(body.allowed ? t.audit.allowance.given : t.audit.allowance.taken);
    case "record_changed":
      return badge(wordsFor(t.audit.standings, body.shelf));
    default:
      return null;
  }
}

/** Why it came to that, or more of what it was, where the entry says. */
export function explanationOf({ scope, kind, body }: AuditEntry): string | undefined {
  switch (kind) {
    case "effect": {
      const rule = typeof body.rule_id === "string" ? body.rule_id : null;
      // The gate's own rulings are recorded with the policy's reasons, though no rule made them.
      const byTheGate = "grade" in body && String(body.reason).startsWith("policy_");
      const reason = byTheGate ? wordsFor(t.audit.grades, body.grade) : wordsFor(t.audit.reasons, body.reason);
      return [scope !== "tasks" && body.capability, reason, rule && t.audit.rule(rule)].filter(Boolean).join(" · ");
    }
    case "card":
      return wordsFor(t.audit.channels, body.channel);
    case "grade":
      return wordsFor(t.audit.gradeBases, body.basis);
    case "recovery":
      return t.audit.epoch(Number(body.from_sequence), Number(body.through_sequence));
    case "merge_refused":
      return wordsFor(t.audit.mergeRefusals, body.why);
    case "settings_changed": {
      const labels = Object.entries(t.settings.fields).map(([key, { label }]) => [key, label] as const);
      const keys = [body.keys ?? body.rescued ?? []].flat();
      return keys.map((key) => named(Object.fromEntries(labels), key)).join(" · ");
    }
    default:
      return typeof body.why === "string" ? body.why : undefined;
  }
}

/** The page of what the entry is about, if it has one. */
export function linkOf({ kind, body }: AuditEntry): string | undefined {
  if (kind.startsWith("project_")) return links.projects;
  if (typeof body.record !== "string") return undefined;
  if (body.shelf === "focuses") return links.focusItem(body.record);
  return body.shelf === "artifacts" ? links.artifact(body.record) : undefined;
}

/** Who acted. */
export function actorOf({ entry: { principal }, device }: ActivityRow): string {
  const { kind, id, via } = principal;
  // A program writes its own `via`, so it could name one of the user's devices there.
  if (kind === "user" && id !== "owner") return t.audit.program(id);
  const actor = named(t.audit.actors, kind);
  return via.some(({ kind }) => kind === "device") ? t.audit.onDevice(actor, device ?? t.audit.someDevice) : actor;
}
