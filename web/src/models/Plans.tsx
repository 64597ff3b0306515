import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { t } from "../strings";
import { Notice } from "../ui/Notice";
import { Section } from "../ui/Section";
import type { Binding, Inventory, ModelsView, SetupPlan } from "../wire";
import { Apply } from "./Apply";
import { MODEL_SLOTS, sourceOf } from "./supply";

type Props = { inventory: Inventory; current: ModelsView };

export function Plans({ inventory, current }: Props): ReactNode {
  return (
    <Section title={t.models.plans} hint={t.models.plansHint}>
      {inventory.plans.length === 0 ? (
        <Notice text={t.models.noPlans} />
      ) : (
        <div className="plans">
          {inventory.plans.map((plan) => (
            <Plan key={`${plan.kind} ${plan.uses.join()}`} plan={plan} inventory={inventory} current={current} />
          ))}
        </div>
      )}
    </Section>
  );
}

function Plan({ plan: { kind, uses, choice }, inventory, current }: Props & { plan: SetupPlan }): ReactNode {
  const agents = useQuery(queries.agents).data;
  const name = t.models.planNames[kind](uses);
  const titleOf = (binding: Binding | null): string | undefined =>
    binding ? (binding.model ?? sourceOf(binding, inventory)?.title) : undefined;
  const agent = agents?.find(({ name }) => name === choice.dev?.agent)?.title ?? choice.dev?.agent;
  const lineup = [...MODEL_SLOTS.map((slot) => [slot, titleOf(choice.models[slot])] as const), ["dev", agent] as const];
  return (
    <article className="plan panel padded" aria-label={name}>
      <h3>{name}</h3>
      <dl className="lineup small">
        {lineup.map(([slot, title]) => (
          <div key={slot}>
            <dt className="muted">{t.models.slots[slot].name}</dt>
            <dd className={title ? undefined : "muted"}>{title ?? t.models.slots[slot].none}</dd>
          </div>
        ))}
      </dl>
      <Apply choice={choice} sources={inventory} current={current} label={t.models.usePlan} />
    </article>
  );
}
