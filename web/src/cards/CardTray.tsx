import { FileSignature, ShieldQuestion, StickyNote } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { links } from "../route";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import type { Answer, Card } from "../wire";
import { PackFacts } from "./PackFacts";
import "./cards.css";

const ICONS = { note: StickyNote, pack: FileSignature, approval: ShieldQuestion };

export function showCard(id: string): void {
  document.getElementById(`card-${id}`)?.focus();
}

/** The open cards. The newest comes first, since that is the one a spoken yes would answer. */
export function CardTray(): ReactNode {
  const cards = useCall((state) => state.conversation.cards);
  return (
    <aside className="tray" aria-label={t.cards.label} aria-live="polite">
      {cards.toReversed().map((card) => (
        <OpenCard key={card.id} card={card} />
      ))}
    </aside>
  );
}

function OpenCard({ card }: { card: Card }): ReactNode {
  const offline = useCall((state) => state.connection !== "open");
  const Icon = ICONS[card.kind];
  const answer = (choice: Answer) => (click: MouseEvent) => {
    // The second half of a double click would land on the next card, unread.
    if (click.detail <= 1) call.answerCard(card.id, choice);
  };
  return (
    <article className="card panel" id={`card-${card.id}`} aria-label={t.cards.kinds[card.kind]} tabIndex={-1}>
      <p className="card-kind">
        <Icon />
        {t.cards.kinds[card.kind]}
      </p>
      <CardBody card={card} />
      <div className="card-answers">
        <button disabled={offline} onClick={answer("reject")}>
          {t.cards.reject[card.kind]}
        </button>
        <button className="primary" disabled={offline} onClick={answer("accept")}>
          {t.cards.accept[card.kind]}
        </button>
      </div>
    </article>
  );
}

function CardBody({ card }: { card: Card }): ReactNode {
  switch (card.kind) {
    case "note":
      return <h2 className="verbatim">{card.text}</h2>;
    case "pack":
      return (
        <>
          <h2 className="verbatim">{card.pack.goal}</h2>
          <PackFacts pack={card.pack} />
        </>
      );
    case "approval":
      return (
        <dl className="facts">
          <Fact label={t.cards.action}>
            <pre>{card.action}</pre>
          </Fact>
          <Fact label={t.cards.reason}>{card.reason}</Fact>
          <Fact label={t.pack.project}>
            {card.project_name} · <a href={links.task(card.task)}>{t.notices.openTask}</a>
          </Fact>
        </dl>
      );
  }
}
