import { loadLanguage } from ".";

await loadLanguage("en");
