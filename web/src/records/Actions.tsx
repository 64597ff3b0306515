import type { ReactNode } from "react";
import { onPhone } from "../surface";
import { Failure } from "../ui/Notice";
import type { LedgerRecord } from "../wire";
import { ForgetButton } from "./Forget";
import { useChange } from "./hooks";
import type { Patch } from "./kinds";

type Props = {
  record: LedgerRecord;
  /** Each button's words, with the change that it makes. */
  changes: [string, Patch][];
  close: () => void;
  /** Buttons that open a form. */
  children?: ReactNode;
};

/** What can be done with a row's record. */
export function Actions({ record, changes, close, children }: Props): ReactNode {
  const change = useChange(record.id);
  return (
    <>
      <fieldset className="row" disabled={change.isPending} onKeyDown={({ key }) => key === "Escape" && close()}>
        {children}
        {changes.map(([label, patch]) => (
          <button key={label} className="compact" onClick={() => change.mutate(patch, { onSuccess: close })}>
            {label}
          </button>
        ))}
        {!onPhone && <ForgetButton id={record.id} compact />}
      </fieldset>
      <Failure error={change.error} />
    </>
  );
}
