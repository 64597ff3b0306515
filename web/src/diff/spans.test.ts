import { expect, test } from "vitest";
import { visible } from "../ui/visible";
import { parsePatch } from "./patch";
import { layOut } from "./rows";
import { painter } from "./spans";

function painted(path, ...patch) {
  const lines = parsePatch(["@@ -1 +1 @@", ...patch].join("\n"));
  const [paint, { partners }] = [painter(path, lines), layOut(lines, false)];
  return lines.slice(1).map((line) => paint(line, partners.get(line)));
}
const words = (lines, keeps) => lines.map((spans) => spans.filter(keeps).map(({ text }) => text));
const coloured = (colour, ...given) => words(painted(...given), (span) => span.colour === colour);
const marked = (...patch) => words(painted("a.txt", ...patch), ({ changed }) => changed);

test("a file is coloured by its language, and one of no known language is not", () => {
  expect(coloured("keyword", "src/a.rs", "+fn def() {}")).toEqual([["fn"]]);
  expect(coloured("keyword", "src/a.PY", "+def fn(): x")).toEqual([["def"]]);
  expect(coloured("keyword", "a.mjs", "+const a = 1")).toEqual([["const"]]);
  expect(painted("notes", "+const a = 'b'")).toEqual([[{ text: "const a = 'b'", colour: undefined, changed: false }]]);
});

test("a comment that spans lines colours only its own side", () => {
  expect(coloured("comment", "a.ts", "-/* old", "-more */", "+let a", " ", " // same")).toEqual([
    ["/* old"],
    ["more */"],
    [],
    [],
    ["// same"],
  ]);
});

test("the changed words are marked, unless the lines have little in common", () => {
  expect(marked("-the price is 10 euros", "+the price is 12 euros net")).toEqual([["10"], ["12", " net"]]);
  expect(marked("-return the old red total;", "+return the new blue total;")).toEqual([["old red"], ["new blue"]]);
  expect(marked("-return total;", "+print(everything)")).toEqual([[], []]);
});

test.each(["a.ts", "a.rs", "a.py", "a.html", "a.md", "a.css", "a.yml", "a.sh"])("%s loses no character", (path) => {
  const texts = ["<b a='😀'>\u{e0041}</b>", "", "'😀' /* \u202e `${", 'x\ry "', "", "", "\t#\\", "a".repeat(5000)];
  const lines = painted(path, ...texts.map((text) => `-${text}`), ...texts.map((text) => `+${text} 😁`));
  expect(lines.map((spans) => spans.map(({ text }) => text).join(""))).toEqual(
    [...texts, ...texts.map((text) => `${text} 😁`)].map(visible),
  );
  expect(lines.flat().filter(({ text }) => !text.isWellFormed())).toEqual([]);
});
