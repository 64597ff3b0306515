import { useSyncExternalStore } from "react";

export type Page = "talk" | "today" | "tasks" | "projects";
export type Route = { page: Page | "missing"; id?: string; atDiff?: boolean };

export const links = {
  talk: "#/",
  today: "#/today",
  tasks: "#/tasks",
  projects: "#/projects",
  task: (id: string): string => `#/tasks/${id}`,
  diff: (id: string): string => `#/tasks/${id}/diff`,
};

export function parseRoute(hash: string): Route {
  const path = hash.replace(/^#?\/?|\/$/g, "");
  if (path === "") return { page: "talk" };
  if (path === "today" || path === "tasks" || path === "projects") return { page: path };
  const [, id, diff] = /^tasks\/([\w-]+)(\/diff)?$/.exec(path) ?? [];
  return id ? { page: "tasks", id, atDiff: diff !== undefined } : { page: "missing" };
}

function subscribe(changed: () => void): () => void {
  window.addEventListener("hashchange", changed);
  return () => window.removeEventListener("hashchange", changed);
}

export function useRoute(): Route {
  return parseRoute(useSyncExternalStore(subscribe, () => location.hash));
}
