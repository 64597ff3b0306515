import type { LedgerRecord, RecordBody, paths } from "../wire";

export type RecordQuery = paths["/v1/records"]["get"]["parameters"]["query"];
export type Shelf = RecordQuery["shelf"];

export type Kind = RecordBody["kind"];
export type RecordOf<K extends Kind> = Extract<LedgerRecord, { kind: K }>;

/** A new record. What it leaves out takes its default. */
export type Entry = { kind: Kind } & Partial<RecordBody>;
/** New values for some of a record's fields. With `version`, they are refused if it has changed since. */
export type Patch = Partial<RecordBody> & { version?: number };

/** What each shelf holds. */
export type Shelved = Record<"obligations" | "settled", RecordOf<"obligation">> &
  Record<"candidates" | "trusted" | "hot_words" | "invalid" | "forgotten", RecordOf<"memory">> & {
    focuses: RecordOf<"focus">;
    expectations: RecordOf<"expectation">;
    artifacts: RecordOf<"artifact">;
  };

export function titleOf(body: RecordBody): string {
  return body.kind === "memory" ? body.text : body.title;
}

/** The fields of `after` that differ. A form sends only these, so that it undoes nothing said meanwhile. */
export function difference<Fields extends object>(before: object, after: Fields): Partial<Fields> {
  const old = new Map(Object.entries(before));
  const differs = ([field, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(old.get(field));
  return Object.fromEntries(Object.entries(after).filter(differs)) as Partial<Fields>;
}
