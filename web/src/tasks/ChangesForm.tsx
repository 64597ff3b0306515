import { useEffect, useRef, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import { SubmitRow } from "../ui/SubmitRow";
import type { Review } from "../wire";
import type { Verdict } from "./use-verdict";

/** The request for changes, with the comments and refused sections that go along. */
export function ChangesForm({ review, verdict }: { review: Review; verdict: Verdict }): ReactNode {
  const { changes, setChanges, open } = verdict;
  const input = useRef<HTMLTextAreaElement>(null);
  // Also when a decision is overturned while the form is open, so that the user types on after it.
  useEffect(() => {
    if (document.activeElement === input.current) return;
    input.current?.focus();
    input.current?.setSelectionRange(changes.length, changes.length);
  }, [changes]);
  const send = useWrite(async () => {
    await api.requestChanges(review.task.id, { text: changes.trim() });
    open(null);
    setChanges("");
  });
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    send.mutate();
  };
  const notes = [
    ...review.comments.map(({ id, path, line, text }) => ({ id, where: `${path}:${line}`, text })),
    ...review.sections.flatMap(({ id, heading, path, ruling }) =>
      ruling && !ruling.accepted ? [{ id, where: heading || path, text: ruling.note }] : [],
    ),
  ];
  return (
    <form className="stack" onSubmit={submit}>
      <label>
        {t.tasks.changesLabel}
        <textarea
          ref={input}
          rows={3}
          readOnly={send.isPending}
          value={changes}
          onChange={({ target }) => setChanges(target.value)}
        />
      </label>
      {notes.length > 0 && (
        <div className="small">
          <p className="muted">{t.tasks.goesAlong}</p>
          <ul className="bullets" aria-label={t.tasks.goesAlong}>
            {notes.map(({ id, where, text }) => (
              <li key={id}>
                <code>{where}</code> {text}
              </li>
            ))}
          </ul>
        </div>
      )}
      <Failure error={send.error} />
      <SubmitRow
        label={t.tasks.sendBack}
        disabled={send.isPending || (changes.trim() === "" && notes.length === 0)}
        cancel={() => open(null)}
      />
    </form>
  );
}
