// Moving about the diff by keyboard.

import type { KeyboardEvent } from "react";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20 };
/** What is drawn around a place moves it during these frames, unless the browser makes up for that by itself. */
const SETTLING_FRAMES = 5;

/** For a list that is one stop for Tab: the arrows move among its `buttons`, which is a selector. */
export function moveAmong(buttons: string, event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  if (!step || !(event.target instanceof HTMLElement) || !event.target.matches(buttons)) return;
  event.preventDefault();
  const all = [...event.currentTarget.querySelectorAll<HTMLElement>(buttons)];
  const next = all[Math.max(0, Math.min(all.length - 1, all.indexOf(event.target) + step))];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

let settling = 0;

/** The focus goes to the place itself and not to a button in it, so that the space bar still talks. */
export function bringToTop(place: HTMLElement): void {
  cancelAnimationFrame(settling);
  place.focus({ preventScroll: true });
  const align = (frames: number): void => {
    place.scrollIntoView();
    if (frames > 0) settling = requestAnimationFrame(() => align(frames - 1));
  };
  align(SETTLING_FRAMES);
}

function focusInView(pane: HTMLElement): Element | null {
  const focused = document.activeElement;
  if (!focused || focused === pane || !pane.contains(focused)) return null;
  const [own, view] = [focused.getBoundingClientRect(), pane.getBoundingClientRect()];
  return own.bottom > view.top && own.top < view.bottom ? focused : null;
}

/** The file that has the focus, if that is in view, or else the one at the top. */
export function fileBeingRead(pane: HTMLElement): HTMLElement | undefined {
  const { top } = pane.getBoundingClientRect();
  const atTop = (file: Element): boolean => file.getBoundingClientRect().bottom > top + 1;
  return (
    focusInView(pane)?.closest<HTMLElement>(".file") ?? [...pane.querySelectorAll<HTMLElement>(".file")].find(atTop)
  );
}

/** Goes to the next or the previous change or comment. Folded files have none. */
export function goToStop(pane: HTMLElement, forwards: boolean): void {
  const from = focusInView(pane);
  const { top } = pane.getBoundingClientRect();
  const isAhead = (stop: HTMLElement): boolean => {
    if (!from) return stop.getBoundingClientRect().top >= top === forwards;
    const way = forwards ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    return !stop.contains(from) && (from.compareDocumentPosition(stop) & way) !== 0;
  };
  const stops = [...pane.querySelectorAll<HTMLElement>("[data-stop]")];
  const stop = forwards ? stops.find(isAhead) : stops.findLast(isAhead);
  if (!stop?.matches(".far")) return stop && bringToTop(stop);
  // It is drawn once it is in view, and the stop is then inside it.
  cancelAnimationFrame(settling);
  stop.scrollIntoView({ block: forwards ? "start" : "end" });
  const enter = (frames: number): void => {
    const inner = [...stop.querySelectorAll<HTMLElement>("[data-stop]")].at(forwards ? 0 : -1);
    if (inner?.matches(".far") === false) bringToTop(inner);
    else if (frames > 0) settling = requestAnimationFrame(() => enter(frames - 1));
  };
  enter(4 * SETTLING_FRAMES);
}

/** Starts a comment on the line that has the focus, or whose comment has. Otherwise on the first change in view. */
export function commentHere(file: HTMLElement | undefined): void {
  const focused = file?.contains(document.activeElement) ? document.activeElement?.closest("[role=row]") : null;
  const top = file?.querySelector(".file-head")?.getBoundingClientRect().bottom ?? 0;
  const changed = [...(file?.querySelectorAll<HTMLElement>(":is(.added, .removed) button.numbers") ?? [])];
  const row = focused?.matches(".thread") ? focused.previousElementSibling : focused;
  // A removed line takes no comment in the view of one round, so the next changed line does.
  const start = row?.getBoundingClientRect().top ?? top;
  const own = [...(row?.querySelectorAll<HTMLElement>("button.numbers") ?? [])].at(-1);
  (own ?? changed.find((button) => button.getBoundingClientRect().top >= start))?.click();
}
