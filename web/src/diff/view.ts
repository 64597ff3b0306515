// How the diff is being read. It is kept apart from the files, which leave the page when they are far from view.

import { createContext, useContext } from "react";
import { create } from "zustand";
import { goTo, links } from "../route";
import { recall, remember } from "../storage";
import type { FileDiff } from "../wire";
import type { Range } from "./rows";
import { isViewed, markViewed, useViewed } from "./viewed";

/** What all the files of one diff share. */
export type Reading = {
  task: string;
  /** Null while the files are still changing, and no commit holds them. */
  commit: string | null;
  /** The round that the old side is from, if it is not the task's base. */
  since: number | undefined;
  takesComments: boolean;
  sideBySide: boolean;
  /** Every file starts folded, since the work is read in another form. */
  folded: boolean;
};

export const ReadingContext = createContext<Reading | null>(null);

export function useReading(): Reading {
  const reading = useContext(ReadingContext);
  if (!reading) throw new Error("A file is drawn outside a diff.");
  return reading;
}

type View = {
  sideBySide: boolean;
  /** The task of which only the last round's changes are shown. */
  narrowed: string | null;
  /** By `keyOf`: the files that the user has folded or unfolded, and the context that they asked for. */
  opened: Record<string, boolean | undefined>;
  context: Record<string, Range[] | undefined>;
  /** Where the page is about to scroll to. */
  target: { path: string; comment?: string; unfolds: boolean } | null;
  /** The path of the file that is being read. */
  current: string | null;
};

export const useView = create<View>(() => ({
  sideBySide: recall("localStorage", "diff") === "side-by-side",
  narrowed: recall("sessionStorage", "narrowed"),
  opened: {},
  context: {},
  target: null,
  current: null,
}));

export function preferSideBySide(sideBySide: boolean): void {
  remember("localStorage", "diff", sideBySide ? "side-by-side" : "unified");
  useView.setState({ sideBySide });
}

export function narrow(task: string | null): void {
  remember("sessionStorage", "narrowed", task ?? "");
  useView.setState({ narrowed: task });
}

export const keyOf = (task: string, { path, digest }: FileDiff): string => `${task} ${digest} ${path}`;

export function setOpen(task: string, file: FileDiff, open: boolean | undefined): void {
  useView.setState(({ opened }) => ({ opened: { ...opened, [keyOf(task, file)]: open } }));
}

export function setViewed(task: string, file: FileDiff, viewed: boolean): void {
  markViewed(task, file, viewed);
  setOpen(task, file, undefined);
}

export function showContext(task: string, file: FileDiff, range: Range): void {
  const key = keyOf(task, file);
  useView.setState(({ context }) => ({ context: { ...context, [key]: [...(context[key] ?? []), range] } }));
}

const MOST_LINES = 1000;
const MOST_CHARACTERS = 200_000;

export const isLarge = ({ added, removed, patch }: FileDiff): boolean =>
  added + removed > MOST_LINES || patch.length > MOST_CHARACTERS;

export function isOpen({ task, folded }: Reading, file: FileDiff): boolean {
  const startsFolded = folded || file.generated || isLarge(file) || isViewed(useViewed.getState(), task, file);
  return useView.getState().opened[keyOf(task, file)] ?? !startsFolded;
}

/** Scrolls to a file of the diff that is on the page. */
export function goToFile(path: string, unfolds = false): void {
  useView.setState({ target: { path, unfolds } });
}

/** Leads from anywhere on a task's pages to a file, or to a comment in it. */
export function showFile(task: string, path: string, comment?: string): void {
  narrow(null);
  useView.setState({ target: { path, comment, unfolds: true } });
  if (!document.querySelector(".diff-files")) goTo(links.diff(task));
}
