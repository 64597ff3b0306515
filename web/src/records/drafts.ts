import { useState } from "react";
import { forget, recall, storedKeys } from "../storage";
import { useDraftFields } from "../ui/use-draft-fields";
import type { LedgerRecord } from "../wire";

export type RecordDraft<Fields> = {
  /** As the form opened. */
  initial: Fields;
  fields: Fields;
  /** Of the record that the editing began from, however long ago. */
  version: number;
  set: (changed: Partial<Fields>) => void;
  discard: () => void;
};

export const draftKey = (record: string): string => `record.${record}`;

export const hasDraft = (key: string): boolean => recall("sessionStorage", `${key}.version`) !== null;

/** The ids of the records that have one. */
export function recordsWithDrafts(): string[] {
  return storedKeys("sessionStorage").flatMap((key) => /^record\.(.+)\.version$/.exec(key)?.[1] ?? []);
}

/** Drops whatever was typed for this record or card, or under it. */
export function dropDrafts(id: string): void {
  for (const key of storedKeys("sessionStorage")) if (key.split(".").includes(id)) forget("sessionStorage", key);
}

/** The fields of a record's form. `key` is its `draftKey`, or any other for a record that is not made yet. */
export function useRecordDraft<Fields extends object>(
  key: string,
  start: Fields & Partial<Pick<LedgerRecord, "version">>,
): RecordDraft<Fields> {
  const [initial] = useState(start);
  const [{ version, ...fields }, set, discard] = useDraftFields<{ version: number }>(key, { version: 0, ...initial });
  return { initial, fields: fields as Fields, version, set: (changed) => set({ ...changed, version }), discard };
}
