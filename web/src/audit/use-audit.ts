import {
  useInfiniteQuery,
  useQueries,
  useQuery,
  type InfiniteData,
  type UseInfiniteQueryResult,
} from "@tanstack/react-query";
import { api } from "../api/client";
import { queries, queryClient } from "../api/queries";
import { titleOf } from "../records/kinds";
import { links } from "../route";
import type { LedgerRecord, Shelf } from "../wire";
import { lastSequence, readBack, type Read, type Scope, type Stretch } from "./chain";

/** The gate's rulings are written without a `changed` message. */
const POLL_MS = 5000;
const SHELVES: Shelf[] = [
  "obligations",
  "settled",
  "focuses",
  "expectations",
  "candidates",
  "trusted",
  "hot_words",
  "invalid",
  "artifacts",
];

export type Subject = { name: string; link?: string };

export function useAudit(scope: Scope, kind: string): UseInfiniteQueryResult<InfiniteData<Stretch>> {
  const queryKey = ["audit", scope, kind];
  const read: Read = (from) => api.audit(scope, from);
  const knownEnd = (): number | undefined =>
    queryClient.getQueryData<InfiniteData<Stretch>>(queryKey)?.pages[0]?.newest;
  return useInfiniteQuery({
    queryKey,
    queryFn: async ({ pageParam }) => readBack(read, pageParam ?? (await lastSequence(read, knownEnd())), kind),
    initialPageParam: null as number | null,
    getNextPageParam: ({ oldest }) => (oldest > 1 ? oldest - 1 : undefined),
    refetchInterval: POLL_MS,
  });
}

function linkTo({ kind, id }: LedgerRecord): string | undefined {
  if (kind === "focus") return links.focusItem(id);
  return kind === "artifact" ? links.artifact(id) : undefined;
}

/** The chain holds ids and digests but no words, so names come from what exists now. */
export function useSubjects(scope: Scope): Map<unknown, Subject> {
  const tasks = useQuery(queries.tasks).data ?? [];
  const projects = useQuery(queries.projects).data ?? [];
  const shelves = useQueries({ queries: (scope === "ledger" ? SHELVES : []).map((shelf) => queries.shelf(shelf, {})) });
  const records = shelves.flatMap(({ data }): LedgerRecord[] => data ?? []);
  return new Map([
    ...tasks.map(({ id, pack }): [string, Subject] => [id, { name: pack.goal, link: links.task(id) }]),
    ...projects.map(({ id, name }): [string, Subject] => [id, { name, link: links.projects }]),
    ...records.map((record): [string, Subject] => [record.id, { name: titleOf(record), link: linkTo(record) }]),
  ]);
}
