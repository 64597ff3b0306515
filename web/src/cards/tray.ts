import { create } from "zustand";
import { useCall } from "../call/store";
import type { Card } from "../wire";

type Tray = {
  /** The card that the user turned to. Otherwise the newest shows. */
  chosen: string | null;
  /** The card that is shown whole, with its details. */
  unfolded: string | null;
  isPutAway: boolean;
};

export const useTray = create<Tray>(() => ({ chosen: null, unfolded: null, isPutAway: false }));

function showing(cards: Card[], { chosen, isPutAway }: Tray): Card | undefined {
  return isPutAway ? undefined : (cards.find(({ id }) => id === chosen) ?? cards.at(-1));
}

/** One card shows at a time, so that its buttons are always in sight. */
export function useShowingCard(): Card | undefined {
  const cards = useCall((state) => state.conversation.cards);
  return showing(cards, useTray());
}

useCall.subscribe(({ conversation: { cards } }, { conversation: { cards: before } }) => {
  if (cards === before || cards.every(({ id }) => before.some((card) => card.id === id))) return;
  // A new card does not take the place of one that is being typed on.
  const isTyping = document.activeElement?.matches(".card :is(input, textarea)");
  useTray.setState((tray) => ({ chosen: (isTyping && showing(before, tray)?.id) || null, isPutAway: false }));
});
