import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SettingsForm, SpeechModels } from "../src/wire";
import { expect, test } from "./support/test";

test("only changed settings are saved, a refusal loses nothing, and a key is never shown", async ({
  daemon,
  user,
  page,
  traffic,
}) => {
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Settings");
  const main = page.getByRole("main");
  const form = () => daemon.request<SettingsForm>("settings");
  const field = (label: string) => main.getByLabel(label, { exact: true });
  const save = async () => {
    const sent = page.waitForRequest((request) => request.method() === "POST");
    await user.button("Save").click();
    return (await sent).postDataJSON();
  };
  const before = (await form()).values;
  // Each has a row, but for the language, which stands beside the theme.
  await expect(main.locator("li.setting")).toHaveCount(Object.keys(before).length - 1);
  await expect(main.getByRole("combobox", { name: /language/i })).toHaveCount(1);

  await field("Turns").fill("12");
  await field("Keep recordings").check();
  await field("Quiet hours").fill("at night");
  await save();
  await expect(field("Quiet hours")).toHaveAccessibleDescription(/two different times/);
  await expect(field("Quiet hours")).toBeFocused();
  await expect(main.getByRole("status")).toContainText("Nothing was saved");
  await user.expectAccessible();
  expect((await form()).values).toEqual(before);
  await page.reload();
  await expect(field("Turns")).toHaveValue("12");
  await field("Quiet hours").fill("");
  expect(await save()).toEqual({ "params.max_turns": 12, "privacy.store_audio": true });
  await expect(main.getByRole("status")).toContainText("Saved");
  expect((await form()).values).toEqual({ ...before, "params.max_turns": 12, "privacy.store_audio": true });
  await user.button("Reset: Turns").click();
  expect(await save()).toEqual({ "params.max_turns": null });
  await expect(field("Turns")).toHaveValue(String(before["params.max_turns"]));

  // Without a topic nothing is pushed.
  await field("ntfy token").fill("tk_not_a_real_token");
  await field("ntfy token").press("Enter");
  await expect(user.row("ntfy token").locator(".badge")).toHaveText("Set");
  await expect(field("ntfy token")).toHaveValue("");
  await user.button("Remove").click();
  await expect.poll(async () => (await form()).keys.NTFY_TOKEN).toBe(false);

  await daemon.stop();
  daemon.withoutModels("http://127.0.0.1:1");
  // Recording goes on only if the broken file asks for it too.
  daemon.configure("[privacy]\nstore_audio = true\n[params\n");
  await daemon.start({ waitForVoice: false });
  await expect(page.getByRole("alert").filter({ hasText: "Recovery-only" })).toContainText(/config\.toml: line \d/);
  await expect(main).toContainText(/config\.toml: line \d/);
  await user.button("Go back to what last worked").click();
  await expect(page.getByText("Recovery-only")).toBeHidden();
  await expect(field("Keep recordings")).toBeChecked();
  daemon.configure('[params]\nmax_turn = 3\n[voice]\nasr_model = "whisper-base"\ntts_voice = "en_US-john-medium"\n');
  await expect(main).toContainText("Did you mean params.max_turns?");
  await main.getByRole("combobox", { name: "Language", exact: true }).selectOption("zh");
  // A voice that knows no Chinese gives way to one that does, and the recogniser stays.
  await expect(main.getByRole("alert").filter({ hasText: /a download of 3\d\d MB/ })).toBeVisible();
  await user.button("Download and switch").click();
  await expect(main.getByRole("heading", { level: 1 })).toHaveText("设置");
  await expect.poll(() => traffic.sent.at(-1)).toMatchObject({ type: "hello", language: "zh" });
});

