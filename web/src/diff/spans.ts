// A line's colours and its changed words, as pieces of plain text. No HTML is made from a file's content.

import { diffWordsWithSpace } from "diff";
import { parse, type ParsedToken, type ParseOptions, type TokenType } from "sugar-high/core";
import { lang, languages } from "sugar-high/lang";
import { visible } from "../ui/visible";
import type { PatchLine } from "./patch";

export type Span = { text: string; colour: TokenType | undefined; changed: boolean };

/** A longer line is minified or is data, and stays plain. */
const LONGEST_LINE = 1000;
/** Lines are read together, since a comment or a string may span them, but only this many at a time. */
const MOST_LINES = 1000;
const MOST_WORD_EDITS = 60;
/** Lines that share less than this are different lines, and marks would cover nearly all of them. */
const LEAST_SHARED = 0.4;
const COLOURED: TokenType[] = ["keyword", "string", "class", "entity", "comment"];
/** Endings that the highlighter does not know by itself. */
const ENDINGS = new Map(
  Object.entries({ mjs: "js", cjs: "js", mts: "ts", cts: "ts", h: "c", hpp: "cpp", pyi: "py", svg: "xml" }),
);

function grammarOf(path: string): ParseOptions | undefined {
  const ending = path.split(/[./]/).at(-1) ?? "";
  const name = lang(ENDINGS.get(ending) ?? ending);
  return name === "plaintext" ? undefined : languages.find(({ id }) => id === name)?.config;
}

/** For each UTF-16 unit of `text`, whether it is part of a word that `other` lacks. */
function changedUnits(text: string, other: string, isOld: boolean): boolean[] {
  const [old, fresh] = isOld ? [text, other] : [other, text];
  const parts = diffWordsWithSpace(old, fresh, { maxEditLength: MOST_WORD_EDITS }) ?? [];
  const shared = parts.flatMap(({ added, removed, value }) => (added || removed ? [] : value)).join("");
  if (shared.trim().length < LEAST_SHARED * Math.min(old.trim().length, fresh.trim().length)) return [];
  const own = parts.filter(({ added, removed }) => !(isOld ? added : removed));
  return own.flatMap(({ added, removed, value }, index) => {
    // A space between two changed words joins their marks.
    const joins = value === " " && index > 0 && index < own.length - 1;
    return Array<boolean>(value.length).fill(added || removed || joins);
  });
}

/** Gives the spans of any of these lines. The work is done for the lines that are asked for, and their neighbours. */
export function painter(path: string, lines: PatchLine[]): (line: PatchLine, partner?: PatchLine) => Span[] {
  const grammar = grammarOf(path);
  const runs = new Map<PatchLine, PatchLine[]>();
  let run: PatchLine[] = [];
  for (const line of lines) {
    if (line.kind === "remark" || run.length === MOST_LINES) run = [];
    if (line.kind === "remark") continue;
    run.push(line);
    runs.set(line, run);
  }
  const tokens = new Map<PatchLine, readonly ParsedToken[]>();
  const read = (run: PatchLine[]): void => {
    for (const other of run.some(({ kind }) => kind === "removed") ? ["added", "removed"] : ["removed"]) {
      const side = run.filter(({ kind }) => kind !== other);
      const code = side.map(({ text }) => (text.length > LONGEST_LINE ? "" : visible(text))).join("\n");
      const parsed = parse(code, grammar).lines;
      side.forEach((line, index) => tokens.set(line, parsed[index]?.tokens ?? []));
    }
  };

  return (line, partner) => {
    // Escaped first, so that no span's end can fall inside a character that must be shown as an escape.
    const text = visible(line.text);
    if (text.length > LONGEST_LINE) return [{ text, colour: undefined, changed: false }];
    if (grammar && !tokens.has(line)) read(runs.get(line) ?? []);
    const colours = (tokens.get(line) ?? []).flatMap(({ type, value }) =>
      Array<TokenType | undefined>(value.length).fill(COLOURED.includes(type) ? type : undefined),
    );
    const isCompared = partner !== undefined && partner.text.length <= LONGEST_LINE;
    const changes = isCompared ? changedUnits(text, visible(partner.text), line.kind === "removed") : [];
    const spans: Span[] = [];
    let unit = 0;
    for (const character of text) {
      const [colour, changed, last] = [colours[unit], changes[unit] ?? false, spans.at(-1)];
      if (last && last.colour === colour && last.changed === changed) last.text += character;
      else spans.push({ text: character, colour, changed });
      unit += character.length;
    }
    return spans;
  };
}
