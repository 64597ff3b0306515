import { shallow } from "zustand/shallow";
import { useAccess } from "../api/access";
import { refresh, refreshKnowledge } from "../api/queries";
import type { MicrophoneFault } from "../audio/microphone";
import { connectBrowserSpeech } from "../browser-speech/connect";
import { messageOf } from "../format";
import { prefer } from "../preferences/preferences";
import { dropDrafts } from "../records/drafts";
import { dropForgottenDrafts, eraseFromPage } from "../records/erase";
import { t, useLanguage } from "../strings";
import { onPhone } from "../surface";
import type {
  Answer,
  AudioFormat,
  ClientMessage,
  Extent,
  Layer,
  Mode,
  ServerMessage,
  TalkAction,
  Topic,
} from "../wire";
import { isPresent } from "./attention";
import { CallAudio } from "./audio";
import { dropCallbacks, dropStaleCallbacks } from "./callbacks";
import {
  emptyConversation,
  joinWords,
  onButtonAnswer,
  onMessage,
  onNewSocket,
  tellsOfForget,
  type Conversation,
} from "./conversation";
import { currentSession, dropSession, keepSession } from "./session";
import { CallSocket } from "./socket";
import { updateConversation, useCall } from "./store";

type Declared = { mode: Mode; audio: AudioFormat | undefined; aloud?: true; language: string | undefined };

const { getState: state, setState: set } = useCall;
const inBrowser = (): boolean => state().browserSpeech === "on";

/** Turns the user's actions into socket messages, and the server's messages into sound and state. */
class Call {
  private readonly socket: CallSocket = new CallSocket({
    opened: () => this.opened(),
    closed: () => this.closed(),
    message: (message) => this.receive(message),
    audio: (frame) => this.audio.speaker?.play(frame),
  });
  private readonly audio = new CallAudio(
    this.socket,
    (fault) => this.microphoneFailed(fault),
    () => this.codecFailed(),
  );
  private readonly browser = connectBrowserSpeech({
    said: (text, overSpeech) => this.sendText(text, overSpeech),
    callbackHeard: (id) => this.socket.send({ type: "callback_ack", id }),
    stopListening: () => this.stopListening(),
  });
  private declared: Declared | null = null;
  /** Whether the server takes somebody to be present. Null before a socket's first `hello`. */
  private toldPresent: boolean | null = null;
  /** Typed turns that the server has not echoed yet. They go back to the input box if it never does. */
  private unconfirmed: string[] = [];
  /** Actions wait for the audio engine or the encoder, and must still reach the server in order. */
  private steps: Promise<unknown> = Promise.resolve();

  constructor() {
    // Only with the floor, which a `hello` would otherwise take. The next action declares it then.
    useLanguage.subscribe(() => {
      const { hasFloor, suspended } = state().conversation;
      if (this.socket.isOpen && hasFloor && !suspended) this.inOrder(() => this.declare());
    });
    useCall.subscribe(() => this.tellAttention());
    document.addEventListener("visibilitychange", () => this.tellAttention());
  }

  connect(token: string): void {
    this.audio.prepare();
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    this.socket.connect(`${scheme}://${location.host}/v1/call?token=${encodeURIComponent(token)}`);
  }

  disconnect(): void {
    this.socket.disconnect();
    this.browser.disconnected();
    this.stopListening();
    if (inBrowser()) set({ browserSpeech: "unasked" });
  }

  /** Hangs up and drops every word, sent or not. The next call begins with no history. */
  wipe(): void {
    this.disconnect();
    this.unconfirmed = [];
    dropSession();
    set({ conversation: emptyConversation, connection: "connecting", draft: "", problem: null });
  }

  /** The page is out of sight, so no release will come, and the system may take the microphone. */
  leave(): void {
    this.stopTalking("cancel");
    this.stopListening();
  }

  /** Replaces a socket that a lock or a change of network has killed. */
  checkConnection(): void {
    this.socket.check();
  }

  /** Replaces sound that the system has interrupted. If it then needs a tap, the page says so. */
  reviveSound(): void {
    if (this.audio.isBroken && state().conversation.hasFloor) this.resumeSound();
  }

