import type { Comment, Review } from "../wire";

/** A comment, with the round after which it was sent, if it was. */
export type Note = Comment & { round?: number };

export const NO_NOTES: Note[] = [];

/** Every comment of the task by its file's path, oldest first. */
export function notesByPath(rounds: Review["rounds"], unsent: Comment[]): Map<string, Note[]> {
  const sent = rounds.flatMap(({ round, comments }) => comments.map((comment) => ({ ...comment, round })));
  const notes = new Map<string, Note[]>();
  for (const note of [...sent, ...unsent]) notes.set(note.path, [...(notes.get(note.path) ?? []), note]);
  return notes;
}
