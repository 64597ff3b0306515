import type { ReactNode } from "react";
import { t } from "../strings";
import { Notice } from "./Notice";

type Props = { question: string; label: string; disabled: boolean; confirm: () => void; cancel: () => void };

/** Asks before something that is hard to take back. The keyboard starts on the way out. */
export function Confirm({ question, label, disabled, confirm, cancel }: Props): ReactNode {
  return (
    <div role="alert">
      <Notice tone="orange" text={question}>
        <button type="button" className="danger" disabled={disabled} onClick={confirm}>
          {label}
        </button>
        <button type="button" autoFocus disabled={disabled} onClick={cancel}>
          {t.common.cancel}
        </button>
      </Notice>
    </div>
  );
}
