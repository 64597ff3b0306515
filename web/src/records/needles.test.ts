import { expect, test } from "vitest";
import { eraserOf } from "./needles";

const erase = eraserOf(["Ann's PIN hint", "Go", "搬家", "Plan\n\n- We sell the old shop in spring", "…"]);

test.each([
  ["Remember: ANN’S pin, hint. And milk", "Remember: [forgotten]. And milk"],
  ["Go, go! A good goal", "[forgotten], [forgotten]! A good goal"],
  ["我要搬家了", "我要[forgotten]了"],
  ["The plan: we sell the old shop in spring.", "The [forgotten]."],
  ["So we sell the old shop in spring, by plan", "So [forgotten], by plan"],
  ["Ann's PIN…", "Ann's PIN…"],
])("%j becomes %j", (text, left) => {
  expect(erase(text)).toBe(left);
});
