import type { Page, Route } from "../route";

/** The menu's entries, each with the pages that are its tabs. */
export const SECTIONS = {
  talk: ["talk"],
  today: ["today", "focus"],
  tasks: ["tasks", "projects", "costs", "audit"],
  memory: ["memory", "artifacts"],
  settings: ["settings", "models", "calls", "devices", "passkeys"],
} satisfies Partial<Record<Page, Page[]>>;

export type Section = keyof typeof SECTIONS;

export const SECTION_NAMES = Object.keys(SECTIONS) as Section[];

export function sectionOf(page: Route["page"]): Section | undefined {
  return SECTION_NAMES.find((section) => SECTIONS[section].some((tab) => tab === page));
}
