import type { Briefing, Outbox } from "../src/wire";
import { scriptedAgent } from "./support/daemon";
import { finishedTask, MEND, startShop } from "./support/shop";
import { expect, test } from "./support/test";

test("a push's link outlasts signing in, and opens a briefing that can be heard", async ({
  daemon,
  push,
  user,
  traffic,
  page,
}) => {
  daemon.configure(scriptedAgent([MEND, { say: "DECISION: Kept it short BECAUSE: it is a sign" }]));
  daemon.setSecrets(await push.listen());
  await startShop(daemon);
  const { id } = await finishedTask(daemon);
  await expect.poll(() => push.received).toHaveLength(1);
  const link = `${daemon.url}#/tasks/${id}/briefing`;
  expect(push.received[0]?.click).toBe(link);

  await page.goto(link);
  await expect(page.getByRole("main")).toContainText("not signed in");
  await user.open(daemon);
  await expect(page).toHaveURL(link);
  const briefing = await daemon.request<Briefing>(`tasks/${id}/briefing`);
  for (const layer of Object.values(briefing)) await expect(user.zone("Briefing")).toContainText(layer);
  await expect(user.zone("Briefing")).toBeInViewport();
  await user.calledBackTo("Ready for your review");
  await user.button("Listen to the decisions").click();
  await traffic.heard(/Kept it short/);
});

test("a failing push shows on every page, and calls are tested, held and acknowledged", async ({
  daemon,
  push,
  user,
  traffic,
  page,
}) => {
  daemon.configure(scriptedAgent([MEND]));
  daemon.setSecrets(await push.listen());
  push.working = false;
  await startShop(daemon);
  await finishedTask(daemon);
  const outbox = () => daemon.request<Outbox>("callbacks");
  await expect.poll(outbox).toMatchObject({ calls: [{ failures: [{ notifier: "ntfy" }] }] });
  await user.open(daemon);
  await user.button("Sound off").click();
  const { menu } = user;
  await expect(menu.getByRole("img", { name: "A notification could not be sent" })).toBeVisible();

  await user.visit("Callbacks");
  const calls = page.getByRole("list", { name: "Open calls" });
  await expect(calls).toContainText(/Mend the greeting.*Ready for your review.*ntfy\) failed.*Next try: \d.*503/s);
  await user.button("Send a test").click();
  await expect(user.zone("When you are away")).toContainText(/Test failed.*503/);
  await user.expectAccessible();
  await calls.getByRole("button", { name: "Got it" }).click();
  await expect(calls).toContainText("Acknowledged");
  await expect(user.button("Got it")).toBeHidden();
  push.working = true;
  await user.button("Send a test").click();
  await expect(user.zone("When you are away")).toContainText("Test sent");
  expect(push.received).toHaveLength(1);

  await user.button("Hold for an hour").click();
  await expect(menu.getByRole("img", { name: /Held until/ })).toBeVisible();
  await finishedTask(daemon, { goal: "Mend the sign" });
  await expect(user.notices).toContainText("Mend the sign");
  await user.button("Resume calls").click();
  await expect(menu.getByRole("img", { name: /Held until/ })).toBeHidden();
  const sounds = () =>
    traffic.received.flatMap((sent) => (sent.type === "callback" && /sign/.test(sent.text) ? [sent.sound] : []));
  await expect.poll(sounds).toEqual(["none", "speech"]);
  await expect(user.notices.getByText("Mend the sign")).toHaveCount(1);
});

test("with the chime set, two calls at once ring once and nothing is spoken", async ({
  daemon,
  user,
  traffic,
  page,
}) => {
  daemon.configure(scriptedAgent([MEND]), { callbacks: 'announce = "chime"' });
  await startShop(daemon);
  await user.open(daemon);
  await user.button("Turn on sound for callbacks").click();
  const notes = await page.evaluateHandle(() => {
    const started: string[] = [];
    const { start } = OscillatorNode.prototype;
    OscillatorNode.prototype.start = function (when) {
      started.push(this.context.state);
      start.call(this, when);
    };
    return started;
  });
  await daemon.request("callbacks/hold", { minutes: 60 });
  for (const goal of ["Mend the greeting", "Mend the sign"]) await finishedTask(daemon, { goal });
  await user.button("Show 1 more notice").click();
  await expect(user.button("Got it")).toHaveCount(2);
  expect(await notes.jsonValue()).toEqual([]);

  await daemon.request("callbacks/resume", {});
  await expect
    .poll(() => traffic.received.filter((sent) => sent.type === "callback" && sent.sound === "chime"))
    .toHaveLength(2);
  await expect.poll(() => notes.jsonValue()).toEqual(["running", "running"]);
  expect(traffic.utterances.size).toBe(0);
});
