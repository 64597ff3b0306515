import type { ChecklistItem, ProjectKind } from "../wire";

/** In the order in which they are asked. */
export const CHECKLISTS: Record<ProjectKind, ChecklistItem[]> = {
  coding: ["goal", "acceptance", "scope", "constraints"],
  writing: ["thesis", "readers", "form", "outline", "material"],
};
