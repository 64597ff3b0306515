import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, type KeyboardEvent, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { refresh, useWrite } from "../api/queries";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import { SubmitRow } from "../ui/SubmitRow";
import { draftKey, dropDraft, keepDraft, saveDraft, startDraft, useDrafts, type Draft } from "./drafts";
import type { Note } from "./notes";
import { useReading } from "./view";

type Props = {
  notes: Note[];
  /** The keys of the new comments that are being typed here. */
  drafts?: string[];
  /** The comments stand apart from their lines, so each quotes its own, and may name its file. */
  apart?: "line" | "file";
};

/** The comments at one place, and the forms for more. */
export function Thread({ notes, drafts = [], apart }: Props): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const leave = (): void => {
    const line = [...(box.current?.closest(".thread")?.previousElementSibling?.querySelectorAll("button") ?? [])].at(
      -1,
    );
    (line ?? box.current?.closest<HTMLElement>(".file, [data-scrolls], main"))?.focus({ preventScroll: true });
  };
  return (
    <div className="comments" ref={box}>
      {notes.map((note) => (
        <Remark key={note.id} note={note} apart={apart} leave={leave} />
      ))}
      {drafts.map((key) => (
        <DraftForm key={key} name={key} leave={leave} />
      ))}
    </div>
  );
}

function Remark({ note, apart, leave }: { note: Note; apart: Props["apart"]; leave: () => void }): ReactNode {
  const { task, commit, takesComments } = useReading();
  const draft = { ...note, task, commit };
  const isOpen = takesComments && note.round === undefined;
  const isEdited = useDrafts(({ drafts }) => drafts.has(draftKey(draft))) && isOpen;
  const remove = useWrite(async () => {
    await api.removeComment(task, note.id);
    leave();
  });
  return (
    <div className="comment" data-comment={note.id} data-stop tabIndex={-1}>
      <div className="row small">
        <span className={`badge tone-${note.round === undefined ? "blue" : "gray"}`}>
          {note.round === undefined ? t.diff.notSent : t.diff.sentAfter(note.round)}
        </span>
        {note.outdated && <span className="badge tone-orange">{t.diff.outdated}</span>}
        {apart && (
          <span className="path muted">{apart === "file" ? `${note.path}:${note.line}` : t.diff.line(note)}</span>
        )}
        {isOpen && !isEdited && (
          <span className="row end">
            <button className="link" onClick={() => startDraft(draft)}>
              {t.common.edit}
            </button>
            <button className="link" disabled={remove.isPending} onClick={() => remove.mutate()}>
              {t.diff.removeComment}
            </button>
          </span>
        )}
      </div>
      {apart && note.quote !== "" && <pre>{note.quote}</pre>}
      {isEdited ? <DraftForm name={draftKey(draft)} leave={leave} /> : <p className="verbatim">{note.text}</p>}
      <Failure error={remove.error} />
    </div>
  );
}

/** Ctrl+Enter saves. Esc goes back to the line, and keeps what was typed. */
function DraftForm({ name, leave }: { name: string; leave: () => void }): ReactNode {
  const draft = useDrafts(({ drafts }) => drafts.get(name));
  const takesFocus = useDrafts(({ focus }) => focus === name);
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!takesFocus) return;
    field.current?.focus();
    field.current?.form?.scrollIntoView({ block: "nearest" });
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
    useDrafts.setState({ focus: null });
  }, [takesFocus]);
  const close = (draft: Draft): void => {
    // Saving takes a moment, in which the user may have gone on to another line.
    if (document.activeElement === document.body || field.current?.form?.contains(document.activeElement)) leave();
    dropDraft(draft);
  };
  const save = useMutation({
    mutationFn: saveDraft,
    onSuccess: (_, draft) => refresh(["tasks"]).then(() => close(draft)),
  });
  if (!draft) return null;

  const isEmpty = draft.text.trim() === "";
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    if (!isEmpty && !save.isPending) save.mutate(draft);
  };
  const shortcut = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") (isEmpty ? close : leave)(draft);
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event);
  };
  return (
    <form
      className="stack"
      data-stop={draft.id === undefined || undefined}
      tabIndex={-1}
      onSubmit={submit}
      onKeyDown={shortcut}
    >
      <label>
        {t.diff.commentLabel(draft)}
        <textarea
          ref={field}
          rows={2}
          readOnly={save.isPending}
          value={draft.text}
          onChange={({ target }) => keepDraft({ ...draft, text: target.value })}
        />
      </label>
      <Failure error={save.error} />
      <SubmitRow
        label={draft.id === undefined ? t.diff.addComment : t.common.save}
        disabled={isEmpty || save.isPending}
        cancel={() => close(draft)}
      />
    </form>
  );
}
