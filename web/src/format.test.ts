import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { shellLine } from "./format";

test("a shell reads a shown command back as the same arguments", () => {
  const words = ["plain", "two words", "it's", "", "$HOME;*", "a\nb"];
  const printed = execFileSync("/bin/sh", ["-c", shellLine(["printf", "[%s]", ...words])], { env: {} });
  expect(String(printed)).toBe(words.map((word) => `[${word}]`).join(""));
});
