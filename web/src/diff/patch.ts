import type { NewComment } from "../wire";

export type PatchLine = {
  /** A "remark" is a hunk header, or git's note on a missing last newline. */
  kind: "added" | "removed" | "context" | "remark";
  text: string;
  before?: number;
  after?: number;
};

/** Numbers the lines of unified-diff hunks that have no file header. */
export function parsePatch(patch: string): PatchLine[] {
  if (patch === "") return [];
  let before = 0;
  let after = 0;
  return patch
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map((line): PatchLine => {
      const header = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
      if (header) [before, after] = [Number(header[1]), Number(header[2])];
      if (header || line.startsWith("\\")) return { kind: "remark", text: line };
      const text = line.slice(1);
      if (line.startsWith("+")) return { kind: "added", text, after: after++ };
      if (line.startsWith("-")) return { kind: "removed", text, before: before++ };
      return { kind: "context", text, before: before++, after: after++ };
    });
}

export type Place = Pick<NewComment, "side" | "line">;

/** Where a new comment on this line goes. A remark takes none. */
export function placeOf({ before, after }: PatchLine): Place | null {
  if (after !== undefined) return { side: "new", line: after };
  return before === undefined ? null : { side: "old", line: before };
}

export function isAt({ before, after }: PatchLine, { side, line }: Place): boolean {
  return (side === "old" ? before : after) === line;
}
