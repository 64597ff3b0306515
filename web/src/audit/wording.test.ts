import { expect, test } from "vitest";
import type { AuditEntry, ActivityRow } from "../wire";
import { actorOf, explanationOf, headlineOf, kindsOf, outcomeOf, scopeName } from "./wording";

const entry = (kind: string, body: object, scope = "tasks") => ({ scope, kind, body }) as AuditEntry;
const line = (entry: object, more = {}) => ({ entry, ...more }) as ActivityRow;

test("a program cannot pass for the user on a device, nor for an agent", () => {
  const via = [{ kind: "device", id: "d1", via: [] }];
  const by = (id: string) => actorOf(line({ principal: { kind: "user", id, via } }, { device: "Pocket" }));
  expect([by("owner"), by("ada")]).toEqual(["You, on Pocket", "A program run by ada"]);
  const asked = (scope: string) => headlineOf(line(entry("effect", { capability: "agent.read" }, scope)));
  expect([asked("tasks"), asked("local")]).toEqual(["Agent asked to read a file", "A program asked"]);
});

test("a ruling of the gate is not put down to the policy", () => {
  const allowed = { capability: "site.read", outcome: "allow", reason: "policy_allows", rule_id: null };
  expect(explanationOf(entry("effect", { ...allowed, grade: "S0" }))).toBe("It only reads the task's own files");
  expect(explanationOf(entry("effect", { ...allowed, rule_id: "reads" }, "local"))).toBe(
    "site.read · The policy allows it · Rule reads",
  );
});

test("a crash does not look like a clean stop", () => {
  expect(["clean_stop", "unclean_stop"].map((event) => outcomeOf(entry("recovery", { event })))).toEqual([
    { text: "Cleanly", tone: "tone-gray" },
    { text: "After a crash", tone: "tone-red" },
  ]);
});

test.each([
  ["obligations", "added", "To-do added", undefined],
  ["settled", "changed", "To-do changed", "Finished"],
  ["candidates", "added", "Memory added", "To approve"],
  [null, "undone", "Change undone", undefined],
  [null, null, "Record removed", undefined],
])("a record on the shelf %s that was %s reads %s", (shelf, change, headline, outcome) => {
  const changed = entry("record_changed", { shelf });
  expect([headlineOf(line(changed, { change })), outcomeOf(changed)?.text]).toEqual([headline, outcome]);
});

test("no code reaches a row's first line, even one that has no words", () => {
  const code = "some_code";
  const body = Object.fromEntries(
    ["state", "outcome", "verdict", "event", "shelf", "capability", "grade"].map((field) => [field, code]),
  );
  for (const kind of [...Object.keys(kindsOf("")), code, "constructor"]) {
    const row = entry(kind, body);
    const first = `${headlineOf(line(row, { card_kind: code }))} ${outcomeOf(row)?.text ?? ""}`;
    expect(first, kind).toMatch(/^[A-Z][A-Za-z', -]+$/);
  }
});

test.each(["constructor", "everywhere", "local"])("the scope %s is one of the programs'", (scope) => {
  expect([scopeName(scope), kindsOf(scope).reason_given]).toEqual([`Programs: ${scope}`, "Reason given"]);
});
