import { expect, test } from "vitest";
import { emptyConversation } from "./conversation";
import { phaseOf } from "./phase";
import { useCall, type CallState } from "./store";

const inCall: CallState = { ...useCall.getState(), connection: "open", handsFree: true, microphone: "open" };

test.each<[string, Partial<CallState>, boolean]>([
  ["listening", {}, true],
  ["noVoice", {}, false],
  ["listening", { browserSpeech: "on", browser: { microphone: "open", caption: "", speaking: false } }, false],
  ["opening", { browserSpeech: "on" }, true],
  ["lost", { connection: "lost" }, true],
  ["opening", { microphone: "opening" }, true],
  ["recording", { holding: true, latched: true }, true],
  ["muted", { muted: true }, true],
  ["suspended", { conversation: { ...emptyConversation, suspended: true } }, true],
  ["elsewhere", { conversation: { ...emptyConversation, hasFloor: false } }, true],
])("a hands-free call shows as %s", (phase, change, voiceReady) => {
  expect(phaseOf({ ...inCall, ...change }, voiceReady)).toBe(phase);
});
