import type { ReactNode } from "react";
import { t } from "../strings";
import type { Costs } from "../wire";
import { amountOf, inWords, KIND_TONES, type Kind } from "./kinds";
import { daysOf, shortDay } from "./months";

const HEIGHT = 100;
/** A day with any use stays visible beside a far larger one. */
const LEAST_HEIGHT = 3;
const DAYS_PER_LABEL = 7;

/** One kind's bars, on a scale of its own. */
export function DayChart({ costs, kind }: { costs: Costs; kind: Kind }): ReactNode {
  const days = daysOf(costs.month);
  const bars = costs.by_day.flatMap((line) => {
    const amount = amountOf(line, kind);
    return amount === null || line.key === null ? [] : [{ day: line.key, amount }];
  });
  if (bars.length === 0) return null;
  const most = Math.max(...bars.map(({ amount }) => amount));
  const say = (amount: number): string => inWords(amount, kind, costs.currency);
  return (
    <figure className={`day-chart ${KIND_TONES[kind]}`}>
      <figcaption className="small">
        <b>{t.costs.kinds[kind]}</b> <span className="muted">{t.costs.most(say(most))}</span>
      </figcaption>
      <svg
        role="img"
        aria-label={t.costs.chart(t.costs.kinds[kind], bars.length, say(most))}
        viewBox={`0 0 ${days.length} ${HEIGHT}`}
        preserveAspectRatio="none"
      >
        {bars.map(({ day, amount }) => {
          const height = Math.max(LEAST_HEIGHT, (amount / (most || 1)) * HEIGHT);
          return (
            <rect key={day} x={days.indexOf(day) + 0.15} y={HEIGHT - height} width={0.7} height={height}>
              <title>{t.common.labelled(shortDay(day), say(amount))}</title>
            </rect>
          );
        })}
      </svg>
      <div className="day-axis muted" aria-hidden>
        {days.map((day, index) => (
          <span key={day}>{index % DAYS_PER_LABEL === 0 && index + 1}</span>
        ))}
      </div>
    </figure>
  );
}
