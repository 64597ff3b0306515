import { expect, test } from "vitest";
import { t } from "../strings";

test("a check's row gives its counts, and how it did before", () => {
  expect([t.checks.counts({ passed: 278, failed: 0, skipped: 2 }), t.tasks.onBase(true, true)].join(" ")).toBe(
    "278 passed, 2 skipped. It also passed before the change.",
  );
  expect([t.checks.counts({ passed: 3, failed: 1, skipped: 0 }), t.tasks.onBase(true, false)].join(" ")).toBe(
    "3 passed, 1 failed. It passed before the change.",
  );
});
