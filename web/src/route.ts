import { useSyncExternalStore } from "react";

const LISTED = ["today", "tasks", "calls", "projects", "passkeys"] as const;

export type Page = "talk" | (typeof LISTED)[number];
export type Route = { page: Page | "missing"; id?: string; part?: "diff" | "briefing" };

export const links = {
  talk: "#/",
  today: "#/today",
  tasks: "#/tasks",
  calls: "#/calls",
  projects: "#/projects",
  passkeys: "#/passkeys",
  task: (id: string): string => `#/tasks/${id}`,
  diff: (id: string): string => `#/tasks/${id}/diff`,
  briefing: (id: string): string => `#/tasks/${id}/briefing`,
};

export function parseRoute(hash: string): Route {
  const path = hash.replace(/^#?\/?|\/$/g, "");
  if (path === "") return { page: "talk" };
  const page = LISTED.find((name) => name === path);
  if (page) return { page };
  const [, id, part] = /^tasks\/([\w-]+)(?:\/(diff|briefing))?$/.exec(path) ?? [];
  return id ? { page: "tasks", id, part: part as Route["part"] } : { page: "missing" };
}

function subscribe(changed: () => void): () => void {
  window.addEventListener("hashchange", changed);
  return () => window.removeEventListener("hashchange", changed);
}

export function useRoute(): Route {
  return parseRoute(useSyncExternalStore(subscribe, () => location.hash));
}
