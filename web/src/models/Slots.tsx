import type { ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { shortTime } from "../format";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import { Prose } from "../ui/Prose";
import { Section } from "../ui/Section";
import type { ModelsView, SlotStatus } from "../wire";
import { OUTCOME_TONES } from "./Run";

const TONES = { active: "green", unset: "gray", fallback_dialog: "blue", unarmed: "orange" };

export function Slots({ current }: { current: ModelsView }): ReactNode {
  const check = useWrite(api.checkModels);
  const busy = check.isPending || current.run?.state === "running";
  return (
    <Section title={t.models.inUse}>
      <ul className="panel divided">
        {current.slots.map((status) => (
          <SlotRow key={status.slot} status={status} />
        ))}
      </ul>
      {current.slots.some(({ title }) => title !== null) && (
        <div className="row">
          <button disabled={busy} onClick={() => check.mutate()}>
            {t.models.checkAgain}
          </button>
          <p className="grow muted small">{t.models.checkMeaning}</p>
        </div>
      )}
      <Failure error={check.error} />
    </Section>
  );
}

function SlotRow({ status }: { status: SlotStatus }): ReactNode {
  const { slot, state, reason, title, family, check } = status;
  const { name, purpose, unset } = t.models.slots[slot];
  return (
    <li className="slot" aria-label={name}>
      <div>
        <h3>{name}</h3>
        <p className="muted small">{purpose}</p>
      </div>
      <div>
        <p className="row">
          {title && <b>{title}</b>}
          <span className={`badge tone-${TONES[state]}`}>{t.models.states[state]}</span>
          {status.slow && <span className="badge tone-gray">{t.models.slow}</span>}
          {status.subscription && <span className="badge tone-gray">{t.costs.kinds.subscription}</span>}
        </p>
        {reason && (
          <p className="muted small">
            {t.models.reasons[reason]} {state === "unset" && unset}
          </p>
        )}
        {title && (
          <p className="muted small">
            {family && `${t.common.labelled(t.models.family, family)} · `}
            {check ? (
              <>
                {t.models.run} {shortTime(check.at)}{" "}
                <span className={`badge ${OUTCOME_TONES[check.outcome]}`}>{t.models.outcomes[check.outcome]}</span>
              </>
            ) : (
              t.models.unchecked
            )}
          </p>
        )}
        {check?.problem && (
          <p className={check.outcome === "passed" ? "small muted" : "small"}>
            <Prose text={check.problem} />
          </p>
        )}
      </div>
    </li>
  );
}
