import type { KeyboardEvent, ReactNode, SyntheticEvent } from "react";
import { useWrite } from "../api/queries";
import { fieldOf } from "../api/routes";
import { t } from "../strings";
import { Failure } from "./Notice";
import { SubmitRow } from "./SubmitRow";

type Props = {
  submitLabel?: string;
  incomplete?: boolean;
  save: () => Promise<unknown>;
  /** Once it is saved or cancelled. */
  close: () => void;
  /** Drops the draft, just before `close`. */
  discard?: () => void;
  /** For Esc, if that should keep what was typed. */
  leave?: () => void;
  /** A field that shows its own refusals, which then do not stand under the form. */
  field?: { name: string; refuse: (message: string) => void };
  children: ReactNode;
};

/** Fields that are saved together, also by Ctrl+Enter. A refusal leaves them as they were typed. */
export function Form({
  submitLabel = t.common.save,
  incomplete = false,
  save,
  close,
  discard,
  leave,
  field,
  children,
}: Props): ReactNode {
  const finish = (): void => {
    discard?.();
    close();
  };
  const refused = (error: Error): void => {
    if (!field || fieldOf(error) !== field.name) throw error;
    field.refuse(error.message);
  };
  // Closed before the refresh, which may take the form off the page.
  const write = useWrite(() => save().then(finish, refused));
  const disabled = write.isPending || incomplete;
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    if (!disabled) write.mutate();
  };
  const shortcut = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") (leave ?? finish)();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event);
  };
  return (
    <form className="stack" onSubmit={submit} onKeyDown={shortcut}>
      {children}
      <Failure error={write.error} />
      <SubmitRow label={submitLabel} disabled={disabled} cancel={finish} />
    </form>
  );
}
