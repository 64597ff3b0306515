import { expect, test } from "vitest";
import type { AuditEntry } from "../wire";
import { actorOf, explanationOf, kindsOf, outcomeOf, scopeName } from "./wording";

const entry = (kind: string, body: object) => ({ kind, body }) as AuditEntry;

test("a program cannot pass for the user on a device", () => {
  const via = [{ kind: "device", id: "d1", via: [] }];
  const by = (id: string) => actorOf({ principal: { kind: "user", id, via } } as unknown as AuditEntry, () => "Pocket");
  expect([by("owner"), by("ada")]).toEqual(["You, on Pocket", "A program run by ada"]);
});

test("a ruling of the gate is not put down to the policy", () => {
  const allowed = { capability: "agent.read", outcome: "allow", reason: "policy_allows", rule_id: null };
  expect(explanationOf(entry("effect", { ...allowed, grade: "S0" }))).toBe("agent.read");
  expect(explanationOf(entry("effect", { ...allowed, rule_id: "reads" }))).toBe(
    "agent.read · The policy allows it · Rule reads",
  );
});

test("a crash does not look like a clean stop", () => {
  expect(["clean_stop", "unclean_stop"].map((event) => outcomeOf(entry("recovery", { event })))).toEqual([
    { text: "Cleanly", tone: "tone-gray" },
    { text: "After a crash", tone: "tone-red" },
  ]);
});

test.each(["constructor", "everywhere", "local"])("the scope %s is one of the programs'", (scope) => {
  expect([scopeName(scope), kindsOf(scope).effect]).toEqual([`Programs: ${scope}`, "Decision"]);
});
