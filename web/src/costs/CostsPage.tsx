import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Coins } from "lucide-react";
import { useState, type ReactNode } from "react";
import { queries } from "../api/queries";
import { money } from "../format";
import { links } from "../route";
import { t } from "../strings";
import { named } from "../strings/named";
import { Fold } from "../ui/Fold";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { Section } from "../ui/Section";
import type { CostLine, Costs, Tally } from "../wire";
import { CostTable } from "./CostTable";
import { DayChart } from "./DayChart";
import { amountOf, hasCalls, inWords, KIND_TONES, KINDS } from "./kinds";
import { addMonths, monthName, shortDay } from "./months";
import { Weeks } from "./Weeks";
import "./costs.css";

const TABLES = ["by_slot", "by_model", "by_project", "by_task"] as const;

export function CostsPage(): ReactNode {
  const [monthsBack, setMonthsBack] = useState(0);
  // The daemon's clock says which month this is.
  const latest = useQuery(queries.costs()).data?.month;
  const month = latest && addMonths(latest, -monthsBack);
  const costs = useQuery(queries.costs(monthsBack === 0 ? undefined : month));
  const months = month && (
    <div className="row">
      <button
        className="icon-only"
        data-repeats
        aria-label={t.costs.previous}
        onClick={() => setMonthsBack(monthsBack + 1)}
      >
        <ChevronLeft />
      </button>
      <b className="month-name" aria-live="polite">
        {monthName(month)}
      </b>
      <button
        className="icon-only"
        data-repeats
        aria-label={t.costs.next}
        disabled={monthsBack === 0}
        onClick={() => setMonthsBack(monthsBack - 1)}
      >
        <ChevronRight />
      </button>
    </div>
  );
  return (
    <Page title={t.nav.pages.costs} subtitle={t.costs.subtitle} aside={months}>
      <Loaded query={costs}>{(costs) => <Month costs={costs} isLatest={monthsBack === 0} />}</Loaded>
    </Page>
  );
}

function Month({ costs, isLatest }: { costs: Costs; isLatest: boolean }): ReactNode {
  const { total, currency, budget } = costs;
  const ofBudget =
    budget === null
      ? t.costs.budgetUnknown
      : total.cost === null
        ? t.costs.budgetUntouched(money(budget, currency))
        : t.costs.ofBudget(money(total.cost, currency), money(budget, currency));
  const isUsedUp = isLatest && budget !== null && (total.cost ?? 0) >= budget;
  const usedUp = isUsedUp && (
    <Notice tone="orange" text={t.costs.overBudget}>
      <a href={links.settings}>{t.costs.raiseBudget}</a>
    </Notice>
  );
  const [input, output] = costs.cautious_rate;
  if (!hasCalls(total)) {
    return (
      <Empty icon={Coins} title={t.costs.emptyTitle} hint={t.costs.emptyHint}>
        <p className="muted small">{ofBudget}</p>
        {usedUp}
      </Empty>
    );
  }
  return (
    <>
      <section className="panel padded stack" aria-label={t.costs.month}>
        <Figures tally={total} currency={currency} />
        {total.cost !== null && budget !== null && (
          <progress className="budget" aria-label={t.costs.budget} value={budget > 0 ? total.cost / budget : 1} />
        )}
        <p className="muted small">{ofBudget}</p>
        {usedUp}
        {total.cautious_calls > 0 && (
          <Notice
            text={`${t.costs.cautious(total.cautious_calls, money(input, "USD"), money(output, "USD"))} ${t.costs.cautiousHint}`}
          />
        )}
        {total.unknown_calls > 0 && <Notice text={t.costs.unknownHint} />}
        {total.estimated_calls > 0 && <p className="muted small">{t.costs.estimated(total.estimated_calls)}</p>}
      </section>
      <Section title={t.costs.byDay}>
        <div className="panel padded stack">
          {KINDS.map((kind) => (
            <DayChart key={kind} costs={costs} kind={kind} />
          ))}
        </div>
        <Fold title={t.costs.asTable} count={costs.by_day.length}>
          <CostTable
            title={t.costs.byDay}
            column={t.costs.day}
            lines={costs.by_day}
            currency={currency}
            name={({ key }) => key && shortDay(key)}
          />
        </Fold>
      </Section>
      <Weeks costs={costs} />
      {TABLES.map((table) => {
        const { title, column } = t.costs.tables[table];
        return (
          <Section key={table} title={title}>
            <div className="panel">
              <CostTable
                title={title}
                column={column}
                lines={costs[table]}
                currency={currency}
                name={(line) => nameOf(table, line)}
              />
            </div>
          </Section>
        );
      })}
      {hasCalls(costs.discarded) && (
        <Section title={t.costs.discarded} hint={t.costs.discardedHint}>
          <div className="panel padded">
            <Figures tally={costs.discarded} currency={currency} />
          </div>
        </Section>
      )}
    </>
  );
}

function nameOf(table: (typeof TABLES)[number], { key, title }: CostLine): ReactNode {
  if (key === null) return <span className="muted">{t.costs.tables[table].none}</span>;
  if (table === "by_task" && title !== null) return <a href={links.task(key)}>{title}</a>;
  if (table !== "by_slot") return title ?? key;
  return named(Object.fromEntries(Object.entries(t.models.slots).map(([slot, { name }]) => [slot, name])), key);
}

function Figures({ tally, currency }: { tally: Tally; currency: string }): ReactNode {
  return (
    <dl className="figures">
      {KINDS.map((kind) => {
        const amount = amountOf(tally, kind);
        return (
          <div key={kind} className={KIND_TONES[kind]}>
            <dt>{t.costs.kinds[kind]}</dt>
            <dd className={amount === null ? "muted" : undefined}>
              {amount === null ? t.costs.none : inWords(amount, kind, currency)}
              {kind === "priced" && amount !== null && (
                <span className="muted small"> {t.costs.calls(tally.priced_calls)}</span>
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
