import type { KeyboardEvent, ReactNode, SyntheticEvent } from "react";
import { useWrite } from "../api/queries";
import { Failure } from "./Notice";
import { SubmitRow } from "./SubmitRow";
import { useDraft } from "./use-draft";

type Props = {
  /** Under which the text is kept until it is saved or cancelled. */
  draft: string;
  initial?: string;
  label: string;
  submitLabel: string;
  save: (text: string) => Promise<unknown>;
  close: () => void;
};

/** A few words for the agent. Ctrl+Enter saves them; Esc closes the form and keeps them. */
export function NoteForm({ draft, initial, label, submitLabel, save, close }: Props): ReactNode {
  const [text, setText] = useDraft(draft, initial);
  const write = useWrite(save);
  const disabled = write.isPending || text.trim() === "";
  const finish = (): void => {
    setText(null);
    close();
  };
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    if (!disabled) write.mutate(text.trim(), { onSuccess: finish });
  };
  const shortcut = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event);
  };
  return (
    <form className="stack" onSubmit={submit} onKeyDown={shortcut}>
      <label>
        {label}
        <textarea
          autoFocus
          rows={2}
          readOnly={write.isPending}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </label>
      <Failure error={write.error} />
      <SubmitRow label={submitLabel} disabled={disabled} cancel={finish} />
    </form>
  );
}
