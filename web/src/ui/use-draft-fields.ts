import { useState } from "react";
import { forget, recall, remember } from "../storage";

function stored(key: string, fields: string[]): object {
  const entries = fields.flatMap((field): [string, unknown][] => {
    const value = recall("sessionStorage", `${key}.${field}`);
    try {
      return value === null ? [] : [[field, JSON.parse(value)]];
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
    for (const [field, value] of Object.entries(changed))
      remember("sessionStorage", `${key}.${field}`, JSON.stringify(value));
  };
  const discard = (): void => Object.keys(initial).forEach((field) => forget("sessionStorage", `${key}.${field}`));
  return [fields, set, discard];
}
