import {
  useInfiniteQuery,
  useQueries,
  useQuery,
  type InfiniteData,
  type UseInfiniteQueryResult,
} from "@tanstack/react-query";
import { api } from "../api/client";
import { queries } from "../api/queries";
import { titleOf, type Shelf } from "../records/kinds";
import { links } from "../route";
import type { AuditEntry, LedgerRecord } from "../wire";

/** Decisions are written without a `changed` message. */
const POLL_MS = 5000;
/** As many as the daemon gives at a time. */
const PAGE = 100;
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

/** Wilco's own two, and each that a program has asked in. */
export function useScopes(): string[] {
  const used = useQuery({ queryKey: ["scopes"], queryFn: api.scopes, refetchInterval: POLL_MS }).data ?? [];
  return [...new Set(["tasks", "ledger", ...used])];
}

/** Newest first. An empty kind stands for any. */
export function useAudit(scope: string, kind: string): UseInfiniteQueryResult<InfiniteData<AuditEntry[]>> {
  return useInfiniteQuery({
    queryKey: ["audit", scope, kind],
    queryFn: ({ pageParam }) => api.audit(scope, { before: pageParam, kind: kind || undefined }),
    initialPageParam: Number.MAX_SAFE_INTEGER,
    getNextPageParam: (entries) => {
      const oldest = entries[PAGE - 1]?.sequence;
      return oldest === 1 ? undefined : oldest;
    },
    refetchInterval: POLL_MS,
  });
}

function linkTo({ kind, id }: LedgerRecord): string | undefined {
  if (kind === "focus") return links.focusItem(id);
  return kind === "artifact" ? links.artifact(id) : undefined;
}

/** The chain holds ids and digests but no words, so names come from what exists now. */
export function useSubjects(scope: string): Map<unknown, Subject> {
  const tasks = useQuery(queries.tasks).data ?? [];
  const projects = useQuery(queries.projects).data ?? [];
  const devices = useQuery(queries.devices).data?.devices ?? [];
  const shelves = useQueries({ queries: (scope === "ledger" ? SHELVES : []).map((shelf) => queries.shelf(shelf)) });
  const records = shelves.flatMap(({ data }): LedgerRecord[] => data ?? []);
  return new Map([
    ...tasks.map(({ id, pack }): [string, Subject] => [id, { name: pack.goal, link: links.task(id) }]),
    ...projects.map(({ id, name }): [string, Subject] => [id, { name, link: links.projects }]),
    ...devices.map(({ id, name }): [string, Subject] => [id, { name, link: links.devices }]),
    ...records.map((record): [string, Subject] => [record.id, { name: titleOf(record), link: linkTo(record) }]),
  ]);
}
