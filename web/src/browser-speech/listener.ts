import type { MicrophoneState } from "../audio/microphone";
import { joinWords } from "../call/conversation";
import type { TalkAction } from "../wire";

/** The part of `SpeechRecognition` that is used. TypeScript's library has its events, but not the class. */
export type Recognition = {
  lang: string;
  continuous: boolean;
  interimResults: boolean;
  onaudiostart: (() => void) | null;
  onresult: ((event: SpeechRecognitionEvent) => void) | null;
  onerror: ((event: SpeechRecognitionErrorEvent) => void) | null;
  onend: (() => void) | null;
  start(): void;
  stop(): void;
  abort(): void;
};
type RecognitionClass = new () => Recognition;

export type ListeningFault = "unsupported" | "denied" | "refused" | "microphone" | "language" | "network" | "stopping";
/** A held turn ends at `finish`. A hands-free one also ends when the browser says so. */
export type Listening = { held: boolean; language: string };

export type ListenerEvents = {
  microphone: (state: MicrophoneState) => void;
  caption: (text: string) => void;
  /** Listening is over. The text may be empty. */
  ended: (text: string, action: TalkAction, fault?: ListeningFault) => void;
};

const FATAL: Partial<Record<string, ListeningFault>> = {
  "not-allowed": "denied",
  "service-not-allowed": "refused",
  "audio-capture": "microphone",
  "language-not-supported": "language",
};
const FIRST_RETRY_MS = 250;
const MOST_RETRIES = 3;
/** A session that ends sooner than this, with no words, has failed whether or not it says so. */
const SHORTEST_SESSION_MS = 1000;
const LAST_WORDS_WAIT_MS = 5000;

export function recognitionClass(): RecognitionClass | undefined {
  const scope = globalThis as { SpeechRecognition?: RecognitionClass; webkitSpeechRecognition?: RecognitionClass };
  return scope.SpeechRecognition ?? scope.webkitSpeechRecognition;
}

type Turn = Listening & {
  words: string;
  ending: TalkAction | null;
  /** Words may be missing, so the turn is for the user to check and not to send. */
  damaged: boolean;
  failures: number;
};

/** Recognises one turn at a time, over as many of the browser's sessions as that takes. */
export class Listener {
  private turn: Turn | null = null;
  private session: Recognition | null = null;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly events: ListenerEvents) {}

  /** Whether words would be lost by stopping now. */
  get midTurn(): boolean {
    return this.turn !== null && (this.turn.held || this.turn.words !== "");
  }

  /** Listens as asked, or not at all. A turn that is being finished is left to finish. */
  listen(wanted: Listening | null): void {
    if (this.turn?.ending || (this.turn?.held === wanted?.held && this.turn?.language === wanted?.language)) return;
    this.cancel();
    if (!wanted) return;
    this.turn = { ...wanted, words: "", ending: null, damaged: false, failures: 0 };
    this.events.microphone("opening");
    this.open(this.turn);
  }

  finish(action: TalkAction): void {
    const turn = this.turn;
    if (!turn || turn.ending) return;
    if (action === "cancel") return this.cancel();
    turn.ending = action;
    if (!this.session) return this.deliver(turn);
    this.timer = setTimeout(() => this.deliver({ ...turn, damaged: true }), LAST_WORDS_WAIT_MS);
    this.session.stop();
  }

  cancel(): void {
    if (!this.turn) return;
    this.turn = null;
    clearTimeout(this.timer);
    this.detach()?.abort();
    this.events.caption("");
    this.events.microphone("closed");
  }

  private open(turn: Turn): void {
    const Class = recognitionClass();
    if (!Class) return this.deliver(turn, "unsupported");
    const session = (this.session = new Class());
    const [earlier, openedAt] = [turn.words, performance.now()];
    let fault: ListeningFault | undefined;
    session.lang = turn.language;
    session.continuous = turn.held;
    session.interimResults = true;
    session.onaudiostart = () => this.events.microphone("open");
    session.onresult = (event) => {
      const results = Array.from(event.results);
      turn.words = joinWords(earlier, ...results.map((result) => result[0]?.transcript.trim() ?? ""));
      if (!turn.held && turn.words !== "" && results.every(({ isFinal }) => isFinal)) this.deliver(turn);
      else this.events.caption(turn.words);
    };
    session.onerror = ({ error }) => {
      if (error === "no-speech") return;
      turn.damaged ||= turn.held || turn.words !== "";
      fault = error === "network" ? "network" : "stopping";
      if (FATAL[error]) this.deliver(turn, FATAL[error]);
    };
    session.onend = () => {
      this.detach();
      const stillborn = turn.words === earlier && performance.now() - openedAt < SHORTEST_SESSION_MS;
      if (turn.ending || (!turn.held && turn.words !== "")) this.deliver(turn, fault);
      else this.reopen(turn, fault ?? (stillborn ? "stopping" : undefined));
    };
    try {
      session.start();
    } catch {
      this.deliver(turn, "stopping");
    }
  }

  private reopen(turn: Turn, fault: ListeningFault | undefined): void {
    if (!fault) {
      turn.failures = 0;
      return this.open(turn);
    }
    if (turn.failures === MOST_RETRIES) return this.deliver({ ...turn, damaged: true }, fault);
    this.timer = setTimeout(() => this.open(turn), FIRST_RETRY_MS * 2 ** turn.failures++);
    this.events.microphone("opening");
  }

  private deliver({ words, ending, damaged }: Turn, fault?: ListeningFault): void {
    this.cancel();
    this.events.ended(words, damaged || fault ? "edit" : (ending ?? "send"), fault);
  }

  private detach(): Recognition | null {
    const session = this.session;
    this.session = null;
    if (session) session.onaudiostart = session.onresult = session.onerror = session.onend = null;
    return session;
  }
}
