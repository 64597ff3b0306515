import { queryClient } from "../api/queries";
import type { Entry } from "../call/conversation";
import { updateConversation, useCall } from "../call/store";
import { rewriteAll } from "../storage";
import type { Card } from "../wire";
import { eraserOf } from "./needles";

function erased(entry: Entry, erase: (text: string) => string): Entry {
  switch (entry.kind) {
    case "user":
    case "shown":
      return { ...entry, text: erase(entry.text) };
    case "wilco":
      return { ...entry, text: erase(entry.text), heard: entry.heard && erase(entry.heard) };
    case "outcome":
      return { ...entry, card: { ...entry.card, title: erase(entry.card.title) } };
  }
}

/** After a hard forget: takes the words out of the conversation on screen, the drafts and what was fetched before. */
export function eraseFromPage(texts: string[], record?: string): void {
  const erase = eraserOf(texts);
  updateConversation(({ entries, choices }) => ({
    entries: entries.map((entry) => erased(entry, erase)),
    choices: choices.filter((choice) => erase(choice) === choice),
  }));
  rewriteAll("sessionStorage", (key, text) => (record && key.includes(record) ? null : erase(text)));
  useCall.setState(({ draft }) => ({ draft: erase(draft) }));
  queryClient.removeQueries({ type: "inactive" });
}

/** Words that were said go with the entries of the card that they raised. */
export function eraseAfter({ text, edit }: Extract<Card, { kind: "edit" }>): void {
  const { cards, entries } = useCall.getState().conversation;
  const known = [...cards, ...entries.flatMap((entry) => (entry.kind === "outcome" ? [entry.card] : []))];
  const raised = known.find(({ id }) => edit.what === "forget_words" && id === edit.card);
  const titles =
    raised?.kind === "note" ? raised.entries.map((body) => ("title" in body ? body.title : body.text)) : [];
  eraseFromPage([text, ...titles], edit.what === "forget" ? edit.id : undefined);
}
