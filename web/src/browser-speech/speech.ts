import type { MicrophoneState } from "../audio/microphone";
import type { Callback } from "../call/conversation";
import type { ServerMessage, TalkAction } from "../wire";
import { Listener, type ListeningFault } from "./listener";
import { Reader, type ReadingFault, type Source } from "./reader";

export type SpeechView = { microphone: MicrophoneState; caption: string; speaking: boolean };

export type Wanted = {
  aloud: boolean;
  listening: "no" | "held" | "handsFree";
  language: string;
  /** The callbacks that still hold. */
  callbacks: Callback[];
};

export type SpeechEvents = {
  show: (view: Partial<SpeechView>) => void;
  /** With `overSpeech`, a yes is no consent. */
  said: (text: string, overSpeech: boolean) => void;
  drafted: (text: string) => void;
  cut: (utterance: number, heard: string) => void;
  callbackHeard: (id: string) => void;
  idle: () => void;
  listeningFailed: (fault: ListeningFault) => void;
  readingFailed: (fault: ReadingFault) => void;
};

/** The room still rings with the last word. */
const ECHO_MS = 300;
const BEFORE_CALLBACK_MS = 700;
/** As long as the daemon takes an answer to a card, so that one meant for a callback cannot land on the card. */
const ANSWER_WINDOW_MS = 15_000;
const IDLE_MS = 45_000;
const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])(?!$)/;

