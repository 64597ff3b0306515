import { expect, test } from "vitest";
import type { Callback } from "../call/conversation";
import { parseRoute } from "../route";
import type { Card } from "../wire";
import { isOnScreen, mostUrgentFirst } from "./banners";

const callback = (more: object) => ({ task: null, card: null, ...more }) as Callback;

test("calls are ranked as the daemon makes them, and equals keep their order", () => {
  const reasons = [
    "new_kind",
    "task_done",
    "ready_for_review",
    "terminal",
    "approval",
    "failed",
    "blocked",
    "reminder",
  ];
  const ranked = mostUrgentFirst(reasons.map((reason) => callback({ reason })));
  expect(ranked.map(({ reason }) => reason).join(" ")).toBe(
    "reminder blocked failed terminal approval ready_for_review task_done new_kind",
  );
});

test.each([
  [{ task: "a" }, "#/tasks/a/diff", undefined, true],
  [{ task: "a" }, "#/tasks/b", undefined, false],
  [{ task: "a" }, "#/focus/a", undefined, false],
  [{ record: "r" }, "#/tasks", undefined, false],
  [{ card: "c" }, "#/", { id: "c", kind: "ask" }, true],
  [{ card: "c" }, "#/", { id: "d", kind: "ask" }, false],
  [{ task: "a" }, "#/", { id: "d", kind: "hold", task: "a" }, true],
  [{ task: "a" }, "#/", { id: "d", kind: "order", task: "a" }, false],
  [{ task: "a", card: "c" }, "#/", { id: "d", kind: "hold", task: "a" }, false],
])("a call about %j at %s beside %j is on screen: %s", (about, address, card, expected) => {
  expect(isOnScreen(callback(about), parseRoute(address), card as Card | undefined)).toBe(expected);
});
