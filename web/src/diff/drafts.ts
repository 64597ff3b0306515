// Comments that are being typed. They outlast a reload, and go along when the work is sent back.

import { create } from "zustand";
import { api } from "../api/client";
import { forget, recall, remember, storedKeys } from "../storage";
import type { Comment } from "../wire";

/** A new comment on a line of `commit`, or with an `id` the new words of one that was added. */
export type Draft = Omit<Comment, "id" | "outdated"> & { task: string; commit: string | null; id?: string };

export const draftKey = ({ task, commit, id, side, line, path }: Omit<Draft, "text" | "quote">): string =>
  `draft-comment.${task}.${id ?? `${commit}.${side}.${line}.${path}`}`;

function stored(): [string, Draft][] {
  return storedKeys("sessionStorage").flatMap((key): [string, Draft][] => {
    try {
      return key.startsWith("draft-comment.") ? [[key, JSON.parse(recall("sessionStorage", key) ?? "") as Draft]] : [];
    } catch {
      return [];
    }
  });
}

/** `focus` is the key of the draft whose field is about to take the keyboard. */
export const useDrafts = create<{ drafts: Map<string, Draft>; focus: string | null }>(() => ({
  drafts: new Map(stored()),
  focus: null,
}));

export function keepDraft(draft: Draft): void {
  remember("sessionStorage", draftKey(draft), JSON.stringify(draft));
  useDrafts.setState(({ drafts }) => ({ drafts: new Map(drafts).set(draftKey(draft), draft) }));
}

export function startDraft(draft: Draft): void {
  if (!useDrafts.getState().drafts.has(draftKey(draft))) keepDraft(draft);
  useDrafts.setState({ focus: draftKey(draft) });
}

export function dropDraft(draft: Draft): void {
  forget("sessionStorage", draftKey(draft));
  useDrafts.setState(({ drafts }) => ({ drafts: new Map([...drafts].filter(([key]) => key !== draftKey(draft))) }));
}

export function saveDraft({ task, id, path, side, line, text }: Draft): Promise<unknown> {
  const words = { text: text.trim() };
  return id === undefined ? api.addComment(task, { path, side, line, ...words }) : api.editComment(task, id, words);
}

/** The task's drafts that have words. One that rewords a comment counts only while that comment is unsent. */
export function typed(drafts: Map<string, Draft>, task: string, unsent: Pick<Comment, "id">[]): Draft[] {
  const counts = ({ id }: Draft): boolean => id === undefined || unsent.some((comment) => comment.id === id);
  return [...drafts.values()].filter((draft) => draft.task === task && draft.text.trim() !== "" && counts(draft));
}
