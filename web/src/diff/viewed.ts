// The "viewed" marks of this browser. A mark names one change to a file, so it applies to no other.

import { create } from "zustand";
import { recall, remember } from "../storage";
import type { FileDiff } from "../wire";

/** The marks of tasks that were read longer ago make room. */
const MOST_TASKS = 20;

type Version = Pick<FileDiff, "path" | "digest">;
/** For each task, the digest with which each path was viewed. */
type Marks = Map<string, Map<string, string>>;

function stored(): Marks | null {
  try {
    const tasks = JSON.parse(recall("localStorage", "viewed") ?? "") as [string, [string, string][]][];
    return new Map(tasks.map(([task, files]) => [task, new Map(files)]));
  } catch {
    return null;
  }
}

export const useViewed = create<{ marks: Marks }>(() => ({ marks: stored() ?? (new Map() as Marks) }));

export const isViewed = ({ marks }: { marks: Marks }, task: string, { path, digest }: Version): boolean =>
  marks.get(task)?.get(path) === digest;

export function markViewed(task: string, { path, digest }: Version, viewed: boolean): void {
  // Read again, since another tab may have marked files too.
  const before = stored() ?? useViewed.getState().marks;
  const files = new Map(before.get(task));
  if (viewed) files.set(path, digest);
  else files.delete(path);
  const marks = new Map([...before].filter(([id]) => id !== task).slice(1 - MOST_TASKS)).set(task, files);
  remember("localStorage", "viewed", JSON.stringify([...marks].map(([id, files]) => [id, [...files]])));
  useViewed.setState({ marks });
}
