import type { ReactNode } from "react";
import { useChange } from "../records/hooks";
import type { Patch } from "../records/kinds";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import { resolved } from "./states";

const DROPPED = {
  obligation: resolved("abandoned"),
  focus: { state: "abandoned" },
  expectation: { state: "dropped" },
} satisfies Record<string, Patch>;

/** The answer to a card that expired. */
export function Unconfirmed({ id, kind }: { id: string; kind: keyof typeof DROPPED }): ReactNode {
  const change = useChange(id);
  return (
    <>
      <fieldset className="row" disabled={change.isPending}>
        <button className="primary compact" onClick={() => change.mutate({ unconfirmed: false })}>
          {t.obligation.confirm}
        </button>
        <button className="compact" onClick={() => change.mutate({ ...DROPPED[kind], unconfirmed: false })}>
          {t.obligation.drop}
        </button>
      </fieldset>
      <Failure error={change.error} />
    </>
  );
}
