import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api } from "../api/client";
import { queries, refresh, useWrite } from "../api/queries";
import type { ModelChoice } from "../wire";

export type Choosing = {
  /** What is set now. */
  current: ModelChoice | undefined;
  choose: (choice: ModelChoice) => void;
  /** When the check that is under way began. */
  since: number | null;
  /** The agent in use answered in the latest check. */
  agentAnswered: boolean;
  /** Why the choice that was made here is not in use. */
  problems: string[];
};

/** A choice of agent or model, which the daemon tries with a real call before it applies. */
export function useChoosing(): Choosing {
  const view = useQuery(queries.models()).data;
  const write = useWrite(api.chooseModels);
  const run = view?.run;
  const applied = run?.state === "applied";
  useEffect(() => {
    if (applied) void refresh();
  }, [applied]);
  const failed = write.isSuccess && run?.state === "failed";
  const causes = failed
    ? [run.problem, ...run.slots.map(({ check }) => (check?.outcome === "passed" ? null : check?.problem))]
    : [write.error?.message];
  return {
    current: view?.choice,
    choose: write.mutate,
    since: run?.state === "running" ? Date.parse(run.began_at) : write.isPending ? write.submittedAt : null,
    agentAnswered: applied && run.slots.some(({ slot, check }) => slot === "dev" && check?.outcome === "passed"),
    problems: [...new Set(causes.filter((cause) => typeof cause === "string"))],
  };
}
