import { dayName, wallTime } from "../format";
import { repeating } from "../ledger/repeating";
import { t } from "../strings";
import type { Repeat } from "../wire";
import type { Names } from "./hooks";

const nameIn = (names: Record<string, string>, value: string): string => names[value] ?? value;

/** Null for a field that changes only along with another. */
function phrase(field: string, value: unknown, names: Names): string | null {
  const text = typeof value === "string" ? value : "";
  switch (field) {
    case "title":
      return t.changes.title(text);
    case "text":
      return t.changes.text;
    case "due":
      return text ? t.obligation.due(dayName(text)) : t.changes.noDue;
    case "time":
      return text ? t.obligation.callsAt(wallTime(text)) : t.changes.noTime;
    case "repeat":
      return value ? repeating(value as Repeat) : t.changes.noRepeat;
    case "owner":
      return t.changes.owner(nameIn(t.obligation.owners, text));
    case "waiting_on":
      return text ? t.obligation.waitingOn(text) : t.changes.noName;
    case "status":
      return nameIn({ ...t.obligation.statuses, ...t.memory.statuses }, text);
    case "resolution":
      return text ? nameIn(t.obligation.resolutions, text) : null;
    case "state": {
      const states = Object.fromEntries(Object.entries(t.focus.states).map(([state, { name }]) => [state, name]));
      return nameIn({ ...states, ...t.focus.expectationStates }, text);
    }
    case "about":
    case "category":
      return nameIn({ ...t.memory.abouts, ...t.artifacts.categories }, text);
    case "focus":
      return text ? t.changes.focus(names.focus(text)) : t.changes.noFocus;
    case "space":
      return text ? t.changes.space(text) : t.changes.noSpace;
    case "project":
    case "projects": {
      const projects = [value ?? []].flat().map(String).map(names.project);
      return projects.length > 0 ? t.changes.projects(projects) : t.records.noProject;
    }
    case "task":
      return text ? t.changes.task(text) : t.changes.noTask;
    case "evidence":
      return value ? t.changes.evidence(Object.entries(value).flat().join(" ")) : null;
    case "unconfirmed":
      return value ? t.changes.unconfirmed : t.changes.confirmed;
    case "calls_at":
    case "held_because":
      return null;
    default:
      return `${field}: ${JSON.stringify(value)}`;
  }
}

/** A phrase for each new value. */
export function describe(patch: Record<string, unknown>, names: Names): string[] {
  const isImplied = (field: string): boolean => field === "status" && patch.status === "resolved" && !!patch.resolution;
  return Object.entries(patch).flatMap(([field, value]) =>
    isImplied(field) ? [] : (phrase(field, value, names) ?? []),
  );
}
