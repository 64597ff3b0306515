/**
 * Puts scripted stand-ins for the Web Speech API, which is a cloud service, on the global object. It uses nothing
 * from outside itself, so that it can also be sent to a page.
 */
export function scriptBrowserSpeech() {
  type Handler = ((event?: object) => void) | null;
  const sessions: Recognition[] = [];
  const spoken: Utterance[] = [];
  let current: Utterance | undefined;

  class Recognition {
    lang = "";
    continuous = false;
    running = false;
    stopped = false;
    onaudiostart: Handler = null;
    onresult: Handler = null;
    onerror: Handler = null;
    onend: Handler = null;
    start() {
      this.running = true;
      sessions.push(this);
      queueMicrotask(() => this.running && this.onaudiostart?.());
    }
    stop() {
      this.stopped = true;
    }
    abort() {
      this.end("aborted");
    }
    end(error?: string) {
      this.running = false;
      if (error) this.onerror?.({ error });
      this.onend?.();
    }
  }

  class Utterance {
    lang = "";
    voice?: { name: string };
    onend: Handler = null;
    onerror: Handler = null;
    constructor(readonly text: string) {}
  }

  function running() {
    const session = sessions.findLast((session) => session.running);
    if (!session) throw new Error("Nothing is listening.");
    return session;
  }

  const script = {
    sessions,
    spoken,
    voices: [
      { name: "remote English", lang: "en-US", localService: false, default: true },
      { name: "local English", lang: "en-GB", localService: true, default: false },
      { name: "Cantonese", lang: "zh-HK", localService: false, default: false },
      { name: "Mandarin", lang: "zh-CN", localService: false, default: false },
    ],
    listening: () => sessions.some((session) => session.running),
    speaking: () => current?.text,
    hear(transcript: string, isFinal = true) {
      running().onresult?.({ results: [Object.assign([{ transcript }], { isFinal })] });
    },
    endSession: (error?: string) => running().end(error),
    endClause(error?: string) {
      const utterance = current;
      if (!utterance) throw new Error("Nothing is being spoken.");
      current = undefined;
      (error ? utterance.onerror : utterance.onend)?.({ error });
    },
  };
  Object.assign(globalThis, { SpeechRecognition: undefined, webkitSpeechRecognition: Recognition });
  Object.assign(globalThis, { SpeechSynthesisUtterance: Utterance, speechScript: script });
  Object.defineProperty(globalThis, "speechSynthesis", {
    configurable: true,
    value: {
      getVoices: () => script.voices,
      speak: (utterance: Utterance) => spoken.push((current = utterance)),
      // As in Safari, a cancelled utterance reports a normal end.
      cancel: () => current && script.endClause(),
    },
  });
  return script;
}

declare global {
  var speechScript: ReturnType<typeof scriptBrowserSpeech>;
}
