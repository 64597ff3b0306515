import type { KeyboardEvent, ReactNode, SyntheticEvent } from "react";
import { useWrite } from "../api/queries";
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
  children,
}: Props): ReactNode {
  const finish = (): void => {
    discard?.();
    close();
  };
  // Closed before the refresh, which may take the form off the page.
  const write = useWrite(() => save().then(finish));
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
