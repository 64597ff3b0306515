import type { Page } from "@playwright/test";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { SpeechModels, Status } from "../src/wire";
import { checkout, type Daemon } from "./support/daemon";
import { MEND } from "./support/shop";
import { expect, test } from "./support/test";

const KEY = "sk-test-4f9a1c77e2b04d55";
const JARGON = /\b(slot|plan|endpoint)s?\b/i;

test.use({ firstVisit: true });

const link = (page: Page, name: string) => page.getByRole("main").getByRole("link", { name, exact: true });
const arrive = (page: Page, daemon: Daemon) => page.goto(`${daemon.url}#token=${daemon.token}`);

/** The scripted agent, under the name of one that Wilco looks for. */
function installAgent(daemon: Daemon) {
  // Beside its launcher, since the sandbox shows an agent only its own folder.
  const script = join(daemon.scratch, "bin/agent.mjs");
  const steps = JSON.stringify([{ ...MEND, when: "greeting" }, { say: "ready" }]);
  daemon.install("gemini", `exec '${process.execPath}' '${script}' '${steps}' "$@"`);
  copyFileSync(join(checkout, "daemon/agents/tests/scripted-agent.mjs"), script);
}

/** Every press of the mouse's button, across reloads. */
async function countClicks(page: Page) {
  const counter = { clicks: 0 };
  await page.exposeFunction("clicked", () => counter.clicks++);
  await page.addInitScript("addEventListener('pointerdown', () => clicked(), true)");
  return counter;
}

test("from an empty home to a task in review, by voice, in 12 clicks", async ({ daemon, user, page }) => {
  installAgent(daemon);
  daemon.repository("shop", { "greeting.txt": "helo\n", Makefile: "test:\n\tgrep hello greeting.txt\n" });
  await daemon.start();
  const counter = await countClicks(page);
  const at = async (title: string) => {
    await user.reaches(title);
    await expect(page.locator(".loading")).toHaveCount(0);
    await expect(page.getByRole("main")).not.toContainText(JARGON, { useInnerText: true });
    await user.expectAccessible();
  };
  await arrive(page, daemon);

  await at("Hello, I'm Wilco");
  await expect(page.getByRole("navigation")).toHaveAccessibleName("Steps");
  await user.sayHolding("today", () => user.button("Start talking").click());
  await expect(page.getByRole("definition")).toHaveText([/what's on today/i, /\w/]);
  await link(page, "Continue").click();

  await at("Pick your coding agent");
  await user.button("Use Gemini CLI").click();
  await expect(user.row("Gemini CLI")).toContainText(/It answered.*In use/);
  await expect(user.row("Gemini CLI")).not.toContainText("logged out");
  await expect(user.button("Run a tiny task")).toBeVisible();
  await link(page, "Continue").click();

  await at("Pick a repository");
  await user.button("Choose shop").click();
  await expect(user.zone("Add shop?")).toContainText("make test");
  await at("Add shop?");
  await user.button("Accept and add").click();

  await at("Connect your terminal");
  // As when the browser was closed, and `wilco open` is run the next day.
  await page.goto("about:blank");
  await arrive(page, daemon);
  await user.reaches("Connect your terminal");
  await link(page, "Skip").click();
  await at("Extras, if you like");
  await link(page, "Skip").click();

  await at("What should change in shop?");
  await user.sayHolding("goal", () => user.button("Say it").click());
  await user.button("I'm done").click();
  await expect(user.button("New task")).toBeEnabled();
  await expect(page.getByLabel("The change")).toHaveValue(/^Fix the spelling of the greeting\.?$/i);
  await user.button("New task").click();
  await expect(user.card("Decision pack")).toContainText("Fix the spelling of the greeting");
  await page.reload();
  await user.card("Decision pack").getByRole("button", { name: /sign/i }).click();
  await user.reaches("Ready for your review");
  await expect(page.getByRole("main")).toContainText("greeting.txt");
  expect(counter.clicks).toBe(12);

  await page.goto("about:blank");
  await arrive(page, daemon);
  await expect(user.input).toBeVisible();
});

test("with no speech models and no agent, it says what to do, and ends in a note", async ({ daemon, user, page }) => {
  const stalled = createServer((_, response) => response.writeHead(200).write("."));
  await once(stalled.unref().listen(0, "127.0.0.1"), "listening");
  daemon.withoutModels(`http://127.0.0.1:${(stalled.address() as AddressInfo).port}`);
  await daemon.start({ waitForVoice: false });
  await arrive(page, daemon);
  await expect(page.getByRole("main")).toContainText("still downloading");
  await expect(user.button("Start talking")).toBeDisabled();
  await link(page, "Skip").click();
  await user.reaches("No coding agent was found");
  await expect(page.getByRole("group", { name: "Codex" })).toContainText("npm install -g @openai/codex");
  daemon.install("gemini", "echo 'Please log in' >&2; exit 1");
  await user.button("Look again").click();
  await user.button("Use Gemini CLI").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/nothing was changed.*log in/is);
  expect(await daemon.request<Status>("status")).toMatchObject({ agent: null });
  await link(page, "Back").click();
  await user.reaches("Hello, I'm Wilco");

  await link(page, "Try it").click();
  await page.getByLabel("Your note").fill("Call the dentist on Friday");
  await page.keyboard.press("Enter");
  await expect(user.zone("Yours to do")).toContainText("Call the dentist");
  await user.visit("Settings");
  await link(page, "Open the first run").click();
  await user.reaches("Hello, I'm Wilco");
  stalled.closeAllConnections();
});

test("a refused microphone is explained, a wrong key is not kept, and a right one talks", async ({
  daemon,
  model,
  user,
  page,
}) => {
  await model.listen();
  model.onlyKey = KEY;
  model.answer(["Ready."]);
  daemon.setSecrets("MINE_API_KEY=sk-test-expired-00000000\n");
  daemon.configure(
    `[providers.api.mine]\nbase_url = "http://127.0.0.1:${model.port}/v1"\napi_key = "env:MINE_API_KEY"`,
  );
  await daemon.start();
  await page.addInitScript(() => {
    navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("No", "NotAllowedError"));
  });
  await arrive(page, daemon);
  await user.button("Start talking").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("The microphone is blocked");
  await expect(user.notices).not.toContainText("microphone");
  await expect(user.button("Start talking")).toBeEnabled();

  await link(page, "Extras").click();
  await user.button("Add an API key").click();
  await page.getByLabel("Service").selectOption("mine");
  const key = page.getByLabel("API key", { exact: true });
  await key.fill("sk-test-wrong-0000000000");
  await key.press("Enter");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("Incorrect API key");
  expect(readFileSync(join(daemon.scratch, "data/.env"), "utf8")).not.toContain("wrong");
  await key.fill(KEY);
  await key.press("Enter");
  await expect(user.row("billed to your API key")).toContainText("scripted");
  await expect(page.getByRole("main")).not.toContainText(JARGON, { useInnerText: true });
  await user.button("Use mine").click();
  await expect(user.zone("Dialog model")).toContainText(/scripted.*In use/);

  await link(page, "Just look around").click();
  await expect(user.conversation).toContainText("any three things");
  await page.reload();
  await expect(user.input).toBeVisible();
});

