import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { queries } from "../api/queries";
import { GOES_ON } from "../ledger/states";
import { Unconfirmed } from "../ledger/Unconfirmed";
import { useChange } from "../records/hooks";
import type { RecordOf } from "../records/kinds";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import type { FocusState } from "../wire";
import { toneOf } from "./StateBadge";

type Move = Exclude<FocusState, "captured">;

const MOVES: Record<FocusState, Move[]> = {
  captured: ["active", "dormant", "closed", "abandoned"],
  active: ["dormant", "closed", "abandoned"],
  dormant: ["active", "closed", "abandoned"],
  closed: ["active", "archived"],
  abandoned: ["active", "archived"],
  archived: ["active"],
};

/** A Focus item's state, and the states that it can go to. */
export function LifeCycle({ focus: { id, state, unconfirmed } }: { focus: RecordOf<"focus"> }): ReactNode {
  const change = useChange(id);
  const [asking, setAsking] = useState(false);
  const open = useQuery(queries.shelf("obligations")).data?.filter(({ focus }) => focus === id).length ?? 0;
  const { name, meaning } = t.focus.states[state];
  const awaitsWord = unconfirmed && GOES_ON.includes(state);
  const move = (next: Move): void => {
    const mustAsk = next === "abandoned" && open > 0 && !asking;
    setAsking(mustAsk);
    if (mustAsk) change.reset();
    else change.mutate({ state: next });
  };
  return (
    <section className={`task-state panel stack ${awaitsWord ? "tone-orange" : toneOf(state)}`}>
      <div aria-live="polite">
        <h2>{name}</h2>
        <p className="muted">{awaitsWord ? t.obligation.unconfirmed : meaning}</p>
      </div>
      <Failure error={change.error} />
      {awaitsWord ? (
        <Unconfirmed id={id} kind="focus" />
      ) : asking ? (
        <div className="row">
          <p className="grow">{t.focus.abandonQuestion(open)}</p>
          <button className="danger" onClick={() => move("abandoned")}>
            {t.focus.abandonConfirm}
          </button>
          <button autoFocus onClick={() => setAsking(false)}>
            {t.common.cancel}
          </button>
        </div>
      ) : (
        <fieldset className="row" disabled={change.isPending}>
          {MOVES[state].map((next) => (
            <button key={next} onClick={() => move(next)}>
              {t.focus.moves[next]}
            </button>
          ))}
        </fieldset>
      )}
    </section>
  );
}
