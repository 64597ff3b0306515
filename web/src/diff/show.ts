export const DIFF_ID = "diff";

export const fileId = (path: string): string => `file-${encodeURIComponent(path)}`;

export function showDiff(): void {
  document.getElementById(DIFF_ID)?.scrollIntoView();
}

export function showFile(path: string): void {
  const file = document.getElementById(fileId(path));
  file?.setAttribute("open", "");
  file?.querySelector("summary")?.focus({ preventScroll: true });
  file?.scrollIntoView();
}
