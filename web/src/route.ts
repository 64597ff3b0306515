import { useSyncExternalStore } from "react";

const LISTED = [
  "today",
  "focus",
  "memory",
  "artifacts",
  "tasks",
  "audit",
  "calls",
  "projects",
  "passkeys",
  "models",
  "setup",
  "costs",
  "devices",
  "settings",
] as const;

export type Page = "talk" | (typeof LISTED)[number];
export type Route = { page: Page | "missing"; id?: string; part?: "diff" | "briefing" };

export const links = {
  talk: "#/",
  today: "#/today",
  focus: "#/focus",
  memory: "#/memory",
  artifacts: "#/artifacts",
  tasks: "#/tasks",
  audit: "#/audit",
  calls: "#/calls",
  projects: "#/projects",
  passkeys: "#/passkeys",
  models: "#/models",
  setup: "#/setup",
  costs: "#/costs",
  devices: "#/devices",
  settings: "#/settings",
  setupStep: (step: string): string => `#/setup/${step}`,
  focusItem: (id: string): string => `#/focus/${id}`,
  artifact: (id: string): string => `#/artifacts/${id}`,
  task: (id: string): string => `#/tasks/${id}`,
  diff: (id: string): string => `#/tasks/${id}/diff`,
  briefing: (id: string): string => `#/tasks/${id}/briefing`,
};

export function parseRoute(hash: string): Route {
  const path = hash.replace(/^#?\/?|\/$/g, "");
  if (path === "") return { page: "talk" };
  const page = LISTED.find((name) => name === path);
  if (page) return { page };
  const [, list, record] = /^(focus|artifacts|setup)\/([\w-]+)$/.exec(path) ?? [];
  if (record) return { page: list as Page, id: record };
  const [, id, part] = /^tasks\/([\w-]+)(?:\/(diff|briefing))?$/.exec(path) ?? [];
  return id ? { page: "tasks", id, part: part as Route["part"] } : { page: "missing" };
}

export function goTo(link: string): void {
  location.hash = link;
}

function subscribe(changed: () => void): () => void {
  window.addEventListener("hashchange", changed);
  return () => window.removeEventListener("hashchange", changed);
}

export function useRoute(): Route {
  return parseRoute(useSyncExternalStore(subscribe, () => location.hash));
}
