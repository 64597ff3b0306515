import { useMutation } from "@tanstack/react-query";
import type { ReactNode, SyntheticEvent } from "react";
import { api } from "../api/client";
import { refresh } from "../api/queries";
import { t } from "../strings";
import { Failure, Notice } from "../ui/Notice";
import { useDraft } from "../ui/use-draft";
import type { Task, TaskState } from "../wire";

const STOPPED: TaskState[] = ["blocked", "failed", "paused_step_boundary"];
const STEERABLE: TaskState[] = ["queued", "running", ...STOPPED];

/** An instruction for the agent, or the answer to its question. */
export function Steering({ task: { id, state, question } }: { task: Task }): ReactNode {
  const [text, setText] = useDraft(`steer.${id}`);
  const steer = useMutation({ mutationFn: () => api.steer(id, { text: text.trim() }), onSettled: () => refresh() });
  const steerable = STEERABLE.includes(state);
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    steer.mutate(undefined, { onSuccess: () => setText("") });
  };
  const hint = steerable ? STOPPED.includes(state) && t.steering.restarts : t.steering.tooLate;
  return (
    <>
      <div className="steered" role="status">
        {steer.data && <Notice text={t.steering.ways[steer.data.how]} />}
      </div>
      {/* The task may finish in the middle of a sentence, which must not take the sentence away. */}
      {(steerable || text !== "") && (
        <form className={question ? "panel padded stack" : "stack"} onSubmit={submit}>
          {question && (
            <>
              <h2>{t.steering.question}</h2>
              <blockquote className="verbatim">{question}</blockquote>
            </>
          )}
          <div className="inline-form">
            <label>
              {question ? t.steering.answer : t.steering.label}
              <textarea
                rows={2}
                readOnly={steer.isPending}
                value={text}
                onChange={({ target }) => setText(target.value)}
              />
            </label>
            <button
              className={question ? "primary" : undefined}
              disabled={!steerable || steer.isPending || text.trim() === ""}
            >
              {t.talk.send}
            </button>
          </div>
          {hint && <p className="muted small">{hint}</p>}
          <Failure error={steer.error} />
        </form>
      )}
    </>
  );
}
