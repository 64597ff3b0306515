import { QueryClient, queryOptions, useMutation, type Query, type UseMutationResult } from "@tanstack/react-query";
import { untilNextMinute } from "../clock";
import { onPhone } from "../surface";
import type { RecordQuery, Shelf } from "../records/kinds";
import type { FileDiff, Task, Topic } from "../wire";
import { api } from "./client";
import { Refusal } from "./routes";

/** A phone's network comes and goes. A refusal is never asked for again. */
const retry = (failures: number, error: Error): boolean => onPhone && failures < 2 && !(error instanceof Refusal);

// The daemon is local, so it answers even when the browser believes that it is offline.
export const queryClient = new QueryClient({
  defaultOptions: { queries: { networkMode: "always", retry }, mutations: { networkMode: "always" } },
});

/** A running task's rulings and spending are written without a `changed` message. */
const RUNNING_POLL_MS = 2000;
/** Nor is there one when a running task comes to touch the files of another. */
const OVERLAP_POLL_MS = 10_000;
/** Quiet hours begin and end by the clock. */
const OUTBOX_POLL_MS = 30_000;
/** A self-check's progress and a call's cost are written without a `changed` message too. */
const CHECK_POLL_MS = 500;
const DOWNLOAD_POLL_MS = 1000;
const COSTS_POLL_MS = 5000;
/** A request to pair expires by the clock. */
const DEVICES_POLL_MS = 5000;
/** Nothing announces the daemon's midnight, which need not be a phone's. This asks just after each minute begins. */
const eachMinute = (): number => untilNextMinute(Date.now() - 1000);

export const queries = {
  status: queryOptions({
    queryKey: ["status"],
    queryFn: api.status,
    refetchInterval: ({ state }) => (["loading", "downloading"].includes(state.data?.voice.state ?? "") ? 1000 : false),
  }),
  today: queryOptions({ queryKey: ["today"], queryFn: api.today, refetchInterval: eachMinute }),
  // Not kept, since the same words mean another day tomorrow.
  date: (words: string) =>
    queryOptions({
      queryKey: ["date", words],
      queryFn: () => api.date({ q: words }),
      gcTime: 0,
      refetchInterval: eachMinute,
    }),
  shelf: <S extends Shelf>(shelf: S, filter: Omit<RecordQuery, "shelf"> = {}) =>
    queryOptions({ queryKey: ["records", shelf, filter], queryFn: () => api.records({ shelf, ...filter }) }),
  record: (id: string) => queryOptions({ queryKey: ["record", id], queryFn: () => api.record(id) }),
  history: (id: string) => queryOptions({ queryKey: ["history", id], queryFn: () => api.history(id) }),
  forgetPlan: (id: string) => queryOptions({ queryKey: ["forget", id], queryFn: () => api.forgetPlan(id), gcTime: 0 }),
  search: (words: string) => queryOptions({ queryKey: ["search", words], queryFn: () => api.search({ q: words }) }),
  knowledge: (id: string) => queryOptions({ queryKey: ["knowledge", id], queryFn: () => api.knowledge(id) }),
  projects: queryOptions({ queryKey: ["projects"], queryFn: api.projects }),
  folder: (path: string) => queryOptions({ queryKey: ["folder", path], queryFn: () => api.browse({ path }) }),
  repositories: queryOptions({ queryKey: ["repositories"], queryFn: api.repositories }),
  agents: queryOptions({ queryKey: ["agents"], queryFn: api.agents }),
  tasks: queryOptions({
    queryKey: ["tasks"],
    queryFn: api.tasks,
    refetchInterval: ({ state }) => (state.data?.some((task) => task.state === "running") ? OVERLAP_POLL_MS : false),
  }),
  terminals: queryOptions({ queryKey: ["terminals"], queryFn: api.terminals }),
  // Not kept, since the agents' files change with no notice.
  connections: queryOptions({ queryKey: ["connections"], queryFn: api.connections, gcTime: 0 }),
  runningTask: (id: string) =>
    queryOptions({ queryKey: ["task", id], queryFn: () => api.task(id), refetchInterval: RUNNING_POLL_MS }),
  log: (id: string, running: boolean, limit?: number) =>
    queryOptions({
      queryKey: ["log", id, limit],
      queryFn: () => api.log(id, { limit }),
      refetchInterval: running && RUNNING_POLL_MS,
    }),
  progress: ({ id, state }: Task) =>
    queryOptions({
      queryKey: ["progress", id],
      queryFn: () => api.progress(id),
      refetchInterval: state === "running" && RUNNING_POLL_MS,
    }),
  // Not kept, since the files change with no notice.
  takeOver: (id: string) =>
    queryOptions({ queryKey: ["takeOver", id], queryFn: () => api.beforeTakingOver(id), gcTime: 0 }),
  review: (id: string) => queryOptions({ queryKey: ["review", id], queryFn: () => api.review(id, { lean: true }) }),
  // These two are of one commit, so they never go stale.
  reviewSince: ({ id, commit }: Task, since: number | undefined) =>
    queryOptions({
      queryKey: ["diff", id, commit, since],
      queryFn: async () => {
        const { files, problem } = await api.review(id, { lean: true, since });
        if (problem !== null) throw new Error(problem);
        return { files };
      },
      staleTime: "static",
    }),
  changedFile: (
    of: { task: string; commit: string | null; since?: number },
    { path, old_path }: FileDiff,
    whole: boolean,
  ) =>
    queryOptions({
      queryKey: ["diff", of.task, of.commit, of.since, path, whole],
      queryFn: () => api.changedFile(of.task, { path, old_path: old_path ?? path, since: of.since, whole }),
      staleTime: "static",
    }),
  briefing: (id: string) => queryOptions({ queryKey: ["briefing", id], queryFn: () => api.briefing(id) }),
  // Not kept once off the screen: an earlier round's tree must never be offered for signing.
  mergePlan: (id: string) => queryOptions({ queryKey: ["merge", id], queryFn: () => api.mergePlan(id), gcTime: 0 }),
  packVersions: (card: string) => queryOptions({ queryKey: ["versions", card], queryFn: () => api.packVersions(card) }),
  packPreview: (card: string) => queryOptions({ queryKey: ["preview", card], queryFn: () => api.packPreview(card) }),
  models: (project?: string) =>
    queryOptions({
      queryKey: ["models", project],
      queryFn: () => api.models({ project }),
      refetchInterval: ({ state }) => state.data?.run?.state === "running" && CHECK_POLL_MS,
    }),
  costs: (month?: string) =>
    queryOptions({ queryKey: ["costs", month], queryFn: () => api.costs({ month }), refetchInterval: COSTS_POLL_MS }),
  devices: queryOptions({ queryKey: ["devices"], queryFn: api.devices, refetchInterval: DEVICES_POLL_MS }),
  settings: queryOptions({ queryKey: ["settings"], queryFn: api.settings }),
  speech: queryOptions({
    queryKey: ["speech"],
    queryFn: api.speech,
    refetchInterval: ({ state }) => (state.data?.download && !state.data.download.problem ? DOWNLOAD_POLL_MS : false),
  }),
  passkeys: queryOptions({ queryKey: ["passkeys"], queryFn: api.passkeys }),
  outbox: queryOptions({ queryKey: ["outbox"], queryFn: api.outbox, refetchInterval: OUTBOX_POLL_MS }),
};

