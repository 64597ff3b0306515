import { expect, test } from "./support/test";
import { words } from "./support/words";

test("a note said hands-free over Opus is on Today, also after a restart", async ({ daemon, user, traffic, page }) => {
  await daemon.start();
  await user.open(daemon);
  await expect.poll(() => traffic.sent).toEqual([{ type: "hello", protocol: 1, mode: "text", language: "en" }]);
  await expect(user.button("Turn on sound for callbacks")).toBeVisible();
  await user.expectAccessible();

  await user.say("note");
  await expect(user.conversation).toContainText(words("note this for me"));
  await expect(user.card("Note")).toContainText(words("dentist on Friday"));
  const { played, audioMs } = await traffic.heard(/dentist/i);
  expect(traffic.format?.codec).toBe("opus");
  expect(played).toEqual(played.toSorted((a, b) => a - b));
  expect(played.length).toBeGreaterThan(audioMs / 150);
  expect(played.at(-1)).toBe(audioMs);

  await user.visit("Today");
  await user.say("yes");
  await expect(user.zone("Yours to do")).toContainText(words("dentist on Friday"));
  await expect(user.card("Note")).toBeHidden();
  expect(traffic.sockets).toBe(1);
  await user.button("Hang up").click();

  await user.visit("Talk");
  await daemon.stop();
  await expect(page.getByText("The connection to Wilco is lost")).toBeVisible();
  await user.type("What's on today?");
  await daemon.start();
  await expect(page.getByText("The connection to Wilco is lost")).toBeHidden();
  await expect(user.input).toHaveValue("What's on today?");
  await user.input.press("Enter");
  await traffic.heard(/dentist/i);

  await user.say("wrap-up");
  await expect(page.getByText("The session is closed")).toBeVisible();
  await user.button("Resume").click();
  await expect(user.callBar).toContainText("Listening");

  await page.reload();
  await user.visit("Today");
  await page.getByRole("button", { name: /Tick off.*dentist/i }).click();
  await expect(user.zone("Yours to do")).toContainText("No to-dos");
});

test("holding to talk works over PCM where there is no WebCodecs", async ({ daemon, user, traffic, page }) => {
  await page.addInitScript("delete window.AudioEncoder; delete window.AudioDecoder");
  await daemon.start();
  await user.open(daemon);

  await user.button("Hold to talk").hover();
  await user.sayHolding("note", () => page.mouse.down());
  await expect(user.card("Note")).toBeHidden();
  await page.mouse.up();
  await expect(user.conversation).toContainText(words("note this for me"));
  const sentWhileHeld = traffic.microphoneMs;
  const { played, audioMs } = await traffic.heard(/dentist/i);
  expect(traffic.format).toEqual({ codec: "pcm16", rate: await page.evaluate(() => new AudioContext().sampleRate) });
  expect(played.at(-1)).toBe(Math.ceil(audioMs - 0.001));
  expect(traffic.microphoneMs).toBe(sentWhileHeld);

  await user.type("no");
  await expect(user.conversation).toContainText("Declined");
  await user.visit("Today");
  await expect(user.zone("Yours to do")).toContainText("No to-dos");
});

test("the space bar talks, Escape cancels and Shift edits", async ({ daemon, user, traffic, page }) => {
  await daemon.start();
  await user.open(daemon);
  await user.sayHolding("status", () => page.keyboard.down("Space"));
  await page.keyboard.press("Escape");
  await page.keyboard.up("Space");
  await expect(user.callBar).toContainText("Ready");
  await expect(user.conversation).toBeEmpty();
  // Messages keep their order, so once this turn is answered every ending has been sent.
  await user.type("What's on today?");
  await expect.poll(() => traffic.utterances.size).toBeGreaterThan(0);
  expect(traffic.sent.filter(({ type }) => type === "talk_end")).toEqual([{ type: "talk_end", action: "cancel" }]);
  await expect(user.conversation).not.toContainText(/status/i);

  await page.reload();
  await expect(user.callBar).toContainText("Ready");
  const turns = user.conversation.locator(".from-user");
  await expect(turns).toHaveText([/What's on today\?/]);
  await user.sayHolding("today", () => page.keyboard.down("Space"));
  await page.keyboard.down("Shift");
  await page.keyboard.up("Space");
  await expect(user.input).toHaveValue(words("on today"));
  await expect(turns).toHaveCount(1);
});

test("a second tab takes the call, and the first can take it back", async ({ daemon, user, page, context }) => {
  await daemon.start();
  await user.open(daemon);
  await user.sayThroughDevice("status");
  await expect(user.conversation).toContainText(/status/i);

  const other = await context.newPage();
  await other.goto(daemon.url);
  await other.getByRole("button", { name: "Start call" }).click();
  await expect(page.getByText("Another tab or device has the call")).toBeVisible();
  await expect(user.button("Hang up")).toBeHidden();
  await user.button("Use this tab").click();
  await expect(other.getByText("Another tab or device has the call")).toBeVisible();
});
