import { Languages, SunMoon } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { useCall } from "../call/store";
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
  const change = useWrite((chosen: Preferences["language"]) => api.changeSettings({ "voice.language": chosen }));
  const onError = ({ message }: Error): void => useCall.setState({ problem: message });
  return (
    <Choice
      icon={Languages}
      label={t.preferences.language}
      options={t.preferences.languages}
      value={change.isPending ? change.variables : language}
      set={(chosen) => change.mutate(chosen, { onError })}
    />
  );
}
