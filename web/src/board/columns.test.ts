import { expect, test } from "vitest";
import { columnOf, neighbour } from "./columns";

test("a running task that asks is the user's move", () => {
  expect([false, true].map((hasCard) => columnOf({ state: "running" }, hasCard))).toEqual(["working", "waiting"]);
});

test.each([
  ["a1", "ArrowDown", "a2"],
  ["a1", "ArrowUp", undefined],
  ["a1", "ArrowLeft", undefined],
  ["a1", "End", "a3"],
  ["a3", "Home", "a1"],
  ["a3", "ArrowRight", "c2"],
  ["c2", "ArrowLeft", "a2"],
  ["c1", "ArrowRight", undefined],
  ["gone", "ArrowRight", undefined],
])("from %s, %s leads to %s", (from, key, to) => {
  expect(neighbour([["a1", "a2", "a3"], [], ["c1", "c2"], []], from, key)).toBe(to);
});
