import { useMutation } from "@tanstack/react-query";
import { MessageSquare } from "lucide-react";
import { memo, useEffect, useState, type ReactNode } from "react";
import { api } from "../api/client";
import { useRoute } from "../route";
import { t, useLanguage } from "../strings";
import { Failure, Notice } from "../ui/Notice";
import { Section } from "../ui/Section";
import type { FileDiff, Comment } from "../wire";
import { Lines } from "./Lines";
import { DIFF_ID, fileId, showDiff, showFile } from "./show";
import "./diff.css";

/** Files beyond this many lines in all start folded, so that a huge change still opens quickly. */
const MOST_UNFOLDED_LINES = 8000;

type Props = {
  task: string;
  files: FileDiff[];
  comments: Comment[];
  takesComments: boolean;
  /** For work that is read in another form. */
  folded: boolean;
  /** The files are still changing, and no commit holds them. */
  live?: boolean;
};

function filesThatFit(files: FileDiff[]): Set<string> {
  const fitting = new Set<string>();
  let room = MOST_UNFOLDED_LINES;
  for (const { path, patch } of files) {
    const lines = patch.split("\n").length;
    if (lines > room) continue;
    room -= lines;
    fitting.add(path);
  }
  return fitting;
}

export const Diff = memo(function Diff({ task, files, comments, takesComments, folded, live }: Props): ReactNode {
  useLanguage();
  const { part } = useRoute();
  useEffect(() => {
    if (part === "diff") showDiff();
  }, [part]);
  const unfolded = filesThatFit(folded && part !== "diff" ? [] : files);
  const hint = files.length === 0 ? (live ? t.diff.noneYet : t.diff.none) : t.diff.hint(files.length, takesComments);
  const commentsOn = (file: FileDiff): Comment[] => comments.filter(({ path }) => path === file.path);
  return (
    <Section id={DIFF_ID} title={live ? t.diff.soFar : t.diff.title} hint={hint}>
      {files.length > 1 && (
        <ul className="file-list panel" aria-label={t.diff.fileList}>
          {files.map((file) => (
            <li key={file.path}>
              <button className="link path" onClick={() => showFile(file.path)}>
                {file.path}
              </button>
              <Counts file={file} comments={commentsOn(file).length} />
            </li>
          ))}
        </ul>
      )}
      {files.map((file) => (
        <File
          key={file.path}
          task={task}
          file={file}
          comments={commentsOn(file)}
          takesComments={takesComments}
          live={live}
          startsOpen={unfolded.has(file.path)}
        />
      ))}
    </Section>
  );
});

function Counts({ file, comments }: { file: FileDiff; comments: number }): ReactNode {
  return (
    <span className="counts">
      {comments > 0 && (
        <span className="tone-blue" role="img" aria-label={t.diff.comments(comments)}>
          <MessageSquare /> {comments}
        </span>
      )}
      {!file.binary && (
        <>
          <span className="tone-green">+{file.added}</span> <span className="tone-red">−{file.removed}</span>
        </>
      )}
    </span>
  );
}

type FileProps = Pick<Props, "task" | "comments" | "takesComments" | "live"> & { file: FileDiff; startsOpen: boolean };

function File({ task, file: listed, comments, takesComments, live, startsOpen }: FileProps): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  // Fetched once: it is large, and another commit draws the diff anew.
  const whole = useMutation({ mutationFn: () => api.changedFile(task, { path: listed.path }) });
  const file = whole.data ?? listed;
  return (
    <details
      className="panel file"
      id={fileId(file.path)}
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <span className="grow path">
          {file.old_path && file.old_path !== file.path && `${file.old_path} → `}
          {file.path}
        </span>
        <span className="row">
          {file.mode_change && <span className="badge tone-orange">{t.diff.mode(file.mode_change)}</span>}
          {file.truncated && <span className="badge tone-orange">{t.diff.cutShort}</span>}
          <span className="badge tone-gray">{t.diff.changes[file.change]}</span>
          <Counts file={file} comments={comments.length} />
        </span>
      </summary>
      {file.truncated && !live && (
        <div className="padded stack">
          <Notice tone="orange" text={t.diff.truncated}>
            <button disabled={whole.isPending} onClick={() => whole.mutate()}>
              {whole.isPending ? t.common.loading : t.diff.showWhole}
            </button>
          </Notice>
          <Failure error={whole.error} />
        </div>
      )}
      {open && <Lines task={task} file={file} comments={comments} takesComments={takesComments} />}
    </details>
  );
}
