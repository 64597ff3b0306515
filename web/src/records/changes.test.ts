import { expect, test } from "vitest";
import { describe } from "./changes";
import { difference } from "./kinds";

const names = { project: (id: string) => `project ${id}`, focus: (id: string) => `focus ${id}` };

test.each([
  [{ status: "resolved", resolution: "abandoned" }, ["Dropped"]],
  [{ status: "open", resolution: null }, ["Open"]],
  [{ due: null, focus: "f" }, ["No due date", "Under focus f"]],
  [{ projects: ["a", "b"], state: "dormant" }, ["Projects: project a, project b", "Set aside"]],
  [{ project: null, status: "trusted", held_because: null }, ["No project", "Approved"]],
  [{ evidence: { task: "t1" } }, ["Evidence: task t1"]],
  [{ colour: "red" }, ['colour: "red"']],
])("the change %j reads %j", (patch, phrases) => {
  expect(describe(patch, names)).toEqual(phrases);
});

test("only what differs is sent", () => {
  const before = { title: "Move", projects: ["a"], space: "home", version: 3 };
  expect(difference(before, { title: "Move", projects: ["a"], space: null })).toEqual({ space: null });
});
