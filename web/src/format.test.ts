import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { money, shellLine } from "./format";

test("a shell reads a shown command back as the same arguments", () => {
  const words = ["plain", "two words", "it's", "", "$HOME;*", "a\nb"];
  const printed = execFileSync("/bin/sh", ["-c", shellLine(["printf", "[%s]", ...words])], { env: {} });
  expect(String(printed)).toBe(words.map((word) => `[${word}]`).join(""));
});

test("a small cost is not shown as nothing, and any currency is shown", () => {
  expect([money(0.0012, "USD"), money(12.3456, "credits")]).toEqual(["0.0012\u00a0USD", "12.35\u00a0credits"]);
});
