import type { ReactNode } from "react";
import { t } from "../strings";

/** A form's last row: its submit button, and the way out. */
export function SubmitRow(props: { label: string; disabled: boolean; cancel: () => void }): ReactNode {
  return (
    <div className="row">
      <button className="primary" disabled={props.disabled}>
        {props.label}
      </button>
      <button type="button" onClick={props.cancel}>
        {t.common.cancel}
      </button>
    </div>
  );
}