test("the accurate recogniser shows as in use once it is here", async ({ daemon, user, page }) => {
  await daemon.start({ waitForVoice: false });
  // The real one is a download of 2.5 GB.
  await page.route("**/v1/speech", async (route) => {
    const speech = await daemon.request<SpeechModels>("speech");
    await route.fulfill({ json: { ...speech, recogniser: "parakeet-v3", offer: null } });
  });
  await arrive(page, daemon);
  await link(page, "Extras").click();
  await expect(user.zone("Sharper hearing")).toContainText(/parakeet-v3.*In use/);
  await expect(link(page, "Continue")).toBeVisible();
});

test.describe("in a Chinese browser", () => {
  test.use({ locale: "zh-CN" });

  test("the first step offers to listen in the page's language", async ({ daemon, user, page }) => {
    await daemon.start({ waitForVoice: false });
    await arrive(page, daemon);
    await user.button("改说中文").click();
    await expect(user.button("改说中文")).toBeHidden();
    expect(await daemon.request<Status>("status")).toMatchObject({ language: "zh" });
    await page.getByLabel("语言").selectOption("en");
    await user.reaches("Hello, I'm Wilco");
  });
});

test("setup commands can be removed at once, quiet hours are named, and a download is asked about", async ({
  daemon,
  user,
  page,
}) => {
  const emptyHub = createServer((_, response) => response.writeHead(404).end());
  await once(emptyHub.unref().listen(0, "127.0.0.1"), "listening");
  daemon.withoutModels(`http://127.0.0.1:${(emptyHub.address() as AddressInfo).port}`);
  daemon.repository("shop", {
    "package.json": '{"scripts":{"test":"node test.js"},"dependencies":{"zod":"3"}}',
    "package-lock.json": "{}",
  });
  await daemon.start({ waitForVoice: false });
  await arrive(page, daemon);
  await user.reaches("Hello, I'm Wilco");
  await page.getByLabel("Language").selectOption("zh");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("a download of 1.3 GB");
  await user.button("Cancel").click();
  expect(await daemon.request<Status>("status")).toMatchObject({ language: null });

  await link(page, "Repository").click();
  await user.button("Choose shop").click();
  await expect(page.getByRole("group", { name: /^Setup/ }).getByRole("button", { name: /^Remove.*npm/ })).toBeVisible();
  await daemon.request("settings", { "dnd.window": "22:00-07:00" });
  await link(page, "Terminal").click();
  await expect(page.getByRole("main")).toContainText("Your quiet hours are 22:00–07:00");

  await link(page, "Just look around").click();
  await page.getByLabel("Language").selectOption("zh");
  const banner = user.notices.getByRole("alert").getByRole("paragraph");
  await expect(banner).toContainText(/Voice is off.*404/);
  await expect(banner).not.toContainText(/wilco models|HF_ENDPOINT/);
  const askedAgain = once(emptyHub, "request");
  await user.notices.getByRole("button", { name: "Try again" }).click();
  await askedAgain;
  await expect(banner).toBeInViewport({ ratio: 1 });
  await user.button("Download and switch").click();
  await expect(page.locator("html")).toHaveAttribute("lang", "zh-CN");
});
