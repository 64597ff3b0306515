import { useEffect, useRef, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { draftKey, dropDraft, saveDraft, typed, useDrafts } from "../diff/drafts";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import { SubmitRow } from "../ui/SubmitRow";
import type { Review } from "../wire";
import type { Verdict } from "./use-verdict";

type Props = { review: Review; verdict: Verdict; sent?: () => void };

/** The request for changes, with the comments and refused sections that go along. So does a comment that is only typed. */
export function ChangesForm({ review, verdict, sent }: Props): ReactNode {
  const { task, comments } = review;
  const drafts = typed(
    useDrafts((state) => state.drafts),
    task.id,
    comments,
  );
  const { changes, setChanges, open } = verdict;
  const input = useRef<HTMLTextAreaElement>(null);
  // Also when a decision is overturned while the form is open, so that the user types on after it.
  useEffect(() => {
    if (document.activeElement === input.current) return;
    input.current?.focus();
    input.current?.setSelectionRange(changes.length, changes.length);
  }, [changes]);
  const send = useWrite(async () => {
    // The line of one that was typed on an earlier commit may be anywhere by now, so the request quotes it.
    const adrift = drafts.filter(({ id, commit }) => id === undefined && commit !== task.commit);
    for (const draft of drafts.filter((draft) => !adrift.includes(draft))) {
      await saveDraft(draft);
      dropDraft(draft);
    }
    const quoted = adrift.map(({ path, quote, text }) => t.diff.quoted(path, quote, text.trim()));
    await api.requestChanges(task.id, { text: [changes.trim(), ...quoted].join("\n\n").trim() });
    adrift.forEach(dropDraft);
    open(null);
    setChanges("");
    sent?.();
  });
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    send.mutate();
  };
  const notes = [
    ...comments
      .filter(({ id }) => !drafts.some((draft) => draft.id === id))
      .map(({ id, path, line, text }) => ({ id, where: `${path}:${line}`, text })),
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
      {notes.length + drafts.length > 0 && (
        <div className="small">
          <p className="muted">{t.tasks.goesAlong}</p>
          <ul className="bullets" aria-label={t.tasks.goesAlong}>
            {notes.map(({ id, where, text }) => (
              <li key={id}>
                <code>{where}</code> {text}
              </li>
            ))}
            {drafts.map((draft) => (
              <li key={draftKey(draft)}>
                <code>{`${draft.path}:${draft.line}`}</code> {draft.text}{" "}
                <button type="button" className="link" onClick={() => dropDraft(draft)}>
                  {t.diff.discardDraft}
                </button>
              </li>
            ))}
          </ul>
        </div>
      )}
      <Failure error={send.error} />
      <SubmitRow
        label={t.tasks.sendBack}
        disabled={send.isPending || (changes.trim() === "" && notes.length + drafts.length === 0)}
        cancel={() => open(null)}
      />
    </form>
  );
}
