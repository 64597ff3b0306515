/** A section's text without its first line, if that only repeats the heading shown above it. */
export function bodyOf(text: string, heading: string): string {
  const [first = "", ...rest] = text.split("\n");
  return /^#+\s+(.*?)\s*$/.exec(first)?.[1] === heading ? rest.join("\n").replace(/^(\r?\n)+/, "") : text;
}