/** Takes turns between the browser's recognition and its synthesis, which never run together. */
export class BrowserSpeech {
  private wanted: Wanted = { aloud: false, listening: "no", language: "", callbacks: [] };
  private readonly listener = new Listener({
    microphone: (microphone) => this.events.show({ microphone }),
    caption: (caption) => this.captioned(caption),
    ended: (text, action, fault) => this.turnEnded(text, action, fault),
  });
  private readonly reader = new Reader({
    paused: () => this.decide(),
    finished: (source, whole, heard) => this.finished(source, whole, heard),
    failed: (fault) => {
      this.hush();
      this.events.readingFailed(fault);
    },
  });
  private lastUtterance = -1;
  /** Utterances up to this one have lost a part, so the rest of them is not read. */
  private skippedThrough = -1;
  /** The user hung up on an answer of which more may come. */
  private skipsAnswer = false;
  /** Whether what the daemon said last is also what the user heard last, to its end. */
  private inStep = true;
  /** By id, whether it was heard to its end. */
  private readonly triedCallbacks = new Map<string, boolean>();
  private readonly notBefore = { listening: 0, callback: 0 };
  private activeAt = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly events: SpeechEvents) {}

  want(wanted: Wanted): void {
    if (wanted.listening !== this.wanted.listening) this.activeAt = performance.now();
    this.wanted = wanted;
    for (const id of this.triedCallbacks.keys()) {
      if (!wanted.callbacks.some((callback) => callback.id === id)) this.triedCallbacks.delete(id);
    }
    if (!wanted.aloud) this.listener.cancel();
    if (!wanted.aloud) this.hush();
    else this.decide();
  }

  /** Takes every message of the call, also while it is not wanted, to know what went unheard. */
  receive(message: ServerMessage): void {
    if (message.type === "transcript" || (message.type === "activity" && message.activity === "idle"))
      this.skipsAnswer = false;
    if (message.type === "reply") {
      this.lastUtterance = Math.max(this.lastUtterance, message.utterance);
      this.inStep = false;
      if (!this.wanted.aloud || this.skipsAnswer) this.skippedThrough = this.lastUtterance;
      if (message.utterance > this.skippedThrough) this.reader.add(message.utterance, message.text);
    } else if (message.type === "utterance_end") this.reader.complete(message.utterance);
    else if (message.type === "flush") return this.hush();
    // Hearing it acknowledged it, so the same call again is a reminder.
    else if (message.type === "callback" && this.triedCallbacks.get(message.id)) this.triedCallbacks.delete(message.id);
    else return;
    this.decide();
  }

  /** Stops speaking, and drops what is left to say. */
  hush(): void {
    this.dropSpeech();
    this.decide();
  }

  /** The daemon sees no call to end, so an answer that it is still working on is left unread here. */
  hangUp(isAnswering: boolean): void {
    this.skipsAnswer = isAnswering;
    this.hush();
  }

  endTurn(action: TalkAction): void {
    this.listener.finish(action);
  }

  /** Words under way are kept for the input box. The next socket numbers its utterances from the start. */
  disconnected(): void {
    this.listener.finish("edit");
    this.hangUp(false);
    this.lastUtterance = this.skippedThrough = -1;
  }

  private dropSpeech(): void {
    this.skippedThrough = this.lastUtterance;
    this.reader.stop();
  }

  private captioned(caption: string): void {
    if (caption !== "") this.activeAt = performance.now();
    this.events.show({ caption });
  }

  private turnEnded(text: string, action: TalkAction, fault: ListeningFault | undefined): void {
    if (text !== "" && action === "send") {
      this.activeAt = performance.now();
      this.notBefore.callback = Math.max(this.notBefore.callback, this.activeAt + BEFORE_CALLBACK_MS);
      this.dropSpeech();
      this.events.said(text, !this.inStep);
    } else if (text !== "") this.events.drafted(text);
    if (fault) this.events.listeningFailed(fault);
    this.decide();
  }

  private finished(source: Source, whole: boolean, heard: string): void {
    const now = (this.activeAt = performance.now());
    this.notBefore.listening = now + ECHO_MS;
    // A cut passage may have been a question too.
    const asked = !whole || /[?？]$/.test(heard);
    this.notBefore.callback = now + (asked ? ANSWER_WINDOW_MS : BEFORE_CALLBACK_MS);
    this.inStep = whole && source === this.lastUtterance;
    if (typeof source === "string") {
      this.triedCallbacks.set(source, whole);
      if (whole) this.events.callbackHeard(source);
    } else if (!whole) this.events.cut(source, heard);
  }

  private decide(): void {
    const { aloud, listening, language } = this.wanted;
    if (listening === "no") this.listener.listen(null);
    const userHasTurn = listening === "held" || this.listener.midTurn;
    const callback = this.wanted.callbacks.find(
      ({ id, sound }) => aloud && sound === "speech" && !this.triedCallbacks.has(id),
    );
    if (!userHasTurn) {
      if (callback && !this.reader.busy && performance.now() >= this.notBefore.callback) this.queue(callback);
      if (this.reader.busy) this.listener.listen(null);
      this.reader.proceed();
    }
    const speaking = !userHasTurn && this.reader.busy;
    this.events.show({ speaking });
    const now = performance.now();
    const idleAt = listening === "handsFree" && !speaking ? this.activeAt + IDLE_MS : Infinity;
    this.wakeAt(now, [this.notBefore.listening, callback ? this.notBefore.callback : Infinity, idleAt]);
    if (now >= idleAt) this.events.idle();
    // A press must not lose its first word to the wait for the echo.
    else if (listening === "held") this.listener.listen({ held: true, language });
    else if (listening === "handsFree" && !speaking && now >= this.notBefore.listening) {
      this.listener.listen({ held: false, language });
    }
  }

  private queue({ id, text }: Callback): void {
    this.triedCallbacks.set(id, false);
    this.inStep = false;
    for (const sentence of text.split(SENTENCE_END)) this.reader.add(id, sentence);
    this.reader.complete(id);
  }

  private wakeAt(now: number, deadlines: number[]): void {
    clearTimeout(this.timer);
    const next = Math.min(...deadlines.filter((deadline) => deadline > now));
    if (next < Infinity) this.timer = setTimeout(() => this.decide(), Math.ceil(next - now));
  }
}
