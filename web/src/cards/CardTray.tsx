import {
  BellOff,
  ChevronDown,
  ChevronLeft,
  ChevronRight,
  ChevronUp,
  CirclePause,
  FileSignature,
  FolderGit2,
  ListChecks,
  Megaphone,
  PencilLine,
  ShieldQuestion,
  SquareTerminal,
  StickyNote,
} from "lucide-react";
import { useLayoutEffect, useRef, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { useCall } from "../call/store";
import { t } from "../strings";
import { holdOff } from "../ui/repeats";
import type { Card } from "../wire";
import { Answers } from "./Answers";
import { Approval } from "./Approval";
import { AskDetails, AskFacts } from "./AskFacts";
import { BriefDetails, BriefFacts } from "./BriefFacts";
import { EditFacts } from "./EditFacts";
import { HoldFacts } from "./HoldFacts";
import { CardId, Layout } from "./Layout";
import { NoteCard } from "./NoteCard";
import { OrderFacts } from "./OrderFacts";
import { PackCard } from "./PackCard";
import { ProjectFacts } from "./ProjectFacts";
import { TerminalCard } from "./TerminalCard";
import { useShowingCard, useTray } from "./tray";
import { wordsFor } from "./wording";
import "./cards.css";

const ICONS = {
  note: StickyNote,
  edit: PencilLine,
  read_back: ListChecks,
  quiet: BellOff,
  pack: FileSignature,
  approval: ShieldQuestion,
  ask: SquareTerminal,
  terminal: SquareTerminal,
  hold: CirclePause,
  order: Megaphone,
  project: FolderGit2,
};

export function showCard(id: string): void {
  flushSync(() => useTray.setState({ chosen: id, isPutAway: false }));
  document.getElementById(`card-${id}`)?.focus();
}

/** The open cards, newest first. Those that do not show stay drawn, and so keep what was typed on them. */
export function CardTray(): ReactNode {
  const cards = useCall((state) => state.conversation.cards).toReversed();
  const showing = useShowingCard();
  const [newest] = cards;
  return (
    <>
      {/* Only its name is announced: a whole decision pack would take minutes to read out. */}
      <div className="visually-hidden" aria-live="polite">
        {newest && <p key={newest.id}>{t.cards.arrived(wordsFor(newest).name)}</p>}
      </div>
      <aside className="tray" aria-label={t.cards.label}>
        {newest && !showing && (
          <button className="bring-back quiet" autoFocus onClick={() => showCard(newest.id)}>
            {t.cards.bringBack(cards.length)}
            <ChevronUp />
          </button>
        )}
        {cards.map((card) => (
          <OpenCard key={card.id} card={card} cards={cards} isShowing={card === showing} />
        ))}
      </aside>
    </>
  );
}

function OpenCard({ card, cards, isShowing }: { card: Card; cards: Card[]; isShowing: boolean }): ReactNode {
  const Icon = ICONS[card.kind];
  const { name } = wordsFor(card);
  const unfolded = useTray((tray) => tray.unfolded === card.id);
  const article = useRef<HTMLElement>(null);
  // A card that has just come, or changed, must not take a tap that was meant for what stood there.
  useLayoutEffect(() => {
    if (isShowing) article.current?.querySelectorAll(".card-gist, .card-foot").forEach(holdOff);
  }, [card, isShowing]);
  return (
    <article
      ref={article}
      className="card"
      id={`card-${card.id}`}
      aria-label={name}
      tabIndex={-1}
      hidden={!isShowing}
      data-kind={card.kind}
      data-unfolded={unfolded}
    >
      <div className="card-head">
        <p className="card-kind">
          <Icon />
          {name}
        </p>
        {isShowing && cards.length > 1 && <Pager cards={cards} place={cards.indexOf(card)} />}
        <button
          className="put-away quiet"
          aria-label={t.cards.putAway}
          title={t.cards.putAway}
          onClick={() => useTray.setState({ isPutAway: true })}
        >
          <ChevronDown />
        </button>
      </div>
      <CardId value={card.id}>
        <Body card={card} />
      </CardId>
    </article>
  );
}

/** It goes round at either end. */
function Pager({ cards, place }: { cards: Card[]; place: number }): ReactNode {
  const turn = (step: number, label: string, icon: ReactNode): ReactNode => {
    const show = (): void => {
      const { id = "" } = cards.at((place + step) % cards.length) ?? {};
      showCard(id);
      // The same key then goes on to the card after it.
      document.querySelector<HTMLElement>(`.pager [data-step="${step}"]`)?.focus();
    };
    return (
      <button className="quiet" data-repeats data-step={step} aria-label={label} title={label} onClick={show}>
        {icon}
      </button>
    );
  };
  return (
    <div className="pager">
      {turn(-1, t.cards.newer, <ChevronLeft />)}
      {t.cards.place(place + 1, cards.length)}
      {turn(1, t.cards.older, <ChevronRight />)}
    </div>
  );
}

function Body({ card }: { card: Card }): ReactNode {
  const plain = (gist: ReactNode, details?: ReactNode): ReactNode => (
    <Layout gist={gist} details={details}>
      <Answers card={card} />
    </Layout>
  );
  switch (card.kind) {
    case "approval":
      return <Approval card={card} />;
    case "terminal":
      return <TerminalCard card={card} />;
    case "pack":
      return <PackCard card={card} />;
    case "note":
      return <NoteCard card={card} />;
    case "project":
      return plain(<ProjectFacts card={card} />);
    case "edit":
      return plain(<EditFacts card={card} />);
    case "ask":
      return plain(<AskFacts ask={card} />, <AskDetails ask={card} />);
    case "order":
      return plain(<OrderFacts card={card} />);
    case "hold":
      return plain(<HoldFacts card={card} />);
    case "read_back":
      return plain(<BriefFacts brief={card.brief} />, <BriefDetails brief={card.brief} />);
    case "quiet":
      return plain(
        <>
          <h2>{t.cards.quietFor(card.minutes)}</h2>
          <p className="muted">{t.cards.quietMeaning}</p>
        </>,
      );
  }
}
