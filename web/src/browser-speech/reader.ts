import { joinWords } from "../call/conversation";

/** The number of a reply's utterance, or the id of a callback. */
export type Source = number | string;
export type ReadingFault = "noSynthesis" | "noVoice" | "synthesis";

export type ReaderEvents = {
  /** A clause has ended, and `proceed` may be called for the next. */
  paused: () => void;
  finished: (source: Source, whole: boolean, heard: string) => void;
  /** The clause was not spoken. Nothing goes on until `stop`. */
  failed: (fault: ReadingFault) => void;
};

type Passage = { source: Source; clauses: string[]; heard: string; complete: boolean };

/** Browsers sometimes never report the end of an utterance. These allow for a very slow voice. */
const PATIENCE_MS = 10_000;
const PATIENCE_PER_CHARACTER_MS = 300;

export function canSynthesise(): boolean {
  return "speechSynthesis" in globalThis;
}

/** A voice of the language: one on this machine before a remote one, then the one of the same region. */
function voiceFor(language: string, voices: SpeechSynthesisVoice[]): SpeechSynthesisVoice | undefined {
  const tag = ({ lang }: SpeechSynthesisVoice): string => lang.replace("_", "-");
  const rank = (voice: SpeechSynthesisVoice): number =>
    4 * Number(voice.localService) + 2 * Number(tag(voice) === language) + Number(voice.default);
  return voices.filter((voice) => tag(voice).startsWith(language.slice(0, 2))).sort((a, b) => rank(b) - rank(a))[0];
}

/** Reads passages aloud, clause by clause, and says how much of each was spoken. */
export class Reader {
  private passages: Passage[] = [];
  /** Also keeps the utterance from being collected, which would lose its events. */
  private current: SpeechSynthesisUtterance | null = null;
  private patience: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly events: ReaderEvents) {}

  get busy(): boolean {
    return this.passages.length > 0;
  }

  add(source: Source, clause: string): void {
    const passage = this.passages.find((queued) => queued.source === source);
    if (passage) passage.clauses.push(clause);
    else this.passages.push({ source, clauses: [clause], heard: "", complete: false });
  }

  /** No more clauses will come for this passage. */
  complete(source: Source): void {
    for (const passage of this.passages) passage.complete ||= passage.source === source;
  }

  /** Starts the next clause, unless one is being spoken. */
  proceed(): void {
    const passage = this.passages[0];
    if (!passage || this.current) return;
    const clause = passage.clauses[0];
    if (clause !== undefined) return this.speak(passage, clause);
    if (!passage.complete) return;
    this.passages.shift();
    this.events.finished(passage.source, true, passage.heard);
    this.proceed();
  }

  stop(): void {
    const cut = this.passages;
    this.passages = [];
    if (this.release()) speechSynthesis.cancel();
    for (const { source, heard } of cut) this.events.finished(source, false, heard);
  }

  private speak(passage: Passage, clause: string): void {
    if (!canSynthesise()) return this.events.failed("noSynthesis");
    const utterance = new SpeechSynthesisUtterance(clause);
    utterance.lang = /\p{Script=Han}/u.test(clause) ? "zh-CN" : "en-US";
    // An empty list may only mean that it has not loaded. Another language's voice would skip words and report success.
    const voices = speechSynthesis.getVoices();
    const voice = voiceFor(utterance.lang, voices);
    if (voice) utterance.voice = voice;
    else if (voices.length > 0) return this.events.failed("noVoice");
    const fail = (): void => this.events.failed("synthesis");
    utterance.onerror = fail;
    utterance.onend = () => {
      this.release();
      passage.clauses.shift();
      passage.heard = joinWords(passage.heard, clause);
      this.events.paused();
    };
    this.current = utterance;
    this.patience = setTimeout(fail, PATIENCE_MS + PATIENCE_PER_CHARACTER_MS * clause.length);
    speechSynthesis.speak(utterance);
  }

  /** Some browsers report a cancelled utterance as ended, so its handlers go first. */
  private release(): SpeechSynthesisUtterance | null {
    const utterance = this.current;
    this.current = null;
    clearTimeout(this.patience);
    if (utterance) utterance.onend = utterance.onerror = null;
    return utterance;
  }
}
