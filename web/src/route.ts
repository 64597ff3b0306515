import { useSyncExternalStore } from "react";

export type Page = "talk" | "today" | "tasks" | "projects";
export type Route = { page: Page | "missing"; id?: string };

export const links = {
  talk: "#/",
  today: "#/today",
  tasks: "#/tasks",
  projects: "#/projects",
  task: (id: string): string => `#/tasks/${id}`,
};

export function parseRoute(hash: string): Route {
  const path = hash.replace(/^#?\/?|\/$/g, "");
  if (path === "") return { page: "talk" };
  if (path === "today" || path === "tasks" || path === "projects") return { page: path };
  const id = /^tasks\/([\w-]+)$/.exec(path)?.[1];
  return id ? { page: "tasks", id } : { page: "missing" };
}

function subscribe(changed: () => void): () => void {
  window.addEventListener("hashchange", changed);
  return () => window.removeEventListener("hashchange", changed);
}

export function useRoute(): Route {
  return parseRoute(useSyncExternalStore(subscribe, () => location.hash));
}
