import type { FileDiff } from "../wire";

type Named = Pick<FileDiff, "path" | "old_path">;
/** A file, or without one a folder, whose `path` ends in a slash. */
export type Entry<File> = { path: string; name: string; depth: number; file?: File };

/** Those whose path holds every word, in the order of the tree. */
export function matching<File extends Named>(files: File[], filter: string): File[] {
  const words = filter.toLowerCase().split(/\s+/);
  return files
    .filter(({ path, old_path }) => words.every((word) => `${path} ${old_path ?? ""}`.toLowerCase().includes(word)))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The rows of the tree, for files in its order. A folder that holds only another shares a row with it. */
export function treeOf<File extends Named>(files: File[], closed: string[], above = "", depth = 0): Entry<File>[] {
  const parts = new Map<string, File[]>();
  for (const file of files) {
    const path = file.path.slice(0, file.path.indexOf("/", above.length) + 1) || file.path;
    if (!parts.get(path)?.push(file)) parts.set(path, [file]);
  }
  return [...parts].flatMap(([start, inside]): Entry<File>[] => {
    if (!start.endsWith("/")) return [{ path: start, name: start.slice(above.length), depth, file: inside[0] }];
    const [first, last] = [inside[0]?.path ?? "", inside.at(-1)?.path ?? ""];
    let common = start.length;
    while (common < first.length && first[common] === last[common]) common++;
    const path = first.slice(0, first.lastIndexOf("/", common - 1) + 1);
    const folder = { path, name: path.slice(above.length, -1), depth };
    return closed.includes(path) ? [folder] : [folder, ...treeOf(inside, closed, path, depth + 1)];
  });
}
