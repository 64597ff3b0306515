import { MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../strings";
import type { FileDiff } from "../wire";

/** The lines that these files add and remove, after the number of their comments. */
export function Counts({ files, comments = 0 }: { files: FileDiff[]; comments?: number }): ReactNode {
  const sum = (side: "added" | "removed"): number => files.reduce((lines, file) => lines + file[side], 0);
  const [added, removed] = [sum("added"), sum("removed")];
  return (
    <span className="counts">
      {comments > 0 && (
        <span className="tone-blue" role="img" aria-label={t.diff.comments(comments)}>
          <MessageSquare />
          {comments}
        </span>
      )}
      {added > 0 && <span className="tone-green">+{added.toLocaleString(t.locale)}</span>}
      {removed > 0 && <span className="tone-red">−{removed.toLocaleString(t.locale)}</span>}
    </span>
  );
}
