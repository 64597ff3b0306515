import { Globe, SlidersHorizontal } from "lucide-react";
import { useId, type ReactNode } from "react";
import { useMicrophones } from "../audio/use-microphones";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { prefer, usePreferences } from "../preferences/preferences";
import { t } from "../strings";
import { Choice } from "../ui/Fields";

export function CallOptions(): ReactNode {
  const id = useId();
  const { microphone, talkButton } = usePreferences();
  const microphones = useMicrophones(useCall((state) => state.microphone === "open"));
  const inBrowser = useCall((state) => state.browserSpeech === "on");
  const words = t.call.options;
  const names = Object.fromEntries(microphones.map(({ deviceId, label }) => [deviceId, label]));
  return (
    <>
      <button className="quiet icon-only" aria-label={words.label} title={words.label} popoverTarget={id}>
        <SlidersHorizontal />
      </button>
      <div className="call-options panel padded" id={id} popover="auto" role="group" aria-label={words.label}>
        {!inBrowser && (
          <Choice
            label={words.microphone}
            options={{ "": words.systemMicrophone, ...names }}
            value={microphone in names ? microphone : ""}
            set={(id: string) => call.chooseMicrophone(id)}
          />
        )}
        {!inBrowser && microphones.length === 0 && <p className="muted small">{words.unnamed}</p>}
        <Choice
          label={words.talkButton}
          options={words.talkButtons}
          value={talkButton}
          set={(way) => prefer("talkButton", way)}
        />
        {!inBrowser && (
          <button
            popoverTarget={id}
            popoverTargetAction="hide"
            onClick={() => useCall.setState({ browserSpeech: "considering" })}
          >
            <Globe />
            {t.browserSpeech.name}
          </button>
        )}
      </div>
    </>
  );
}