/** What each query's answer depends on, by the first part of its key. One that is not listed follows every topic. */
const TOPICS: Partial<Record<string, Topic[]>> = {
  status: ["settings", "models"],
  today: ["records", "cards", "tasks", "terminals", "callbacks", "projects"],
  terminals: ["terminals"],
  connections: [],
  date: [],
  records: ["records", "projects"],
  record: ["records", "projects"],
  history: ["records"],
  search: ["records", "projects"],
  undo: ["records"],
  knowledge: ["projects"],
  projects: ["projects"],
  folder: ["projects"],
  repositories: [],
  agents: ["settings"],
  tasks: ["tasks", "projects"],
  task: ["tasks", "projects"],
  log: ["tasks", "cards"],
  progress: ["tasks"],
  takeOver: ["tasks", "settings"],
  review: ["tasks"],
  briefing: ["tasks", "cards", "callbacks", "settings"],
  merge: ["tasks", "projects", "passkeys", "settings"],
  versions: ["cards", "tasks"],
  preview: ["cards"],
  models: ["models", "settings", "projects"],
  costs: ["tasks", "settings"],
  devices: ["devices", "settings"],
  settings: ["settings"],
  speech: ["settings"],
  passkeys: ["passkeys"],
  outbox: ["callbacks", "cards", "tasks", "settings"],
};

/** Fetches again what is on screen and depends on one of these topics, or all of it if none are given. A commit's diff stays. */
export async function refresh(topics?: Topic[]): Promise<void> {
  const predicate = ({ queryKey: [name] }: Query): boolean =>
    name !== "diff" && (!topics || (TOPICS[String(name)]?.some((topic) => topics.includes(topic)) ?? true));
  // A first fetch that is still under way would otherwise be kept, with its older answer.
  await queryClient.cancelQueries({ predicate });
  await queryClient.invalidateQueries({ predicate });
}

/** Fetches again what is known of every project but these, which are still being read. */
export function refreshKnowledge(unfinished: string[]): Promise<void> {
  return queryClient.invalidateQueries({
    predicate: ({ queryKey: [name, project] }) => name === "knowledge" && !unfinished.some((id) => id === project),
  });
}

/** A write to the daemon, pending until the screen shows its result. */
export function useWrite<Input = void, Output = unknown>(
  write: (input: Input) => Promise<Output>,
): UseMutationResult<Output, Error, Input> {
  return useMutation({ mutationFn: write, onSettled: () => refresh() });
}