  /** Unlocks sound, and leaves a turn that is under way alone. */
  resumeSound(): void {
    this.withSound(() => this.declare());
  }

  startHandsFree(): void {
    set({ handsFree: true, muted: false, hungUp: false, holding: false, soundOff: false, problem: null });
    this.openMicrophone();
    this.resume();
  }

  hangUp(): void {
    set({ hungUp: true });
    this.stopListening();
    this.browser.hangUp(state().conversation.activity !== "idle");
    if (this.declared?.mode !== "hands_free") return this.inOrder(() => this.declare());
    // Silent at once, and until `ready` answers the `hello` that ends the call.
    this.audio.speaker?.setFormat(null);
    this.inOrder(() => this.hello());
  }

  setMuted(muted: boolean): void {
    set({ muted, problem: null });
    if (muted) return this.audio.closeMicrophone();
    this.openMicrophone();
    this.withSound(() => (state().conversation.suspended ? this.hello() : this.declare()));
  }

  /** An open microphone changes over at once, and the call goes on. */
  chooseMicrophone(id: string): void {
    prefer("microphone", id);
    this.audio.changeMicrophone();
  }

  setSoundOff(soundOff: boolean): void {
    set({ soundOff });
    if (soundOff) {
      this.audio.speaker?.setFormat(null);
      this.stopListening();
    }
    this.resume();
  }

  /** The browser's speech stands in for the daemon's, which then sees a call in text mode. */
  setBrowserSpeech(on: boolean): void {
    this.stopListening();
    set(on ? { browserSpeech: "on", soundOff: false, problem: null } : { browserSpeech: "declined", problem: null });
    this.resume();
  }

  /** Stops the browser's voice. The daemon's stops when it is talked over. */
  stopSpeaking(): void {
    this.browser.hush();
  }

  /** Unlocks sound, reopens a suspended session and takes the call back from another tab. */
  resume(): void {
    this.withSound(() => this.hello());
  }

  startTalking({ latched = false } = {}): void {
    const { holding, handsFree } = state();
    if (holding || handsFree || !this.socket.isOpen) return;
    this.stopSpeaking();
    set({ holding: true, latched, hungUp: false, soundOff: false, problem: null });
    if (inBrowser()) return;
    this.openMicrophone();
    this.withSound(() => {
      this.declare();
      if (this.audio.format && this.claim({ type: "talk_start" })) this.audio.startSending();
    });
  }

  stopTalking(action: TalkAction): void {
    const { holding, microphone, browser } = state();
    if (!holding) return;
    if (inBrowser()) {
      const tooSoon = browser.microphone === "opening" && browser.caption === "" && action !== "cancel";
      this.browser.endTurn(tooSoon ? "cancel" : action);
      return set(tooSoon ? { holding: false, problem: t.errors.releasedEarly } : { holding: false });
    }
    const tooSoon = microphone === "opening" && action !== "cancel";
    set(tooSoon ? { holding: false, problem: t.errors.releasedEarly } : { holding: false });
    this.audio.closeMicrophoneSoon();
    this.endTurn(tooSoon ? "cancel" : action);
  }

  /** Sends the held turn under a Focus item, which stays chosen. A turn that is not sent changes nothing. */
  sendUnder(focus: string | null): void {
    const { holding, microphone } = state();
    // First, since the server may begin to answer as soon as the turn ends.
    if (holding && microphone !== "opening") this.talkAbout({ focus });
    this.stopTalking("send");
  }

  /** Ends the spoken turn without waiting for silence. */
  endTurn(action: TalkAction): void {
    if (inBrowser()) return this.browser.endTurn(action);
    this.inOrder(async () => {
      await this.audio.finishSending();
      if (this.audio.format) this.socket.send({ type: "talk_end", action });
      this.sendIfHandsFree();
    });
  }

  sendDraft(): void {
    const text = state().draft.trim();
    if (text === "" || !this.socket.isOpen) return;
    set({ draft: "" });
    this.sendText(text);
  }

