import { shallow } from "zustand/shallow";
import { joinWords, onMessage } from "../call/conversation";
import { updateConversation, useCall, type CallState } from "../call/store";
import { t } from "../strings";
import { BrowserSpeech, type SpeechEvents, type Wanted } from "./speech";

const { getState: state, setState: set } = useCall;

function wantedBy(call: CallState): Wanted {
  const aloud = call.browserSpeech === "on" && !call.soundOff;
  const online = aloud && call.connection === "open";
  const handsFree = call.handsFree && !call.muted && !call.conversation.suspended;
  const listening = call.holding ? "held" : handsFree ? "handsFree" : "no";
  return {
    aloud,
    listening: online ? listening : "no",
    language: call.browserLanguage,
    callbacks: call.conversation.callbacks,
  };
}

/** The browser's speech, following the call's state and writing to it. */
export function connectBrowserSpeech(
  call: Pick<SpeechEvents, "said" | "callbackHeard"> & { stopListening: () => void },
): BrowserSpeech {
  const speech = new BrowserSpeech({
    said: call.said,
    callbackHeard: call.callbackHeard,
    show: (change) => {
      const browser = { ...state().browser, ...change };
      if (!shallow(browser, state().browser)) set({ browser });
    },
    drafted: (text) => set({ draft: joinWords(state().draft, text) }),
    cut: (utterance, heard) => updateConversation((now) => onMessage(now, { type: "flush", utterance, heard })),
    idle: () => updateConversation(() => ({ suspended: true })),
    listeningFailed: (fault) => {
      call.stopListening();
      set({ problem: t.browserSpeech.listening[fault] });
    },
    readingFailed: (fault) => set({ problem: t.browserSpeech.reading[fault] }),
  });
  useCall.subscribe((now, before) => {
    if (!shallow(wantedBy(now), wantedBy(before))) speech.want(wantedBy(now));
  });
  return speech;
}
