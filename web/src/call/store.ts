import { create } from "zustand";
import type { MicrophoneState } from "../audio/microphone";
import type { SpeechView } from "../browser-speech/speech";
import { recall, remember } from "../storage";
import { LASTING } from "../surface";
import { emptyConversation, type Conversation } from "./conversation";

export type CallState = {
  conversation: Conversation;
  connection: "connecting" | "open" | "lost";
  handsFree: boolean;
  muted: boolean;
  /** From hanging up until the user next talks or types. */
  hungUp: boolean;
  holding: boolean;
  /** While `holding`: a tap began the turn, and another must end it. */
  latched: boolean;
  microphone: MicrophoneState;
  soundOff: boolean;
  /** No language has been chosen, so the voice is English whatever the page is. */
  languageIsUnset: boolean;
  /** False until a gesture has let the page make sound. */
  audible: boolean;
  /** Never stored: each page load needs its own click before anything can leave the machine. */
  browserSpeech: "unasked" | "considering" | "declined" | "on";
  browserLanguage: string;
  browser: SpeechView;
  draft: string;
  problem: string | null;
};

const ABOUT = ["project", "focus"] as const;
const recallAbout = (what: (typeof ABOUT)[number]): string | null => recall("sessionStorage", `about.${what}`) || null;

export const useCall = create<CallState>(() => ({
  conversation: { ...emptyConversation, about: { project: recallAbout("project"), focus: recallAbout("focus") } },
  connection: "connecting",
  handsFree: false,
  muted: false,
  hungUp: false,
  holding: false,
  latched: false,
  microphone: "closed",
  soundOff: recall("localStorage", "sound") === "off",
  languageIsUnset: false,
  audible: false,
  browserSpeech: "unasked",
  browserLanguage: globalThis.navigator?.language.startsWith("zh") ? "zh-CN" : "en-US",
  browser: { microphone: "closed", caption: "", speaking: false },
  draft: recall(LASTING, "draft") ?? "",
  problem: null,
}));

useCall.subscribe((state, before) => {
  if (state.draft !== before.draft) remember(LASTING, "draft", state.draft);
  for (const what of ABOUT) {
    const id = state.conversation.about[what];
    if (id !== before.conversation.about[what]) remember("sessionStorage", `about.${what}`, id ?? "");
  }
  if (state.soundOff !== before.soundOff) remember("localStorage", "sound", state.soundOff ? "off" : "on");
});

export function updateConversation(change: (conversation: Conversation) => Partial<Conversation>): void {
  useCall.setState(({ conversation }) => ({ conversation: { ...conversation, ...change(conversation) } }));
}

/** The microphone's loudness, 0 to 1. It changes fifty times a second, so it has a store of its own. */
export const useLevel = create<number>(() => 0);
