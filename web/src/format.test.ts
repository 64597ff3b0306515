import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { asTyped, dayName, daysUntil, money, shellLine } from "./format";

test("a shell reads a shown command back as the same arguments", () => {
  const words = ["plain", "two words", "it's", "", "$HOME;*", "a\nb"];
  const printed = execFileSync("/bin/sh", ["-c", shellLine(["printf", "[%s]", ...words])], { env: {} });
  expect(String(printed)).toBe(words.map((word) => `[${word}]`).join(""));
});

test.each([
  [3.2, "USD", "$3.20"],
  [0, "USD", "$0.00"],
  [0.05, "USD", "$0.05"],
  [0.0012, "USD", "$0.0012"],
  [0.0000004, "USD", "$0.0000004"],
  [1234.5, "eur", "€1,234.50"],
  [320, "JPY", "¥320"],
  [0.4, "JPY", "¥0.4"],
  [12.5, "credits", "12.5\u00a0credits"],
])("%d %s reads as %s", (amount, currency, shown) => {
  expect(money(amount, currency)).toBe(shown);
});

test.each([0, 23])("a due date is the same local day at %i o'clock", (hour) => {
  const now = new Date(2027, 2, 13, hour, 30);
  const days = ["2027-03-12", "2027-03-13", "2027-03-14", "2027-03-29", "2028-01-01"];
  expect(days.map((day) => daysUntil(day, now))).toEqual([-1, 0, 1, 16, 294]);
  expect(days.map((day) => dayName(day, now))).toEqual([
    "yesterday",
    "today",
    "tomorrow",
    "Mon, Mar 29",
    "Sat, Jan 1, 2028",
  ]);
});

test("a typed command is shown without its shell", () => {
  const lines = [
    ["sh", "-c", "A=1 make test"],
    ["sh", "-c", "echo $0", "x"],
  ].map((argv) => asTyped({ argv }));
  expect(lines).toEqual(["A=1 make test", "sh -c 'echo $0' x"]);
});
