// From a patch's lines to the rows on screen: more context where it was asked for, in one column or two.

import type { PatchLine } from "./patch";

/** The first and last number of some lines of the new side. */
export type Range = [from: number, to: number];
/** A remark may stand for unchanged lines that are left out. They end at infinity until the file's length is known. */
export type Line = PatchLine & { hidden?: Range; endsFile?: boolean };

/** How many unchanged lines git shows around a change. */
export const CONTEXT = 3;

/** Puts the `wanted` lines of `source`, which is the whole new side, between the hunks, and marks what stays hidden. */
export function withContext(patch: PatchLine[], source: string[] | undefined, wanted: Range[]): Line[] {
  const lines: Line[] = [];
  let [before, after] = [0, 0];
  const fill = (end: number, header: string | null): void => {
    const shift = before - after;
    let next = after + 1;
    for (const [from, to] of source ? wanted.toSorted(([a], [b]) => a - b) : []) {
      const [first, last] = [Math.max(from, next), Math.min(to, end)];
      if (first > last) continue;
      if (first > next) lines.push({ kind: "remark", text: "", hidden: [next, first - 1] });
      for (next = first; next <= last; next++) {
        lines.push({ kind: "context", text: source?.[next - 1] ?? "", before: next + shift, after: next });
      }
    }
    if (next <= end) lines.push({ kind: "remark", text: header ?? "", hidden: [next, end], endsFile: header === null });
  };
  patch.forEach((line, index) => {
    const start = patch[index + 1]?.after ?? Number(/^@@ \S+ \+(\d+)/.exec(line.text)?.[1]);
    if (line.kind === "remark" && line.text.startsWith("@@") && start > after + 1) return fill(start - 1, line.text);
    lines.push(line);
    [before, after] = [line.before ?? before, line.after ?? after];
  });
  // With less context than usual, the last hunk has reached the end of the file.
  const mayGoOn = patch.length > CONTEXT && patch.slice(-CONTEXT).every(({ kind }) => kind === "context");
  if (mayGoOn) fill(source?.length ?? Infinity, null);
  return lines;
}

/** One line across the table, or the old and the new side by side. `startsChange` is where the keys stop. */
export type Row = { cells: [Line] | [Line | undefined, Line | undefined]; startsChange: boolean };
/** `partners` pairs each removed line with the added one that took its place, both ways. */
export type Layout = { rows: Row[]; partners: Map<Line, Line> };

const isNote = ({ kind, text }: Line): boolean => kind === "remark" && text.startsWith("\\");

export function layOut(lines: Line[], sideBySide: boolean): Layout {
  const { rows, partners }: Layout = { rows: [], partners: new Map() };
  let [removed, added]: [Line[], Line[]] = [[], []];
  const endChange = (): void => {
    removed.forEach((old, index) => {
      const fresh = added[index];
      if (old.kind === "removed" && fresh?.kind === "added") partners.set(old, fresh).set(fresh, old);
    });
    const cells: Row["cells"][] = sideBySide
      ? Array.from({ length: Math.max(removed.length, added.length) }, (_, index) => [removed[index], added[index]])
      : [...removed, ...added].map((line) => [line]);
    cells.forEach((cells, index) => rows.push({ cells, startsChange: index === 0 }));
    [removed, added] = [[], []];
  };
  for (const line of lines) {
    // Git's note on a missing newline belongs to the side of the line above it.
    if (line.kind === "added" || (isNote(line) && added.length > 0)) added.push(line);
    else if (line.kind === "removed" || (isNote(line) && removed.length > 0)) removed.push(line);
    else {
      endChange();
      rows.push({ cells: sideBySide && line.kind === "context" ? [line, line] : [line], startsChange: false });
    }
  }
  endChange();
  return { rows, partners };
}

export function inGroups<Item>(items: Item[], size: number): Item[][] {
  const length = Math.ceil(items.length / size);
  return Array.from({ length }, (_, index) => items.slice(index * size, (index + 1) * size));
}
