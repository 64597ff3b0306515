import { expect, test } from "./support/test";
import { words } from "./support/words";

declare global {
  var tracks: MediaStreamTrack[];
}

test("a microphone is chosen during a call and remembered, and muting closes it", async ({
  daemon,
  user,
  traffic,
  page,
}) => {
  await page.addInitScript(() => {
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    globalThis.tracks = [];
    navigator.mediaDevices.getUserMedia = async (wanted) => {
      const stream = await open(wanted);
      tracks.push(...stream.getTracks());
      return stream;
    };
  });
  const live = () =>
    page.evaluate(() => tracks.filter((track) => track.readyState === "live").map(({ label }) => label));
  await daemon.start();
  await user.open(daemon);
  await user.button("Start call").click();
  await expect.poll(live).toEqual(["Fake Default Audio Input"]);
  await user.button("Call options").click();
  await page.getByLabel("Microphone").selectOption("Fake Audio Input 2");
  await expect.poll(live).toEqual(["Fake Audio Input 2"]);
  const sent = traffic.microphoneMs;
  await expect.poll(() => traffic.microphoneMs).toBeGreaterThan(sent + 200);
  await user.expectAccessible();
  await page.keyboard.press("Escape");

  await user.button("Mute").click();
  await expect(user.callBar).toContainText("Muted");
  expect(await live()).toEqual([]);
  await user.button("Unmute").click();
  await expect.poll(live).toEqual(["Fake Audio Input 2"]);
  await page.reload();
  await user.button("Start call").click();
  await expect.poll(live).toEqual(["Fake Audio Input 2"]);
});

test("a turn tapped on and off is captioned on another page, with its delay", async ({
  daemon,
  user,
  traffic,
  page,
}) => {
  await daemon.start();
  await user.open(daemon);
  await user.button("Call options").click();
  await page.getByLabel("Talk button").selectOption("Tap to start, tap to send");
  await page.keyboard.press("Escape");
  await user.visit("Today");
  await user.button("Tap to talk").hover();
  const tap = () => page.mouse.down().then(() => page.mouse.up());
  await user.sayHolding("note", tap);
  await page.getByLabel("New note").press("Space");
  await expect(user.callBar).toContainText("Listening until you send");
  await tap();
  const captions = page.getByRole("group", { name: "Captions" });
  await expect(captions).toContainText(words("You note this for me"));
  await expect(captions).toContainText(/Wilco.*dentist/i);
  const timing = () => traffic.received.find((message) => message.type === "timing");
  await expect.poll(timing).toBeDefined();
  const shown = await user.callBar.getByText("Answered in").innerText();
  expect(Math.abs(Number(/[\d.]+/.exec(shown)) * 1000 - (timing()?.first_audio_ms ?? NaN))).toBeLessThan(6);
});
