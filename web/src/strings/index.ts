import { create } from "zustand";
import type { english } from "./en";

type Translated<T> = T extends string
  ? string
  : T extends (...values: infer Values) => string
    ? (...values: Values) => string
    : { [Key in keyof T]: Translated<T[Key]> };

/** The shape of the English, which every language must fill. */
export type Strings = Translated<typeof english>;
export type Language = "en" | "zh";

/** Each language is a file of its own in the build, fetched only when it is used. */
const LANGUAGES: Record<Language, () => Promise<Strings>> = {
  en: async () => (await import("./en")).english,
  zh: async () => (await import("./zh")).chinese,
};

/** Every word of the console. It changes with the language, so read it while rendering, never at a module's top. */
export let t: Strings;

/** The language of `t`. A memoised component calls it, so as to be drawn again when that changes. */
export const useLanguage = create<Language | null>(() => null);

let wanted: Language | undefined;

export async function loadLanguage(language: Language): Promise<void> {
  wanted = language;
  const strings = await LANGUAGES[language]();
  if (wanted !== language) return;
  t = strings;
  useLanguage.setState(language);
}

/** The first of the browser's languages that the console has. */
export function languageFor(tags: readonly string[]): Language {
  const bases = tags.map((tag) => tag.toLowerCase().split("-")[0] ?? "");
  return bases.find((base): base is Language => Object.hasOwn(LANGUAGES, base)) ?? "en";
}
