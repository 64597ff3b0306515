import { expect, test } from "vitest";
import { matching, treeOf } from "./tree";

const FILES = ["src/ui/b.ts", "README.md", "src/a.ts", "docs/en/one/a.md", "docs/en/only.md", "src/ui/A.ts", "src"].map(
  (path) => ({ path, old_path: path === "README.md" ? "OLD.txt" : null }),
);
const drawn = (filter, closed = []) =>
  treeOf(matching(FILES, filter), closed).map(
    ({ depth, name, file }) => `${" ".repeat(depth)}${name}${file ? "" : "/"}`,
  );

test("files stand under their folders, and a folder that holds only another shares its row", () => {
  expect(drawn("")).toEqual([
    "README.md",
    "docs/en/",
    " one/",
    "  a.md",
    " only.md",
    "src",
    "src/",
    " a.ts",
    " ui/",
    "  A.ts",
    "  b.ts",
  ]);
  expect(drawn("", ["docs/en/", "src/ui/"])).toEqual(["README.md", "docs/en/", "src", "src/", " a.ts", " ui/"]);
});

test("the filter takes every word in any case, and a file's old name", () => {
  expect(drawn(" UI  a.ts")).toEqual(["src/ui/", " A.ts"]);
  expect(drawn("old")).toEqual(["README.md"]);
  expect(drawn("(")).toEqual([]);
});
