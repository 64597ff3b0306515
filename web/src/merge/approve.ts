import { api } from "../api/client";

let justApproved: string | null = null;

export function approveTask(task: string, commit: string): Promise<unknown> {
  justApproved = task;
  return api.approve(task, { commit });
}

/** A ref for the merge's button. It scrolls only after Approve: a page that is opened later starts at its warnings. */
export function showIfJustApproved(element: HTMLElement | null): void {
  if (!element || element.dataset.task !== justApproved) return;
  justApproved = null;
  // After the page has moved the focus to its top.
  requestAnimationFrame(() => element.scrollIntoView({ block: "nearest" }));
}
