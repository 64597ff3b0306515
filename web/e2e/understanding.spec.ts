import type { Today } from "../src/wire";
import { scriptedAgent } from "./support/daemon";
import { finishedTask, MEND, startShop } from "./support/shop";
import { expect, test } from "./support/test";

test("a list's split is shown on its card and mended there", async ({ daemon, user, page }) => {
  await daemon.start();
  await user.openSilent(daemon);
  await user.type("I've got to ring the vet every Monday at 4, hoover the stairs and get salt and pepper");
  const items = user.card("Note").getByRole("listitem");
  await expect(items).toHaveText([/ring the vet.*Calls at 4:00.*Every week/i, /hoover/i, /salt and pepper/]);
  await user.button("Edit").click();
  const lines = page.getByLabel("One on each line");
  await lines.fill((await lines.inputValue()).replace("salt and pepper", "salt\nGet pepper"));
  await user.expectAccessible();
  await user.button("Keep these").click();
  await expect(user.conversation).toContainText("Accepted");
  expect((await daemon.request<Today>("today")).blue).toMatchObject([
    { time: "16:00:00" },
    { title: "Hoover the stairs" },
    { title: "Get salt" },
    { title: "Get pepper" },
  ]);
});

test("a reminder's banner snoozes it or finishes it", async ({ daemon, user }) => {
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Today");
  for (const [title, action] of [
    ["Call Priya", "Snooze 10 min"],
    ["Feed the cat", "Done"],
  ] as const) {
    await daemon.add({ kind: "obligation", title, due: "2020-01-31", time: "09:00" });
    await expect(user.notices).toContainText(new RegExp(`A reminder.*${title}`));
    await user.expectAccessible();
    await user.notices.getByRole("button", { name: action }).click();
    await expect(user.notices.getByText(title)).toBeHidden();
  }
  await expect(user.row("Feed the cat")).toBeHidden();
  await expect(user.row("Call Priya")).toContainText("Calls at");
  await expect(user.row("Call Priya")).not.toContainText("Overdue");
});

test("a project is added by talking", async ({ daemon, user, page }) => {
  const path = daemon.repository("atlas", { Makefile: "test:\n\ttrue\n" });
  await daemon.start();
  await user.openSilent(daemon);
  await user.type("I'd like you to look after ~/atlas as well");
  await expect(user.card("New project")).toContainText("make test");
  await user.expectAccessible();
  await user.button("Add the project").click();
  await user.visit("Projects");
  await expect(page.getByRole("main").getByRole("article")).toContainText(path);
});

test("the record stands beside what a model says of a task", async ({ daemon, model, user, page }) => {
  daemon.configure(`${await model.listen()}\n${scriptedAgent([MEND])}`);
  await startShop(daemon);
  await finishedTask(daemon);
  await user.openSilent(daemon);
  model.answer(["The greeting went out to customers this morning."]);
  await user.type("Write me a haiku about the greeting work, would you?");
  await expect(page.getByRole("figure", { name: "What Wilco's records say" })).toContainText(
    /Ready for your review.*Mend the greeting/,
  );
});
