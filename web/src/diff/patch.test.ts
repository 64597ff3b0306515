import { expect, test } from "vitest";
import { isAt, parsePatch, placeOf } from "./patch";

test("lines are numbered from each hunk's header", () => {
  const patch = "@@ -3,2 +3,2 @@ fn main\n same\n-old\n+new\n@@ -20 +21 @@\n+last\n\\ No newline at end of file\n";
  expect(parsePatch(patch)).toEqual([
    { kind: "remark", text: "@@ -3,2 +3,2 @@ fn main" },
    { kind: "context", text: "same", before: 3, after: 3 },
    { kind: "removed", text: "old", before: 4 },
    { kind: "added", text: "new", after: 4 },
    { kind: "remark", text: "@@ -20 +21 @@" },
    { kind: "added", text: "last", after: 21 },
    { kind: "remark", text: "\\ No newline at end of file" },
  ]);
});

test("content that looks like a header stays content", () => {
  expect(parsePatch("@@ -1 +1,2 @@\n--- a\n+++ b\n+@@ -9 +9 @@").slice(1)).toEqual([
    { kind: "removed", text: "-- a", before: 1 },
    { kind: "added", text: "++ b", after: 1 },
    { kind: "added", text: "@@ -9 +9 @@", after: 2 },
  ]);
});

test("an empty patch has no lines", () => {
  expect(parsePatch("")).toEqual([]);
});

test("a comment goes on the new side, unless its line was removed", () => {
  const lines = parsePatch("@@ -7,2 +9,2 @@\n same\n-old\n+new");
  expect(lines.map(placeOf)).toEqual([
    null,
    { side: "new", line: 9 },
    { side: "old", line: 8 },
    { side: "new", line: 10 },
  ]);
  expect(lines.filter((line) => isAt(line, { side: "old", line: 7 }))).toMatchObject([{ text: "same" }]);
});

test("Windows line ends are no part of a line, but a lone carriage return is", () => {
  const lines = parsePatch("@@ -1 +1 @@\n-old\r\n+new\rhidden\r\n");
  expect(lines.map(({ text }) => text)).toEqual(["@@ -1 +1 @@", "old", "new\rhidden"]);
});
