import { expect, test } from "vitest";
import { visible } from "./visible";

test.each([
  ["\x1b[2Jgone", "\\u{1b}[2Jgone"],
  ["user\u202e\u2066 // admin", "user\\u{202e}\\u{2066} // admin"],
  ["a\rb\0\x7f\x9b", "a\\u{d}b\\u{0}\\u{7f}\\u{9b}"],
  ["pass\u200bword\u{e0041}", "pass\\u{200b}word\\u{e0041}"],
  ["one\r\n\ttwo\n", "one\n\ttwo\n"],
  ["搬家 שלום 👩‍💻", "搬家 שלום 👩‍💻"],
])("%j is shown as %j", (text, shown) => {
  expect(visible(text)).toBe(shown);
});
