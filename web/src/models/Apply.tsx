import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Failure, Notice } from "../ui/Notice";
import type { ModelChoice, ModelsView } from "../wire";
import { acknowledgementsFor, billsOf, isCli, type Acknowledgement, type Sources } from "./supply";

type Props = { choice: ModelChoice; sources: Sources; current: ModelsView; label: string; incomplete?: boolean };

/** What a choice costs and gives up, and the button that checks and applies it. */
export function Apply({ choice, sources, current, label, incomplete }: Props): ReactNode {
  const { models } = choice;
  const asked = acknowledgementsFor(models, sources, current);
  // A tick is for the evaluator that was on screen when it was given.
  const evaluator = JSON.stringify(models.evaluator);
  const [ticks, setTicks] = useState<Partial<Record<Acknowledgement, string>>>({});
  const given = (name: Acknowledgement): boolean => asked.includes(name) && ticks[name] === evaluator;
  const apply = useWrite(() =>
    api.chooseModels({
      ...choice,
      models: {
        ...models,
        evaluator_same_family_ack: given("evaluator_same_family_ack"),
        evaluator_isolation_ack: given("evaluator_isolation_ack"),
      },
    }),
  );
  return (
    <>
      <ul className="bullets small">
        {billsOf(choice, sources).map(({ title, billing }, index) => (
          <li key={index}>{t.models.billing[billing](title)}</li>
        ))}
        {isCli(models.dialog) && <li>{t.models.slowDialog}</li>}
      </ul>
      {asked.length > 0 && (
        <fieldset className="acknowledgements stack" aria-label={t.models.acknowledge}>
          {asked.map((name) => (
            <label key={name} className="choice">
              <input
                type="checkbox"
                checked={given(name)}
                onChange={({ target }) => setTicks({ ...ticks, [name]: target.checked ? evaluator : undefined })}
              />
              <span>
                <b>{t.models.acknowledgements[name].name}</b> {t.models.acknowledgements[name].cost}
              </span>
            </label>
          ))}
          {!asked.every(given) && (
            <Notice tone="orange" text={asked.length > 1 ? t.models.withoutBoth : t.models.withoutIt} />
          )}
        </fieldset>
      )}
      <Failure error={apply.error} />
      <div className="row">
        <button
          className="primary"
          disabled={incomplete || apply.isPending || current.run?.state === "running"}
          onClick={() => apply.mutate()}
        >
          {label}
        </button>
      </div>
    </>
  );
}
