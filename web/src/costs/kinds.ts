import { money } from "../format";
import { t } from "../strings";
import type { Tally } from "../wire";

/** They are in different units, and are never added together. */
export const KINDS = ["priced", "subscription", "unknown"] as const;
export type Kind = (typeof KINDS)[number];

export const KIND_TONES: Record<Kind, string> = {
  priced: "tone-blue",
  subscription: "tone-green",
  unknown: "tone-orange",
};

export const hasCalls = (tally: Tally): boolean => KINDS.some((kind) => tally[`${kind}_calls`] > 0);

/** Money for priced calls, and a count for the others. Null if there were none of the kind. */
export function amountOf(tally: Tally, kind: Kind): number | null {
  return kind === "priced" ? tally.cost : tally[`${kind}_calls`] || null;
}

export function inWords(amount: number, kind: Kind, currency: string): string {
  return kind === "priced" ? money(amount, currency) : t.costs.calls(amount);
}
