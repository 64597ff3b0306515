import { afterEach, expect, test } from "vitest";
import { languageFor, loadLanguage, t } from ".";
import { dayName } from "../format";
import { english } from "./en";
import { chinese } from "./zh";

afterEach(() => loadLanguage("en"));

/** Each string by its path. A function stands as its source, which holds its words. */
function flatten(value: unknown, path = ""): [string, string][] {
  if (typeof value !== "object" || value === null) return [[path, String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, path ? `${path}.${key}` : key));
}

const translated = new Map(flatten(chinese));

test("only names and code are left without Chinese", () => {
  const left = [...translated].filter(([, text]) => !/[\p{Script=Han}：，、]/u.test(text)).map(([path]) => path);
  expect(left.sort()).toEqual(
    [
      "browserSpeech.languages.en-US",
      "locale",
      "pack.sandboxes.bubblewrap",
      "pack.sandboxes.landlock",
      "obligation.owners.wilco",
      "preferences.languages.en",
      "product",
      "spending.of",
      "audit.actors.service",
    ].sort(),
  );
});

test("a translation keeps each command and setting as it is", () => {
  const code = (text = ""): string[] => (text.includes("=>") ? [] : (text.match(/`[^`]+`/g) ?? []).sort());
  const withCode = flatten(english).filter(([, text]) => code(text).length > 0);
  expect(withCode.length).toBeGreaterThan(5);
  for (const [path, text] of withCode) expect(code(translated.get(path)), path).toEqual(code(text));
});

test.each([
  [["zh-CN", "en"], "zh"],
  [["fr", "ZH-Hant-TW", "en"], "zh"],
  [["en-GB", "zh"], "en"],
  [["fr", "constructor"], "en"],
  [[], "en"],
])("a browser that wants %j gets %s", (tags, language) => {
  expect(languageFor(tags)).toBe(language);
});

test("the language asked for last wins, and dates follow it", async () => {
  await Promise.all([loadLanguage("zh"), loadLanguage("en")]);
  expect(t.locale).toBe("en");
  await loadLanguage("zh");
  const now = new Date(2027, 2, 13);
  expect([dayName("2027-03-14", now), dayName("2027-03-29", now)]).toEqual(["明天", "3月29日周一"]);
});
