import { expect, test } from "vitest";
import { opensOnSetup } from "./progress";

const BLANK = { agent: null, dialog_model: null, settings_error: null };

test.each([
  ["a blank machine", {}, null, true],
  ["a new browser, where an agent is set", { agent: "Codex" }, null, false],
  ["a new browser, where a dialog model is set", { dialog_model: "small" }, null, false],
  ["a first run that stopped half way", { agent: "Codex" }, "repository", true],
  ["a first run that was left", {}, "left", false],
  ["broken settings", { settings_error: "line 2" }, "agent", false],
])("whether the console opens on the first run: %s", (_, status, stored, opens) => {
  expect(opensOnSetup({ ...BLANK, ...status }, stored)).toBe(opens);
});
