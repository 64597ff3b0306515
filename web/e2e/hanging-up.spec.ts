import type { Today } from "../src/wire";
import { expect, test } from "./support/test";
import type { Traffic } from "./support/traffic";

const attention = ({ sent }: Traffic) =>
  sent.flatMap((message) => (message.type === "attention" ? message.present : []));
const countdowns = ({ received }: Traffic) =>
  received.flatMap((message) => (message.type === "countdown" ? [message.ms] : []));

test.beforeEach(async ({ daemon }) => {
  daemon.configure("", { countdownSeconds: 60 });
  await daemon.start();
});

test("hanging up during a read-back is silent without the daemon's help, and saves nothing", async ({
  daemon,
  user,
  traffic,
  page,
}) => {
  await page.addInitScript(() => {
    const post = MessagePort.prototype.postMessage;
    MessagePort.prototype.postMessage = function (this: MessagePort, message: { command?: { type: string } }) {
      if (message?.command) document.documentElement.dataset.playback = message.command.type;
      return post.call(this, message);
    };
  });
  await user.open(daemon);
  await user.button("Start call").click();
  await expect(user.callBar).toContainText("Listening");
  await user.type(`Note this for me, ${"buy stamps and envelopes, ".repeat(6)}and go home`);
  await expect.poll(() => traffic.saying(/stamps/)?.played.length, { intervals: [50] }).toBeGreaterThan(0);
  // Read within the click's own task, before any answer from the daemon could arrive.
  const hangUp = (button: HTMLElement) => (button.click(), document.documentElement.dataset.playback);
  expect(await user.button("Hang up").evaluate(hangUp)).toBe("reset");
  await expect(user.callBar).toContainText("Ready");
  expect(traffic.received).toContainEqual(expect.objectContaining({ type: "flush" }));

  await user.type("What's on today?");
  await traffic.heard(/nothing|wait/i);
  expect(countdowns(traffic)).toEqual([]);
  await expect(user.card("Note")).toBeVisible();
  expect((await daemon.request<Today>("today")).blue).toEqual([]);
});

test("no countdown runs while the microphone is muted, or out of sight with it closed", async ({
  daemon,
  user,
  traffic,
  page,
}) => {
  const hide = (hidden: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  const note = async (what: string) => {
    await user.type(`Note this for me, buy ${what}`);
    await traffic.heard(new RegExp(what));
    await expect(user.callBar).not.toContainText("Speaking");
  };
  await user.open(daemon);
  await hide(true);
  await note("stamps");
  await user.button("Discard").click();
  await expect(user.conversation).toContainText("Declined");
  await hide(false);

  await user.button("Start call").click();
  await user.button("Mute").click();
  await note("string");
  await user.button("Discard").click();
  await expect(user.card("Note")).toBeHidden();
  expect(countdowns(traffic)).toEqual([]);

  await user.button("Unmute").click();
  await note("glue");
  await expect(user.button("Wait")).toBeVisible();
  await user.button("Mute").click();
  await expect(user.button("Wait")).toBeHidden();
  expect(countdowns(traffic)).toEqual([60_000, null]);
  expect(attention(traffic)).toEqual([false, true, false, true, false]);
});