  sendText(text: string, overSpeech = false): void {
    set({ hungUp: false, problem: null });
    this.stopSpeaking();
    this.withSound(() => {
      this.declare(true);
      this.unconfirmed.push(text);
      if (!this.claim({ type: "text", text, over_speech: overSpeech || undefined })) this.restoreUnconfirmed();
    });
  }

  /** Has Wilco say one layer of a task's briefing. Asking to listen turns the sound on. */
  brief(task: string, layer: Layer): void {
    set({ soundOff: false, problem: null });
    this.stopSpeaking();
    this.withSound(() => {
      const { hasFloor, suspended } = state().conversation;
      if (hasFloor && !suspended) this.declare();
      else this.hello();
      this.socket.send({ type: "brief", task, layer });
    });
  }

  /** Asks for the opening words. False if the socket is down. */
  greet(): boolean {
    return this.socket.send({ type: "greet" });
  }

  answerCard(id: string, answer: Answer, extent: Extent = "once"): void {
    updateConversation(onButtonAnswer);
    this.stopSpeaking();
    this.socket.send({ type: "card_answer", id, answer, for: extent });
  }

  talkAbout(choice: Partial<Conversation["about"]>): void {
    updateConversation(({ about }) => ({ about: { ...about, ...choice } }));
    this.socket.send({ type: "about", ...state().conversation.about });
  }

  /** Leaves the card open. Any message stops a countdown, and this one changes nothing else. */
  stopCountdown(): void {
    if (state().conversation.countdown) this.talkAbout({});
  }

  acknowledge(id: string): void {
    if (this.socket.send({ type: "callback_ack", id })) dropCallbacks([id]);
  }

  private inOrder(step: () => void | Promise<void>): void {
    this.steps = this.steps.then(step).catch((error: unknown) => set({ problem: t.errors.audio(messageOf(error)) }));
  }

  /** The unlocking starts at once, while the browser still counts the gesture. */
  private withSound(step: () => void): void {
    const unlocked = state().soundOff || inBrowser() ? undefined : this.audio.unlock();
    this.inOrder(async () => {
      await unlocked;
      if (!this.audio.format && !inBrowser()) this.stopListening();
      step();
    });
  }

  private wanted(isTyped: boolean): Declared {
    const language = useLanguage.getState() ?? undefined;
    // A voiced reply would be in English, so what is typed on a Chinese page is answered in writing.
    const isForeign = isTyped && state().languageIsUnset && language === "zh" && !state().handsFree;
    const audio = state().soundOff || inBrowser() || isForeign ? undefined : this.audio.format;
    if (!audio) return { mode: "text", audio, language, aloud: (inBrowser() && !state().soundOff) || undefined };
    return { mode: state().handsFree ? "hands_free" : "push_to_talk", audio, language };
  }

  /** Tells the server of a changed mode, audio engine or language. */
  private declare(isTyped = false): void {
    if (shallow(this.wanted(isTyped), this.declared)) this.sendIfHandsFree();
    else this.hello(isTyped);
  }

  private hello(isTyped = false): void {
    const wasHandsFree = this.declared?.mode === "hands_free";
    this.declared = this.wanted(isTyped);
    if (!this.claim({ type: "hello", protocol: 1, session: currentSession(), ...this.declared })) return;
    // The server begins with somebody present, and draws its own conclusion when a hands-free call starts or ends.
    const isHandsFree = this.declared.mode === "hands_free";
    if (this.toldPresent === null) this.toldPresent = true;
    else if (isHandsFree !== wasHandsFree) this.toldPresent = isHandsFree;
    this.tellAttention();
    this.sendIfHandsFree();
  }

  private tellAttention(): void {
    const present = isPresent(state(), document.hidden);
    if (this.toldPresent === !present && this.socket.send({ type: "attention", present })) this.toldPresent = present;
  }

  private sendIfHandsFree(): void {
    if (state().handsFree && !state().muted && this.socket.isOpen && !inBrowser()) this.audio.startSending();
  }

  private openMicrophone(): void {
    if (!inBrowser()) this.audio.openMicrophone();
  }

  /** Sends one of the messages that take the floor and end a suspension. */
  private claim(message: ClientMessage): boolean {
    const sent = this.socket.send(message);
    if (sent) updateConversation(() => ({ hasFloor: true, suspended: false }));
    return sent;
  }

