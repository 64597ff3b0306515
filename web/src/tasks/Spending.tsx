import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { money } from "../format";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import { useSecondsSince } from "../ui/use-seconds-since";
import type { Task } from "../wire";

const timeOf = (seconds: number, limit: number): string =>
  t.spending.of(seconds < 60 ? t.units.seconds(seconds) : t.units.minutes(seconds / 60), t.units.minutes(limit));

/** The daemon counts working time when the agent says something. In between, the page counts on. */
function Ticking({ before, since, limit }: { before: number; since: string; limit: number }): ReactNode {
  return timeOf(before + useSecondsSince(Date.parse(since)), limit);
}

export function Spending({ task }: { task: Task }): ReactNode {
  const running = task.state === "running";
  const live = useQuery({ ...queries.runningTask(task.id), enabled: running }).data;
  const { active_seconds, working_since, turns, cost } = (running && live ? live : task).spent;
  const { limits } = task.pack;
  const { of } = t.spending;
  const cap = money(limits.cost, limits.currency);
  const exceeded =
    active_seconds > limits.active_minutes * 60 || turns > limits.turns || (cost !== null && cost > limits.cost);
  return (
    <>
      <dl className="facts spending">
        <Fact label={t.spending.time} half>
          {!working_since ? (
            timeOf(active_seconds, limits.active_minutes)
          ) : (
            <Ticking before={active_seconds} since={working_since} limit={limits.active_minutes} />
          )}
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
