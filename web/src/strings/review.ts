import type { FileChange } from "../wire";
import { count } from "./count";

export const review = {
  diff: {
    title: "Changes",
    none: "No changes are committed.",
    files: (files: number) => count(files, "file"),
    fileList: "Changed files",
    changes: { added: "Added", modified: "Modified", deleted: "Deleted", renamed: "Renamed" } satisfies Record<
      FileChange,
      string
    >,
    binary: "A binary file, not shown.",
    noLines: "No lines changed.",
    truncated: "This diff is cut short. Read the rest with git before you approve.",
  },
};
