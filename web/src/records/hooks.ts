import { keepPreviousData, useQuery, type UseMutationResult, type UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import type { Patch, Shelved, RecordQuery, Shelf } from "./kinds";

const PAGE = 100;

export type Change = UseMutationResult<unknown, Error, Patch>;
/** Each takes an id. A card's entry may hold a name instead, which comes back as it is. */
export type Names = { project: (id: string) => string; focus: (id: string) => string };

export function useChange(id: string): Change {
  return useWrite((patch: Patch) => api.changeRecord(id, patch));
}

export function useNames(): Names {
  const projects = useQuery(queries.projects).data;
  const focuses = useQuery(queries.shelf("focuses")).data;
  return {
    project: (id) => projects?.find((project) => project.id === id)?.name ?? id,
    focus: (id) => focuses?.find((focus) => focus.id === id)?.title ?? id,
  };
}

/** The options of a choice of project. None has the empty value. */
export function useProjectOptions(none: string): Record<string, string> {
  const projects = useQuery(queries.projects).data ?? [];
  return { "": none, ...Object.fromEntries(projects.map(({ id, name }) => [id, name])) };
}

/** The newest of a shelf that only grows. `more` is null once all of it is there. */
export function useNewest<S extends Shelf>(
  shelf: S,
  filter: Pick<RecordQuery, "project" | "containing">,
): { query: UseQueryResult<Shelved[S][]>; more: (() => void) | null } {
  const [limit, setLimit] = useState(PAGE);
  const query = useQuery({ ...queries.shelf(shelf, { ...filter, limit }), placeholderData: keepPreviousData });
  return { query, more: query.data?.length === limit ? () => setLimit(limit + PAGE) : null };
}
