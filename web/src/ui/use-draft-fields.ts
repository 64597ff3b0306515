import { useState } from "react";
import { forget, recall, remember } from "../storage";

/** Text is stored as typed and not as JSON, so that a hard forget finds its words. */
const TEXT = "=";

const encode = (value: unknown): string => (typeof value === "string" ? TEXT + value : JSON.stringify(value));

function stored(key: string, fields: string[]): object {
  const entries = fields.flatMap((field): [string, unknown][] => {
    const value = recall("sessionStorage", `${key}.${field}`);
    try {
      return value === null ? [] : [[field, value.startsWith(TEXT) ? value.slice(TEXT.length) : JSON.parse(value)]];
    } catch {
      return [];
    }
  });
  return Object.fromEntries(entries);
}

/** A form's fields, whose changes outlast a reload and a visit to another page, with ways to change and discard them. */
export function useDraftFields<Fields extends object>(
  key: string,
  initial: Fields,
): [Fields, (changed: Partial<Fields>) => void, () => void] {
  const [fields, setFields] = useState<Fields>(() => ({ ...initial, ...stored(key, Object.keys(initial)) }));
  const set = (changed: Partial<Fields>): void => {
    setFields((fields) => ({ ...fields, ...changed }));
    for (const [field, value] of Object.entries(changed)) remember("sessionStorage", `${key}.${field}`, encode(value));
  };
  const discard = (): void => Object.keys(initial).forEach((field) => forget("sessionStorage", `${key}.${field}`));
  return [fields, set, discard];
}
