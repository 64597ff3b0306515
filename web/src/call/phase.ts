import type { CallState } from "./store";

export type Phase =
  | "connecting"
  | "lost"
  | "elsewhere"
  | "noVoice"
  | "opening"
  | "holding"
  | "recording"
  | "hearing"
  | "transcribing"
  | "thinking"
  | "speaking"
  | "suspended"
  | "muted"
  | "listening"
  | "ready";

/** The one word for what the call is doing. It never says "listening" unless speech would be heard. */
export function phaseOf(state: CallState, voiceReady: boolean): Phase {
  const { connection, conversation, holding, handsFree, muted, browser } = state;
  const inBrowser = state.browserSpeech === "on";
  const { microphone } = inBrowser ? browser : state;
  if (connection !== "open") return connection;
  if (!conversation.hasFloor) return "elsewhere";
  if (!voiceReady && !inBrowser && (holding || handsFree)) return "noVoice";
  if (microphone === "opening" && (holding || handsFree)) return "opening";
  if (holding) return state.latched ? "recording" : "holding";
  if (browser.speaking) return "speaking";
  if (browser.caption !== "") return "hearing";
  if (conversation.activity !== "idle") return conversation.activity;
  if (conversation.suspended && (handsFree || conversation.entries.length > 0)) return "suspended";
  if (handsFree && muted) return "muted";
  if (handsFree) return inBrowser && microphone === "closed" ? "opening" : "listening";
  return "ready";
}
