import { Globe } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { t } from "../strings";
import { onPhone } from "../surface";
import { Notice } from "../ui/Notice";
import type { VoiceStatus } from "../wire";
import { recognitionClass } from "./listener";
import { canSynthesise } from "./reader";

/** What the browser's speech would send away. Null if the browser has none. */
function disclosure(): { offer: string; label: string } | null {
  const words = t.browserSpeech;
  if (recognitionClass()) return words.disclosures.both;
  return canSynthesise() ? words.disclosures.synthesisOnly : null;
}

/** The offer of the browser's speech. It is made unasked only while the daemon has no voice. */
export function useBrowserSpeechOffer(voice: VoiceStatus | undefined): { text: string; actions: ReactNode } | null {
  const choice = useCall((state) => state.browserSpeech);
  const words = t.browserSpeech;
  const offer = disclosure()?.offer;
  const needed = offer && (voice?.state === "failed" || voice?.state === "downloading");
  if (onPhone || (choice !== "considering" && !(choice === "unasked" && needed))) return null;
  const actions = (
    <>
      {offer && <button onClick={() => call.setBrowserSpeech(true)}>{words.accept}</button>}
      <button onClick={() => useCall.setState({ browserSpeech: "declined" })}>{words.decline}</button>
    </>
  );
  return { text: offer ?? words.missing, actions };
}

/** Shown for as long as the browser's speech is on. */
export function BrowserSpeechLabel(): ReactNode {
  const language = useCall((state) => state.browserLanguage);
  const on = useCall((state) => state.browserSpeech === "on");
  if (!on) return null;
  const words = t.browserSpeech;
  return (
    <Notice tone="orange" icon={Globe} text={disclosure()?.label ?? words.missing}>
      {recognitionClass() && (
        <select
          aria-label={words.language}
          title={words.language}
          value={language}
          onChange={({ target }) => useCall.setState({ browserLanguage: target.value })}
        >
          {Object.entries(words.languages).map(([tag, name]) => (
            <option key={tag} value={tag} lang={tag}>
              {name}
            </option>
          ))}
        </select>
      )}
      <button onClick={() => call.setBrowserSpeech(false)}>{words.turnOff}</button>
    </Notice>
  );
}
