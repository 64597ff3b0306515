import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { money } from "../format";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import type { Task } from "../wire";

export function Spending({ task }: { task: Task }): ReactNode {
  const running = task.state === "running";
  const live = useQuery({ ...queries.runningTask(task.id), enabled: running }).data;
  const { active_seconds, turns, cost } = (running && live ? live : task).spent;
  const { limits } = task.pack;
  const { of } = t.spending;
  const time = active_seconds < 60 ? t.units.seconds(active_seconds) : t.units.minutes(active_seconds / 60);
  const cap = money(limits.cost, limits.currency);
  const exceeded =
    active_seconds > limits.active_minutes * 60 || turns > limits.turns || (cost !== null && cost > limits.cost);
  return (
    <>
      <dl className="facts spending">
        <Fact label={t.spending.time} half>
          {of(time, t.units.minutes(limits.active_minutes))}
        </Fact>
        <Fact label={t.spending.turns} half>
          {of(`${turns}`, `${limits.turns}`)}
        </Fact>
        <Fact label={t.spending.cost} half>
          {cost === null ? t.spending.unknown(cap) : of(money(cost, limits.currency), cap)}
        </Fact>
      </dl>
      {exceeded && <p className="muted small">{t.spending.renewed}</p>}
    </>
  );
}
