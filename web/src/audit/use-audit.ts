import { useInfiniteQuery, useQuery, type InfiniteData, type UseInfiniteQueryResult } from "@tanstack/react-query";
import { api } from "../api/client";
import type { ActivityRow } from "../wire";

/** Decisions are written without a `changed` message. */
const POLL_MS = 5000;
/** As many as the daemon gives at a time. */
const PAGE = 100;

/** An empty scope or kind stands for any. `all` takes in the bookkeeping. */
export type Filter = { scope: string; kind: string; all: boolean };

/** Wilco's own two, and each that a program has asked in. */
export function useScopes(): string[] {
  const used = useQuery({ queryKey: ["scopes"], queryFn: api.scopes, refetchInterval: POLL_MS }).data ?? [];
  return [...new Set(["tasks", "ledger", ...used])];
}

/** Newest first. */
export function useAudit({ scope, kind, all }: Filter): UseInfiniteQueryResult<InfiniteData<ActivityRow[]>> {
  return useInfiniteQuery({
    queryKey: ["audit", scope, kind, all],
    queryFn: ({ pageParam: before }) =>
      api.activity({ before, scope: scope || undefined, kind: kind || undefined, all }),
    initialPageParam: Number.MAX_SAFE_INTEGER,
    getNextPageParam: (lines) => lines[PAGE - 1]?.position,
    refetchInterval: POLL_MS,
  });
}
