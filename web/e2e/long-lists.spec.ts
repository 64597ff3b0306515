import type { LogLine } from "../src/wire";
import { scriptedAgent } from "./support/daemon";
import { finishedTask, MEND, openTask, startShop } from "./support/shop";
import { expect, test } from "./support/test";

const OVER_500 = 510;
const many = (entry: (number: number) => object) => Array.from({ length: OVER_500 }, (_, number) => entry(number));

test("the oldest of over 500 records is listed, found and changed", async ({ daemon, user, page }) => {
  await daemon.start();
  const focus = await daemon.add({ kind: "focus", title: "Move house" });
  const settled = { kind: "obligation", status: "resolved", resolution: "done" };
  await daemon.add({ ...settled, focus, title: "Book the van" });
  const dentist = await daemon.add({ kind: "obligation", title: "Call the dentist" });
  await daemon.add({ kind: "artifact", title: "Fonts", text: "A serif, for now." });
  await daemon.addAll([
    ...many((number) => ({ ...settled, title: `Errand ${number}` })),
    ...many((number) => ({ kind: "obligation", title: `Call the dentist's lab about crown ${number}` })),
    ...many((number) => ({ kind: "artifact", title: `Draft ${number}`, text: "Nothing yet." })),
  ]);
  await user.openSilent(daemon);
  await user.visit("Today");
  await expect(user.zone("Yours to do").locator("li")).toHaveCount(OVER_500 + 1);
  await user.goTo(daemon, `focus/${focus}`);
  await expect(page.getByRole("group", { name: "Finished" })).toContainText("Book the van");

  await user.visit("Artifacts");
  const rows = page.getByRole("main").locator("li");
  for (const shown of [100, 200, 300, 400, 500]) {
    await expect(rows).toHaveCount(shown);
    await user.button("Show more").click();
  }
  await expect(rows).toHaveCount(OVER_500 + 1);
  await expect(user.button("Show more")).toBeHidden();
  await page.reload();
  await page.getByRole("searchbox").fill("serif");
  await expect(rows).toHaveText([/Fonts/]);
  await user.visit("Memory");
  await page.getByRole("searchbox").fill("serif");
  await page.keyboard.press("Enter");
  await expect(user.zone("Found").getByRole("listitem")).toHaveText([/Fonts/]);

  await user.visit("Talk");
  await user.type("Mark call the dentist as done");
  await expect(user.card("Change").getByRole("heading")).toHaveText("Call the dentist");
  await user.button("Make the change").click();
  await expect.poll(() => daemon.request(`records/${dentist}`)).toMatchObject({ status: "resolved" });
});

test("a long log says that it shows its end, and offers the rest", async ({ daemon, user, page }) => {
  const agent = scriptedAgent([...many((number) => ({ write: "count.txt", text: `${number}` })), MEND]);
  daemon.configure(`${agent}[params]\nmax_turns = 1000\n`);
  await startShop(daemon);
  const task = await finishedTask(daemon);
  const { length } = await daemon.request<LogLine[]>(`tasks/${task.id}/log`);
  expect(length).toBeGreaterThan(OVER_500);
  await openTask(daemon, user, page, task);
  await user.calledBackTo("Ready for your review");
  await page.getByText("Log", { exact: true }).click();
  const lines = page.locator(".task-log li");
  await expect(lines).toHaveCount(500);
  await expect(page.getByRole("main")).toContainText("Only the latest 500 are shown");
  await user.button("Show all").click();
  await expect(lines).toHaveCount(length);
});

test("a model's reply of 9,000 characters is shown whole in text mode", async ({ daemon, model, user }) => {
  daemon.configure(await model.listen());
  await daemon.start();
  await user.openSilent(daemon);
  const sentences = Array.from({ length: 300 }, (_, number) => `This is sentence number ${number + 1000}. `);
  model.answer(sentences);
  await user.type("Which of my jobs should come first?");
  await expect(user.conversation).toContainText(sentences.join("").trim());
});
