import { create } from "zustand";
import { recall, remember } from "../storage";
import { languageFor, loadLanguage, t, useLanguage } from "../strings";

const CHOICES = {
  theme: ["system", "light", "dark"],
  language: ["auto", "en", "zh"],
  talkButton: ["hold", "toggle"],
} as const;

type Choices = { -readonly [Name in keyof typeof CHOICES]: (typeof CHOICES)[Name][number] };
/**
 * What this browser remembers. `microphone` is a device's id, or empty for the system's choice. `language` is Wilco's
 * setting as it was last seen, so that the page starts in it.
 */
export type Preferences = Choices & { microphone: string };

function chosen<Name extends keyof Choices>(name: Name): Choices[Name] {
  const stored = recall("localStorage", name);
  return (CHOICES[name].find((choice) => choice === stored) ?? CHOICES[name][0]) as Choices[Name];
}

export const usePreferences = create<Preferences>(() => ({
  theme: chosen("theme"),
  language: chosen("language"),
  talkButton: chosen("talkButton"),
  microphone: recall("localStorage", "microphone") ?? "",
}));

export function prefer<Name extends keyof Preferences>(name: Name, value: Preferences[Name]): void {
  usePreferences.setState({ [name]: value });
  remember("localStorage", name, value);
}

function load(choice: Preferences["language"]): Promise<void> {
  return loadLanguage(choice === "auto" ? languageFor(navigator.languages) : choice);
}

/** Keeps the setting even if its words cannot be fetched now, so that a reload brings them. */
export function followLanguage(choice: Preferences["language"]): Promise<void> {
  prefer("language", choice);
  return load(choice);
}

function applyTheme({ theme }: Preferences): void {
  document.documentElement.dataset.theme = theme;
  for (const colour of document.querySelectorAll<HTMLMetaElement>("meta[name=theme-color]")) {
    const own = colour.dataset.theme;
    colour.media = theme === "system" ? `(prefers-color-scheme: ${own})` : theme === own ? "all" : "not all";
  }
}

/** Sets the page's theme and language, now and whenever they change. Resolves once there are words to show. */
export function applyPreferences(): Promise<void> {
  const root = document.documentElement;
  applyTheme(usePreferences.getState());
  usePreferences.subscribe(applyTheme);
  window.addEventListener("storage", () => usePreferences.setState({ theme: chosen("theme") }));
  useLanguage.subscribe(() => (root.lang = t.locale));
  return load(usePreferences.getState().language);
}
