import type { ReactNode } from "react";
import { t } from "../strings";
import { Fold } from "../ui/Fold";
import { Section } from "../ui/Section";
import type { Costs } from "../wire";
import { CostTable } from "./CostTable";
import { shortDay } from "./months";

export function Weeks({ costs: { weeks, currency } }: { costs: Costs }): ReactNode {
  return (
    <Section title={t.costs.weeks} hint={t.costs.weeksHint}>
      {weeks.map(({ monday, sunday, total, by_model }) => {
        const title = `${shortDay(monday)} – ${shortDay(sunday)}`;
        const calls = total.priced_calls + total.subscription_calls + total.unknown_calls;
        return (
          <Fold key={monday} title={title} count={t.costs.weekCalls(calls, total.subscription_calls)}>
            <CostTable
              title={title}
              column={t.costs.tables.by_model.column}
              lines={by_model}
              currency={currency}
              name={({ key }) => key}
            />
          </Fold>
        );
      })}
    </Section>
  );
}