test("no setting is saved that Wilco would refuse, and what was typed stays", async ({ daemon, user, page }) => {
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Settings");
  const main = page.getByRole("main");
  const before = await daemon.request<SettingsForm>("settings");
  const refusals = [
    ["Voice speed", "5", /from 0.5 to 2/],
    ["Tasks at once", "0", /whole number from 1/],
    ["Tasks at once", "300", /whole number from 1/],
    ["Monthly budget", "1,5", /number/],
    ["Turns", "0", /no task can take a turn/],
    ["ntfy topic", "ntfy.sh/my-topic", /only the topic's name/],
  ] as const;
  for (const [label, typed, cause] of refusals) {
    const field = main.getByLabel(label, { exact: true });
    await field.fill(typed);
    await field.press("Enter");
    await expect(field).toHaveAccessibleDescription(cause);
    await expect(main.getByRole("alert")).toContainText(cause);
    await expect(main.getByRole("alert")).not.toContainText(/line \d|config\.toml|\b[uif](8|16|32|64)\b/);
    await expect(main.getByRole("alert")).toBeInViewport();
    await expect(field).toHaveValue(typed);
    expect(await daemon.request("settings")).toEqual(before);
    if (label !== "ntfy topic") await user.button("Cancel").click();
  }
});

test("recovery asks before it starts from the defaults, and keeps what is private", async ({ daemon, user, page }) => {
  daemon.configure("[privacy]\nstore_transcript = false\n[params\n");
  await daemon.start({ waitForVoice: false });
  await user.open(daemon);
  await user.visit("Settings");
  const form = () => daemon.request<SettingsForm>("settings");
  await user.button("Start from the defaults").press("Enter");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("privacy settings are kept");
  await user.expectAccessible();
  await page.keyboard.press("Enter");
  await expect(user.button("Start from the defaults")).toBeFocused();
  expect((await form()).problem).not.toBeNull();
  await page.keyboard.press("Enter");
  await user.button("Replace the settings").press("Enter");
  await expect(page.getByText("Recovery-only")).toBeHidden();
  expect(await form()).toMatchObject({ problem: null, values: { "privacy.store_transcript": false } });
});

test("a key whose line is broken is entered again on the page", async ({ daemon, model, user, page }) => {
  await model.listen();
  model.answer(["Ready."]);
  daemon.configure(`[models]
dialog = { provider = "api", via = "mine", model = "small" }
[providers.api.mine]
base_url = "http://127.0.0.1:${model.port}/v1"
api_key = "env:MINE_API_KEY"
`);
  daemon.setSecrets("MINE_API_KEY sk-test-old-000000000000\n");
  await daemon.start({ waitForVoice: false });
  await user.open(daemon);
  await user.visit("Settings");
  const field = user.zone("A key is missing").getByLabel("MINE_API_KEY");
  await field.fill("sk-test-new-000000000000");
  await user.expectAccessible();
  await field.press("Enter");
  await expect(field).toBeHidden();
  await expect(page.getByText("Recovery-only")).toBeHidden();
  expect(await daemon.request("status")).toMatchObject({
    settings_error: null,
    dialog_model: expect.stringContaining("small"),
  });
  expect(daemon.shell("cat data/.env").match(/sk-test-\w+/g)).toEqual(["sk-test-new"]);
});

test("a voice is tried before it is saved, and one that is not here is offered", async ({ daemon, user, page }) => {
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Settings");
  const main = page.getByRole("main");
  await main.getByLabel("Voice speed", { exact: true }).fill("2");
  const asked = page.waitForRequest("**/v1/speech/sample");
  await user.button("Try the voice").click();
  expect((await asked).postDataJSON()).toMatchObject({ voice: "auto", speed: 2 });
  await expect(user.button("Speaking…")).toBeDisabled();
  await expect(user.button("Try the voice")).toBeEnabled();
  await expect(main.getByRole("alert")).toHaveCount(0);

  const missing = (await daemon.request<SpeechModels>("speech")).voices.find((voice) => !voice.is_here);
  await main.getByLabel("Wilco's voice", { exact: true }).selectOption(missing?.name ?? "");
  await expect(main.getByRole("button", { name: /^Download \(\d+ MB\)$/ })).toBeVisible();
});

test("a downloaded model that is not needed can be deleted", async ({ daemon, user, page }) => {
  daemon.withoutModels("http://127.0.0.1:1");
  const folder = join(daemon.scratch, "models/whisper-small");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "model.safetensors.part"), Buffer.alloc(3e6));
  await daemon.start({ waitForVoice: false });
  await user.openSilent(daemon);
  await user.visit("Settings");
  await expect(page.getByRole("main")).toContainText("whisper-small · 3 MB");
  await user.button("Remove whisper-small").click();
  await user.expectAccessible();
  await user.button("Delete it").click();
  await expect(user.button("Remove whisper-small")).toBeHidden();
  expect(existsSync(folder)).toBe(false);
});
