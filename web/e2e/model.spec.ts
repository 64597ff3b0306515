import { expect, test } from "./support/test";

const LONG_ANSWER = [
  "The moon has no weather at all. ",
  "There is no air there to carry wind, clouds or rain. ",
  "Its days are hotter than boiling water, and they last for two weeks. ",
  "Its nights are colder than any winter on earth, and they last just as long. ",
  "Footprints stay in the dust for a million years, since nothing blows them away. ",
  "That is the end of the forecast.",
];

test("talking over a streamed reply stops it, and the rest is unheard", async ({ daemon, model, user, traffic }) => {
  daemon.configure(await model.listen());
  await daemon.start();
  await user.open(daemon);

  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  model.answer([...LONG_ANSWER.slice(0, 2), held, ...LONG_ANSWER.slice(2)]);
  await user.say("question");
  await expect(user.conversation).toContainText("The moon has no weather at all.");
  release();
  await expect.poll(() => traffic.saying(/no weather/)?.played.at(-1)).toBeGreaterThan(2000);
  await expect(user.callBar).toContainText("Speaking");

  model.answer(["Go ahead, I am listening."]);
  await user.say("interrupt");
  await expect(user.conversation.locator("s")).toBeVisible();
  await expect(user.conversation.locator("s")).not.toContainText("The moon");
  await traffic.heard(/I am listening/);

  const cut = traffic.saying(/no weather/);
  expect(cut?.played.at(-1)).toBeLessThan(cut?.audioMs ?? 0);
  const history = JSON.stringify(model.requests.at(-1)?.messages);
  expect(history).toContain("no weather at all");
  expect(history).not.toContain("end of the forecast");
});

test("typed with the sound off, the model's tool calls reach the daemon", async ({ daemon, model, user, traffic }) => {
  daemon.configure(await model.listen());
  await daemon.start();
  await user.open(daemon);
  await user.button("Sound off").click();

  const note = "Water the <b>ferns</b>";
  model.answer({ tool: "note", input: { text: note } });
  await user.type("The ferns look dry, and I keep forgetting them");
  await expect(user.card("Note")).toContainText(note);
  await user.button("Add to Today").click();
  await expect(user.conversation).toContainText("Accepted");

  model.answer(({ messages }) => {
    const last = messages.at(-1);
    if (last?.role !== "tool") return { tool: "today", input: {} };
    return [last.content?.includes("ferns") ? "The plants are on your list." : "Your list is empty."];
  });
  await user.type("Did the gardening make it onto my list, do you know?");
  await expect(user.conversation).toContainText("The plants are on your list.");
  expect(traffic.format).toBeNull();
  await user.visit("Today");
  await expect(user.zone("Yours to do")).toContainText(note);
  await user.expectAccessible();
});

test("a reload keeps the talk and the model's history, and a copied tab has its own", async ({
  daemon,
  model,
  user,
  page,
}) => {
  daemon.configure(await model.listen());
  await daemon.start();
  await user.openSilent(daemon);
  model.answer(["It has none at all."]);
  await user.type("Does the moon have any weather?");
  await expect(user.conversation).toContainText("It has none at all.");
  await expect(user.callBar).toContainText("Ready");

  // As with "Duplicate tab", it starts with a copy of the first one's storage.
  const [copy] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open(location.href))]);
  await expect(copy.getByRole("region", { name: "Call", exact: true })).toContainText("Ready");
  await copy.getByRole("textbox", { name: "Message" }).fill("Why do cats purr so loudly?");
  await copy.keyboard.press("Enter");
  await expect(copy.getByRole("log")).toContainText(/cats purr.*none at all/);
  await expect(copy.getByRole("log")).not.toContainText("moon");
  await copy.close();

  await page.reload();
  await expect(user.conversation).toContainText(/moon have any weather.*none at all/);
  expect(await page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }]))).not.toContain("moon");
  model.answer(["A little."]);
  await user.type("And does Mars have any?");
  await expect(user.conversation).toContainText("A little.");
  const history = JSON.stringify(model.requests.at(-1)?.messages);
  expect(history).toMatch(/moon have any weather.*none at all.*Mars/);
  expect(history).not.toContain("cats");
});
