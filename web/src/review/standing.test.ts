import { expect, test } from "vitest";
import { standingOf } from "./standing";

const MET = { verdict: "met" as const, text: "It works", files: [] };
const RESULTS = [
  { name: "unit", passed: true, excuse: null },
  { name: "lint", passed: false, excuse: null },
  { name: "old", passed: false, excuse: "as_before" as const },
];

test("a criterion passes only when every check that it names ran and passed", () => {
  const checked = (...checks: string[]) => standingOf({ basis: "check", checks, claim: null }, RESULTS);
  expect([checked("unit"), checked("unit", "lint"), checked("unit", "e2e"), checked()]).toEqual([
    "passed",
    "failed",
    "unknown",
    "unknown",
  ]);
  expect([checked("unit", "old"), checked("old", "lint")]).toEqual(["excused", "failed"]);
});

test("the agent's word neither passes a criterion nor outweighs a failed check", () => {
  expect(standingOf({ basis: "claim", checks: [], claim: MET }, RESULTS)).toBe("claimed");
  expect(standingOf({ basis: "check", checks: ["lint"], claim: MET }, RESULTS)).toBe("failed");
});

test('a passing check neither passes a criterion that says more nor outweighs the agent\'s "not met"', () => {
  expect(standingOf({ basis: "unknown", checks: ["unit"], claim: null }, RESULTS)).toBe("unknown");
  expect(standingOf({ basis: "claim", checks: ["unit"], claim: MET }, RESULTS)).toBe("claimed");
  expect(standingOf({ basis: "check", checks: ["unit"], claim: { ...MET, verdict: "not_met" } }, RESULTS)).toBe(
    "not_met",
  );
});
