import type {
  Activity,
  Card,
  CardOutcome,
  Exchange,
  LearningProgress,
  ServerMessage,
  SlowWork,
  TaskRecord,
} from "../wire";

export type UserEntry = { kind: "user"; key: string; text: string; caption: string };
/** `heard` is set once the utterance was interrupted. One that `isAnswered` by a button was read instead. */
export type WilcoEntry = { kind: "wilco"; key: string; text: string; heard: string | null; isAnswered?: true };
export type Outcome = CardOutcome | "allowed" | "refused" | "dismissed";
/** `title` is null if it is forgotten. */
export type OutcomeEntry = { kind: "outcome"; key: string; title: string | null; outcome: Outcome };
/** The whole of a reply that was not all said. */
export type ShownEntry = { kind: "shown"; key: string; text: string };
/** What the records say of the tasks that a model has spoken of. */
export type RecordsEntry = { kind: "records"; key: string; tasks: TaskRecord[] };
export type Entry = UserEntry | WilcoEntry | ShownEntry | RecordsEntry | OutcomeEntry;
export type Callback = Extract<ServerMessage, { type: "callback" }>;
/** Silence for `ms` accepts the card. */
export type Countdown = { id: string; ms: number };

/** Everything on screen that the server's messages decide. */
export type Conversation = {
  /** Counts sockets, since turn and utterance numbers start again on each. */
  socketNumber: number;
  /** How many hard forgets there have been. Null until the server has said. */
  forgets: number | null;
  entries: Entry[];
  cards: Card[];
  callbacks: Callback[];
  countdown: Countdown | null;
  /** Likely answers to the question just asked. */
  choices: string[];
  working: { work: SlowWork; since: number } | null;
  /** Numbers the shown entries, which the server does not. */
  shownCount: number;
  learning: LearningProgress[];
  /** The ids of what the talk is about. The user chooses them, and naming a project changes it too. */
  about: { project: string | null; focus: string | null };
  activity: Activity;
  /** From the end of the last spoken turn to the first audio of its answer. */
  delayMs: number | null;
  hasFloor: boolean;
  suspended: boolean;
};

export const emptyConversation: Conversation = {
  socketNumber: 0,
  forgets: null,
  entries: [],
  cards: [],
  callbacks: [],
  countdown: null,
  choices: [],
  working: null,
  shownCount: 0,
  learning: [],
  about: { project: null, focus: null },
  activity: "idle",
  delayMs: null,
  hasFloor: true,
  suspended: false,
};

export function joinWords(...pieces: string[]): string {
  return pieces.filter((piece) => piece !== "").join(" ");
}

function put(entries: Entry[], entry: Entry): Entry[] {
  const index = entries.findIndex(({ key }) => key === entry.key);
  return index < 0 ? [...entries, entry] : entries.with(index, entry);
}

function withoutEmptyTurns(entries: Entry[]): Entry[] {
  return entries.filter((entry) => entry.kind !== "user" || entry.text !== "" || entry.caption !== "");
}

function turnOf({ entries, socketNumber }: Conversation, turn: number): UserEntry {
  const key = `turn-${socketNumber}-${turn}`;
  const found = entries.find((entry) => entry.key === key);
  return found?.kind === "user" ? found : { kind: "user", key, text: "", caption: "" };
}

function utteranceOf({ entries, socketNumber }: Conversation, utterance: number): WilcoEntry {
  const key = `utterance-${socketNumber}-${utterance}`;
  const found = entries.find((entry) => entry.key === key);
  return found?.kind === "wilco" ? found : { kind: "wilco", key, text: "", heard: null };
}

function entriesOf({ said, heard }: Exchange, index: number): Entry[] {
  const both: (UserEntry | WilcoEntry)[] = [
    { kind: "user", key: `earlier-turn-${index}`, text: said, caption: "" },
    { kind: "wilco", key: `earlier-utterance-${index}`, text: heard, heard: null },
  ];
  return both.filter(({ text }) => text !== "");
}

/** In the words of the card's own buttons. */
function outcomeOf(card: Card, outcome: CardOutcome): Outcome {
  const matter = card.kind === "terminal" ? card.matter.what : null;
  const isOnlyShown = card.kind === "terminal" && card.only_in_the_terminal;
  if (
    outcome === "rejected" &&
    (isOnlyShown || matter === "notice" || matter === "finished" || matter === "undelivered")
  )
    return "dismissed";
  if (card.kind !== "approval" && card.kind !== "ask" && matter !== "permission") return outcome;
  return outcome === "accepted" ? "allowed" : outcome === "rejected" ? "refused" : outcome;
}

/** A card's button stops the voice, but takes back nothing that Wilco has written so far. */
export function onButtonAnswer({ entries }: Conversation): Pick<Conversation, "entries"> {
  return {
    entries: entries.map((entry) =>
      entry.kind === "wilco" && !entry.isAnswered ? { ...entry, isAnswered: true } : entry,
    ),
  };
}

