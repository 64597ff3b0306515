import { MessageSquare } from "lucide-react";
import { useRef, type ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { NoteForm } from "../ui/NoteForm";
import { Failure } from "../ui/Notice";
import type { Comment } from "../wire";
import type { Place } from "./patch";

type Props = {
  task: string;
  path: string;
  comments: Comment[];
  removable: boolean;
  writingAt: Place | null;
  close: () => void;
};

/** The comments under one line, and the form for another. */
export function Thread({ task, path, comments, removable, writingAt, close }: Props): ReactNode {
  const row = useRef<HTMLDivElement>(null);
  const backToLine = (): void => row.current?.previousElementSibling?.querySelector("button")?.focus();
  const remove = useWrite(async (comment: string) => {
    await api.removeComment(task, comment);
    backToLine();
  });
  return (
    <div className="thread" role="row" ref={row}>
      <div className="stack" role="cell">
        {comments.map(({ id, text }) => (
          <div key={id} className="comment">
            <MessageSquare />
            <p className="verbatim">{text}</p>
            {removable && (
              <button className="link" disabled={remove.isPending} onClick={() => remove.mutate(id)}>
                {t.diff.removeComment}
              </button>
            )}
          </div>
        ))}
        <Failure error={remove.error} />
        {writingAt && (
          <NoteForm
            draft={`comment.${task}.${writingAt.side}.${writingAt.line}.${path}`}
            label={t.diff.commentLabel(writingAt)}
            submitLabel={t.diff.addComment}
            save={(text) => api.addComment(task, { path, ...writingAt, text })}
            close={() => {
              backToLine();
              close();
            }}
          />
        )}
      </div>
    </div>
  );
}
