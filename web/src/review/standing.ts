import type { Criterion, VerifyResult } from "../wire";

export type Standing = "not_met" | "passed" | "failed" | "excused" | "claimed" | "unknown";

/** Only checks that ran can make a criterion pass. The agent's word never does, but it can count against one. */
export function standingOf(
  { basis, checks, claim }: Pick<Criterion, "basis" | "checks" | "claim">,
  results: Pick<VerifyResult, "name" | "passed" | "excuse">[],
): Standing {
  if (claim?.verdict === "not_met") return "not_met";
  const named = results.filter(({ name }) => checks.includes(name));
  if (named.some(({ passed, excuse }) => !passed && excuse === null)) return "failed";
  if (named.some(({ passed }) => !passed)) return "excused";
  const allRan = checks.length > 0 && checks.every((check) => named.some(({ name }) => name === check));
  if (basis === "check" && allRan) return "passed";
  return claim ? "claimed" : "unknown";
}
