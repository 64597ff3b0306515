import { expect, test } from "vitest";
import { parsePatch } from "./patch";
import { layOut, withContext } from "./rows";

const SOURCE = Array.from({ length: 60 }, (_, index) => `line ${index + 1}`);
const same = (from, to) => SOURCE.slice(from - 1, to).map((text) => ` ${text}`);
/** Line 10 is new, and a line is gone after line 40. */
const PATCH = parsePatch(
  ["@@ -7,6 +7,7 @@ one", ...same(7, 9), "+line 10", ...same(11, 13)]
    .concat(["@@ -37,7 +38,6 @@ two", ...same(38, 40), "-gone", ...same(41, 43)])
    .join("\n"),
);
const gaps = (lines) => lines.flatMap(({ hidden }) => (hidden ? [hidden] : []));

test("what is left out is marked before, between and after the hunks", () => {
  expect(gaps(withContext(PATCH, undefined, [[1, 60]]))).toEqual([
    [1, 6],
    [14, 37],
    [44, Infinity],
  ]);
  expect(gaps(withContext(PATCH, SOURCE, [])).at(-1)).toEqual([44, 60]);
  expect(gaps(withContext(parsePatch("@@ -1 +1 @@\n-a\n+b"), undefined, []))).toEqual([]);
  expect(gaps(withContext(parsePatch("@@ -1,2 +0,0 @@\n-a\n-b"), undefined, []))).toEqual([]);
});

test("context has the numbers of both sides, and ranges that overlap show a line once", () => {
  const lines = withContext(PATCH, SOURCE, [
    [22, 25],
    [20, 23],
    [-2, 8],
    [44, 44],
  ]);
  expect(gaps(lines)).toEqual([
    [14, 19],
    [26, 37],
    [45, 60],
  ]);
  const numbers = (after) => lines.filter((line) => line.after === after).map(({ before, text }) => [before, text]);
  expect([1, 7, 22, 44].map(numbers)).toEqual([[[1, "line 1"]], [[7, "line 7"]], [[21, "line 22"]], [[44, "line 44"]]]);
});

test("the whole file is both of its versions, with no gap", () => {
  const lines = withContext(PATCH, SOURCE, [[1, Infinity]]);
  expect(lines.filter(({ kind }) => kind !== "removed").map(({ text }) => text)).toEqual(SOURCE);
  expect(lines.flatMap(({ before }) => before ?? [])).toEqual(SOURCE.map((_, index) => index + 1));
});

test("side by side, a removed line faces the one that took its place", () => {
  const lines = parsePatch("@@ -1,3 +1,3 @@\n-a\n-b\n+A\n same\n-c\n\\ No newline\n+C\n+D");
  const { rows, partners } = layOut(lines, true);
  expect(rows.slice(1).map(({ cells, startsChange }) => [...cells.map((line) => line?.text), startsChange])).toEqual([
    ["a", "A", true],
    ["b", undefined, false],
    ["same", "same", false],
    ["c", "C", true],
    ["\\ No newline", "D", false],
  ]);
  expect([...partners].map(([one, other]) => one.text + other.text)).toEqual(["aA", "Aa", "cC", "Cc"]);
  expect(layOut(lines, false).rows.flatMap(({ cells }) => cells)).toEqual(lines);
});
