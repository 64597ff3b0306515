import { Languages, SunMoon } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { useCall } from "../call/store";
import { downloadSize } from "../format";
import { t } from "../strings";
import { onPhone } from "../surface";
import { Choice } from "../ui/Fields";
import { prefer, usePreferences, type Preferences } from "./preferences";

export function Switches(): ReactNode {
  const theme = usePreferences((preferences) => preferences.theme);
  const words = t.preferences;
  return (
    <div className="switches">
      <Choice
        icon={SunMoon}
        label={words.theme}
        options={words.themes}
        value={theme}
        set={(theme) => prefer("theme", theme)}
      />
      {/* A phone changes no setting. */}
      {!onPhone && <LanguageSwitch />}
    </div>
  );
}

export function LanguageSwitch(): ReactNode {
  const language = usePreferences((preferences) => preferences.language);
  const change = useWrite(async ({ chosen, isAgreed }: { chosen: Preferences["language"]; isAgreed?: true }) => {
    const bytes = isAgreed ? 0 : (await api.speech()).bytes_to_switch[chosen];
    if (bytes === 0) await api.changeSettings({ "voice.language": chosen });
    return bytes;
  });
  const onError = ({ message }: Error): void => useCall.setState({ problem: message });
  return (
    <>
      <Choice
        icon={Languages}
        label={t.preferences.language}
        options={t.preferences.languages}
        value={change.isPending ? change.variables.chosen : language}
        set={(chosen) => change.mutate({ chosen }, { onError })}
      />
      {change.isSuccess && change.data > 0 && (
        <div className="download-question stack small" role="alert">
          <p>{t.preferences.languageDownload(downloadSize(change.data))}</p>
          <div className="row">
            <button
              className="primary compact"
              onClick={() => change.mutate({ ...change.variables, isAgreed: true }, { onError })}
            >
              {t.preferences.download}
            </button>
            <button className="compact" autoFocus onClick={() => change.reset()}>
              {t.common.cancel}
            </button>
          </div>
        </div>
      )}
    </>
  );
}
