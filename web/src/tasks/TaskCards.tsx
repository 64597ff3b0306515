import type { ReactNode } from "react";
import { showCard } from "../cards/CardTray";
import { wordsFor } from "../cards/wording";
import { t } from "../strings";
import { Notice } from "../ui/Notice";
import type { Card } from "../wire";

export function TaskCards({ cards }: { cards: Card[] }): ReactNode {
  return cards.map((card) => (
    <Notice
      key={card.id}
      tone="orange"
      verbatim
      text={t.tasks.cardWaits(card.kind === "approval" ? card.action : wordsFor(card).name)}
    >
      <button onClick={() => showCard(card.id)}>{t.today.showCard}</button>
    </Notice>
  ));
}
