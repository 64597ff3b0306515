import { expect, test } from "vitest";
import { isViewed, markViewed, useViewed } from "./viewed";

const FILE = { path: "a.txt", digest: "one" };
const viewed = (task, change = {}) => isViewed(useViewed.getState(), task, { ...FILE, ...change });

test("a mark is for one task, path and content", () => {
  markViewed("task", FILE, true);
  const others = [viewed("other"), viewed("task", { path: "copy.txt" }), viewed("task", { digest: "two" })];
  expect([viewed("task"), ...others]).toEqual([true, false, false, false]);
  markViewed("task", FILE, false);
  expect(viewed("task")).toBe(false);
});

test("only the tasks that were read last keep their marks", () => {
  for (let task = 0; task < 21; task++) markViewed(`${task}`, FILE, true);
  expect([viewed("0"), viewed("1"), viewed("20")]).toEqual([false, true, true]);
});
