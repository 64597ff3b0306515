import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { scriptBrowserSpeech } from "./support/browser-speech";
import { scriptedAgent } from "./support/daemon";
import { expect, test } from "./support/test";

const SECRET = "someone@example.invalid";

test("with no voice in the daemon, the browser's speech is offered and carries a call", async ({
  daemon,
  user,
  traffic,
  page,
}) => {
  const emptyHub = createServer((_, response) => response.writeHead(404).end()).unref();
  await once(emptyHub.listen(0, "127.0.0.1"), "listening");
  daemon.withoutModels(`http://127.0.0.1:${(emptyHub.address() as AddressInfo).port}`);
  daemon.configure(scriptedAgent([{ write: "greeting.txt", text: "hello\n" }]));
  await daemon.start({ waitForVoice: false });
  await page.addInitScript(scriptBrowserSpeech);
  await user.open(daemon);

  const listening = () => page.evaluate(() => speechScript.listening());
  const speaking = () => page.evaluate(() => speechScript.speaking());
  const spoken = () => page.evaluate(() => speechScript.spoken.map(({ text }) => text).join(" "));
  const lastTurn = () => traffic.sent.findLast(({ type }) => type === "text");
  const say = async (text: string, final = true) => {
    await expect.poll(listening).toBe(true);
    await page.evaluate(({ text, final }) => speechScript.hear(text, final), { text, final });
  };
  const hearOut = async () => {
    await expect.poll(speaking).toBeDefined();
    const step = async () => {
      await page.evaluate(() => speechScript.speaking() && speechScript.endClause());
      return user.callBar.innerText();
    };
    await expect.poll(step, { intervals: [50] }).not.toContain("Speaking");
  };

  await expect(user.notices).toContainText("Voice is off, but typing works");
  emptyHub.close();
  await expect(user.notices).toContainText(/may then leave this machine.*browser's maker/);
  await user.expectAccessible();
  await user.type("Status");
  await expect.poll(() => traffic.utterance(1).ended).toBe(true);
  expect([await spoken(), await listening()]).toEqual(["", false]);

  await expect(user.button("Use browser speech")).toBeHidden();
  await user.button("Show 1 more notice").click();
  await user.button("Use browser speech").click();
  await expect(user.callBar).toContainText(/Browser speech is on.*browser's maker/);
  await user.expectAccessible();
  await user.button("Start call").click();
  await say("note this for", false);
  await expect(user.conversation).toContainText("note this for");
  await say("note this for me buy stamps");
  await expect.poll(speaking).toBeDefined();
  expect(await listening()).toBe(false);
  await hearOut();
  expect(await spoken()).toMatch(/buy stamps/i);
  await say("yes");
  await expect(user.conversation).toContainText("Accepted");
  expect(lastTurn()).toEqual({ type: "text", text: "yes" });
  await hearOut();

  await say("note this for me sell the house");
  await expect.poll(speaking).toBeDefined();
  await page.keyboard.press("Escape");
  await expect(user.conversation.locator("s")).toContainText(/sell the house/i);
  expect(await speaking()).toBeUndefined();
  await say("yes");
  await expect.poll(lastTurn).toEqual({ type: "text", text: "yes", over_speech: true });
  await expect.poll(speaking).toBeDefined();
  await user.button("Stop").click();
  await expect.poll(listening).toBe(true);
  await expect(user.card("Note")).toContainText(/sell the house/i);
  expect(await daemon.request("cards")).toMatchObject([{ text: expect.stringMatching(/sell the house/i) }]);
  await page.evaluate(() => speechScript.endSession("not-allowed"));
  await expect(user.notices).toContainText(/microphone is blocked/);

  await user.button("Hold to talk").hover();
  await page.mouse.down();
  await say(`note this for me write to ${SECRET}`);
  await page.mouse.up();
  await page.evaluate(() => speechScript.endSession());
  await expect(user.card("Note").first()).toContainText(SECRET);
  await hearOut();
  expect(await spoken()).toMatch(/needs a tap/i);
  expect(await spoken()).not.toContain(SECRET);
  await user.card("Note").first().getByRole("button", { name: "Discard" }).click();
  await hearOut();

  const path = daemon.repository("shop", { "greeting.txt": "helo\n" });
  await daemon.request("projects", { path, verify: [{ name: "verify", argv: ["true"] }] });
  await daemon.request("tasks", { project: "shop", goal: "Mend it", acceptance: ["It says hello"] });
  await hearOut();
  expect(await spoken()).toMatch(/ready for your review/i);
  await expect.poll(() => traffic.sent.at(-1)).toMatchObject({ type: "callback_ack" });
  expect(traffic.microphoneMs).toBe(0);
  expect(traffic.sent.findLast(({ type }) => type === "hello")).toMatchObject({ mode: "text", aloud: true });

  await user.button("Start call").click();
  await expect.poll(listening).toBe(true);
  await user.button("Turn off").click();
  await expect(user.callBar).not.toContainText("Browser speech is on");
  expect(await listening()).toBe(false);
  await user.button("Call options").click();
  await user.button("Browser speech").click();
  await user.button("Use browser speech").click();
  await page.reload();
  await user.button("Show 1 more notice").click();
  await expect(user.button("Use browser speech")).toBeVisible();
});
