import { expect, test } from "vitest";
import { bodyOf } from "./body";

test("only a line that repeats the heading is left out", () => {
  expect(bodyOf("## Tea\n\n  Warm the pot.", "Tea")).toBe("  Warm the pot.");
  expect(bodyOf("## Tea, and more\nWarm the pot.", "Tea")).toBe("## Tea, and more\nWarm the pot.");
  expect(bodyOf("Tea\nWarm the pot.", "")).toBe("Tea\nWarm the pot.");
});
