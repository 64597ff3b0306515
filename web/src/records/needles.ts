import { t } from "../strings";

/** Chinese has no spaces, so each of its characters counts as a word. */
const WORD = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{N}])+/gu;
/** So long a line of a text is taken for a quotation of it. */
const QUOTED_WORDS = 6;

const wordsOf = (text: string): string[] => (text.match(WORD) ?? []).map((word) => word.toLowerCase());

/** Takes these texts out of others, whatever their case, spacing and punctuation. */
export function eraserOf(texts: string[]): (text: string) => string {
  const lines = texts.flatMap((text) => text.split("\n").map(wordsOf)).filter(({ length }) => length >= QUOTED_WORDS);
  const needles = [...texts.map(wordsOf), ...lines]
    .filter(({ length }) => length > 0)
    .sort((a, b) => b.length - a.length);
  return (text) => {
    const [places, words] = [[...text.matchAll(WORD)], wordsOf(text)];
    let [kept, from] = ["", 0];
    for (const [at, { index }] of places.entries()) {
      const found = index >= from && needles.find((needle) => needle.every((word, step) => words[at + step] === word));
      const last = found && places[at + found.length - 1];
      if (!last) continue;
      kept += text.slice(from, index) + t.forget.mark;
      from = last.index + last[0].length;
    }
    return kept + text.slice(from);
  };
}