  private stopListening(): void {
    set({ handsFree: false, muted: false, holding: false });
    this.audio.closeMicrophone();
  }

  private restoreUnconfirmed(): void {
    set({ draft: joinWords(...this.unconfirmed, state().draft) });
    this.unconfirmed = [];
  }

  private microphoneFailed(fault: MicrophoneFault): void {
    this.stopTalking("cancel");
    this.hangUp();
    set({ problem: t.microphone[fault] });
  }

  /** A browser can offer Opus and then fail at it. The call goes on in plain samples. */
  private codecFailed(): void {
    if (this.audio.format?.codec !== "opus") return;
    this.audio.dropOpus();
    const { hasFloor, suspended } = state().conversation;
    if (!hasFloor || !this.declared?.audio) return;
    // At once, since a release or the `hello` would send the half of a turn that got through.
    this.socket.send({ type: "talk_end", action: "cancel" });
    this.stopTalking("cancel");
    if (suspended) this.stopListening();
    this.hello();
    set({ problem: t.errors.soundLost });
  }

  private opened(): void {
    this.toldPresent = null;
    // A new `hello` ends a suspension, which must not set the microphone listening behind the user's back.
    if (state().conversation.suspended) this.stopListening();
    set({ connection: "open" });
    updateConversation(onNewSocket);
    this.hello();
    const { about } = state().conversation;
    if (about.project ?? about.focus) this.talkAbout(about);
    this.changed();
  }

  private closed(): void {
    this.browser.disconnected();
    if (state().holding) this.stopListening();
    this.audio.abortSending();
    this.audio.speaker?.setFormat(null);
    this.restoreUnconfirmed();
    set({ connection: "lost" });
    updateConversation(() => ({ working: null }));
    // A new socket takes the floor, which a phone in a pocket must not do. It connects when it is looked at.
    if (onPhone && document.hidden) return this.socket.disconnect();
    // A socket does not say why it was refused. A request does, if the token is the cause.
    void refresh();
  }

  /** Without topics, anything may have changed. */
  private changed(topics?: Topic[]): void {
    void refresh(topics);
    if (topics?.includes("callbacks") ?? true) void dropStaleCallbacks();
  }

  private receive(message: ServerMessage): void {
    const before = state().conversation;
    updateConversation((conversation) => onMessage(conversation, message));
    this.browser.receive(message);
    const speaker = this.audio.speaker;
    switch (message.type) {
      case "ready":
        keepSession(message.session);
        if (tellsOfForget(before, message)) void eraseFromPage([]);
        // Drafts outlast a reload, which the count does not.
        if (message.forgets !== before.forgets) void dropForgottenDrafts();
        return speaker?.setFormat(message.audio);
      case "forgotten":
        return void eraseFromPage(message.records);
      case "transcript":
        if (message.final) this.unconfirmed.shift();
        return;
      case "draft":
        // A refused typed turn comes back this way too, after its error has already restored it.
        if (!state().draft.startsWith(message.text)) set({ draft: joinWords(state().draft, message.text) });
        return;
      case "utterance_end":
        return void speaker?.end(message.utterance);
      case "pause":
      case "resume":
        return speaker?.command(message);
      case "flush":
        return speaker?.flush(message.utterance);
      case "floor":
        if (!message.held) this.stopListening();
        return;
      case "callback":
        if (message.sound === "chime" && !state().soundOff) this.audio.chime();
        return void dropStaleCallbacks();
      case "card_closed":
        return dropDrafts(message.id);
      case "learning":
        return void refreshKnowledge(message.projects.map(({ project }) => project));
      case "changed":
        return this.changed(message.topics);
      case "error":
        if (message.code === "revoked") {
          this.disconnect();
          return useAccess.setState({ refused: true });
        }
        if (message.code === "bad_audio" && this.declared?.audio?.codec === "opus") return this.codecFailed();
        this.restoreUnconfirmed();
        return set({ problem: message.message });
      default:
        return;
    }
  }
}

export const call = new Call();
