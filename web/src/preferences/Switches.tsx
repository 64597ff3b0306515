import { Languages, SunMoon } from "lucide-react";
import type { ReactNode } from "react";
import { useCall } from "../call/store";
import { t } from "../strings";
import { Choice } from "../ui/Fields";
import { prefer, preferLanguage, usePreferences, type Preferences } from "./preferences";

function chooseLanguage(choice: Preferences["language"]): void {
  preferLanguage(choice).catch(() => useCall.setState({ problem: t.preferences.languageFailed }));
}

export function Switches(): ReactNode {
  const { theme, language } = usePreferences();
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
      <Choice icon={Languages} label={words.language} options={words.languages} value={language} set={chooseLanguage} />
    </div>
  );
}