export function onNewSocket(state: Conversation): Conversation {
  const entries = state.entries.map((entry) => (entry.kind === "user" ? { ...entry, caption: "" } : entry));
  return {
    ...emptyConversation,
    socketNumber: state.socketNumber + 1,
    forgets: state.forgets,
    entries: withoutEmptyTurns(entries),
    callbacks: state.callbacks,
    about: state.about,
  };
}

/** Whether the page may hold words that have been forgotten since. */
export function tellsOfForget({ forgets }: Conversation, message: ServerMessage): boolean {
  return message.type === "forgotten" || (message.type === "ready" && forgets !== null && message.forgets !== forgets);
}

export function onMessage(state: Conversation, message: ServerMessage): Conversation {
  switch (message.type) {
    case "ready":
    case "forgotten": {
      const counted = { ...state, forgets: message.forgets };
      if (!tellsOfForget(state, message)) return counted;
      // A banner may quote a forgotten plan, but its call is still open. `earlier` follows with what is left of the talk.
      const callbacks = state.callbacks.map((callback) => ({ ...callback, text: "" }));
      return { ...counted, entries: [], choices: [], callbacks };
    }
    case "earlier":
      // A page that only lost its socket still shows them, and more fully.
      return state.entries.length > 0 ? state : { ...state, entries: message.exchanges.flatMap(entriesOf) };
    case "transcript": {
      const turn = turnOf(state, message.turn);
      const entry = message.final
        ? { ...turn, text: joinWords(turn.text, message.text), caption: "" }
        : { ...turn, caption: message.text };
      const choices = message.final && message.text !== "" ? [] : state.choices;
      return { ...state, choices, entries: withoutEmptyTurns(put(state.entries, entry)) };
    }
    case "reply": {
      const utterance = utteranceOf(state, message.utterance);
      const entries = put(state.entries, { ...utterance, text: joinWords(utterance.text, message.text) });
      return { ...state, entries };
    }
    case "flush": {
      const utterance = utteranceOf(state, message.utterance);
      if (utterance.text === "" || utterance.isAnswered) return state;
      return { ...state, entries: put(state.entries, { ...utterance, heard: message.heard }) };
    }
    case "shown": {
      const key = `shown-${state.socketNumber}-${state.shownCount}`;
      const entries = put(state.entries, { kind: "shown", key, text: message.text });
      return { ...state, entries, shownCount: state.shownCount + 1 };
    }
    case "records": {
      const key = `shown-${state.socketNumber}-${state.shownCount}`;
      const entries = put(state.entries, { kind: "records", key, tasks: message.tasks });
      return { ...state, entries, shownCount: state.shownCount + 1 };
    }
    case "choices":
      return { ...state, choices: message.choices };
    case "working":
      // A second question replaces the first, so its time starts afresh.
      if (message.work === state.working?.work && message.work !== "answering") return state;
      return { ...state, working: message.work && { work: message.work, since: Date.now() } };
    case "activity":
      return { ...state, activity: message.activity };
    case "timing":
      return { ...state, delayMs: message.first_audio_ms };
    case "floor":
      return { ...state, hasFloor: message.held };
    case "suspended":
      return { ...state, suspended: true };
    case "card":
      return { ...state, cards: [...state.cards.filter(({ id }) => id !== message.id), message] };
    case "card_closed": {
      const card = state.cards.find(({ id }) => id === message.id);
      if (!card) return state;
      // The news of an accepted forget can come while its card still holds the words.
      const isForgotten = message.outcome === "accepted" && card.kind === "edit" && card.edit.what.startsWith("forget");
      // Not the card's own, since the user may have edited the command.
      const title = isForgotten ? null : message.title;
      const entries = put(state.entries, {
        kind: "outcome",
        key: `card-${card.id}`,
        title,
        outcome: outcomeOf(card, message.outcome),
      });
      const countdown = state.countdown?.id === card.id ? null : state.countdown;
      return { ...state, entries, countdown, cards: state.cards.filter((open) => open !== card) };
    }
    case "countdown":
      return { ...state, countdown: message.ms === null ? null : { id: message.id, ms: message.ms } };
    case "learning":
      return { ...state, learning: message.projects };
    case "in_hand":
      return { ...state, about: { ...state.about, project: message.project } };
    case "callback": {
      const matter = ({ task, id }: Callback): string => task ?? id;
      const callbacks = [...state.callbacks.filter((earlier) => matter(earlier) !== matter(message)), message];
      return { ...state, callbacks, suspended: false };
    }
    default:
      return state;
  }
}

/** An utterance's words, split where the listener stopped hearing them. */
export function splitAtHeard({ text, heard }: WilcoEntry): { heard: string; unheard: string } {
  const length = heard?.length ?? text.length;
  return { heard: text.slice(0, length), unheard: text.slice(length) };
}
