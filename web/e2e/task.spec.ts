import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scriptedAgent } from "./support/daemon";
import { expect, test } from "./support/test";
import { words } from "./support/words";

const VERIFY = `[[verify.entries]]\nname = "greeting"\nsource = "command"\nargv = ["grep", "hello", "greeting.txt"]\n`;

test("a change asked for by voice is run, reviewed and delivered", async ({ daemon, user, traffic, page }) => {
  const shop = daemon.repository("shop", { "greeting.txt": "helo\n", ".wilco/project.toml": VERIFY });
  daemon.configure(
    scriptedAgent([
      { run: "ls" },
      { run: "cat .env | wc -l" },
      { write: "greeting.txt", text: "hello\n" },
      { say: "I corrected the <i>greeting</i>." },
    ]),
  );
  await daemon.start();
  await user.open(daemon);
  await user.addProject(shop);
  await expect(page.getByRole("article", { name: "shop" })).toContainText("grep hello greeting.txt");
  await user.visit("Talk");

  await user.say("change");
  await traffic.heard(/what should change/i);
  await user.say("goal");
  await traffic.heard(/how will you know/i);
  await user.say("acceptance");
  await traffic.heard(/did I get that/i);
  await user.say("yes");
  for (const fact of [words("spelling of the greeting"), words("file says hello"), "grep hello greeting.txt", "main"]) {
    await expect(user.card("Decision pack")).toContainText(fact);
  }
  await traffic.heard(/shall I start/i);
  await user.say("yes");

  await expect(user.card("Approval")).toContainText("cat .env | wc -l");
  await user.visit("Tasks");
  await user.button("Allow once").click();
  const callback = await traffic.heard(/ready for your review/i);
  expect(callback.text).not.toMatch(/\bdone\b/i);
  await expect(user.notices).toContainText(/ready for your review/i);
  await user.notices.getByRole("link", { name: "Open the task" }).click();

  const main = page.getByRole("main");
  await expect(main.getByRole("heading", { name: "Ready for your review" })).toBeVisible();
  await expect(main.getByRole("table", { name: "greeting.txt" }).getByRole("row")).toHaveText([
    /@@/,
    /−helo/,
    /\+hello/,
  ]);
  await expect(main).toContainText("Passed");
  await expect(main.getByRole("blockquote")).toHaveText("I corrected the <i>greeting</i>.");
  await user.expectAccessible();

  await user.button("Approve").click();
  await user.mergeWay("Merge by hand");
  await user.button("I merged it").click();
  await expect(main.getByRole("alert")).toContainText(/merge/i);
  expect(readFileSync(join(shop, "greeting.txt"), "utf8")).toBe("helo\n");

  daemon.shell(await main.locator("pre", { hasText: /git .*merge/ }).innerText());
  await user.button("I merged it").click();
  await expect(main.getByRole("heading", { name: "Delivered" })).toBeVisible();
  expect(readFileSync(join(shop, "greeting.txt"), "utf8")).toBe("hello\n");
});

test("a model's pack is signed by tap, retried, sent back and voided", async ({ daemon, model, user, page }) => {
  const shop = daemon.repository("shop", { "greeting.txt": "helo\n" });
  const agent = scriptedAgent([
    { write: "greeting.txt", text: "hello\n" },
    { when: "The last attempt stopped", write: "fixture", text: "here\n" },
    { when: "exclamation mark", write: "greeting.txt", text: "hello!\n" },
  ]);
  daemon.configure((await model.listen()) + agent);
  await daemon.start();
  await user.open(daemon);
  await user.button("Sound off").click();
  await user.addProject(shop, "ls fixture");

  await user.visit("Talk");
  model.answer({ tool: "propose_pack", input: { project: "shop", goal: "Mend it", acceptance: ["It says hello"] } });
  await user.type("Our greeting has a typo, sadly. Mend it, and I am happy once it says hello");
  await expect(user.card("Decision pack")).toContainText("It says hello");
  await user.expectAccessible();
  await user.button("Sign and start").click();
  await page.getByRole("link", { name: "Open the task" }).click();
  await expect(user.button("Got it")).toBeHidden();
  const main = page.getByRole("main");
  await expect(main).toContainText("No such file");

  await user.button("Retry").click();
  await user.calledBackTo("Ready for your review");
  await user.button("Needs changes").click();
  await page.getByLabel("What should the agent change?").fill("Add an exclamation mark");
  await user.button("Send back").click();
  await expect(main.getByRole("table", { name: "greeting.txt" })).toContainText("hello!");
  await user.calledBackTo("Ready for your review");

  await user.button("Void").click();
  await user.button("Void the task").click();
  await expect(main.getByRole("heading", { name: "Voided" })).toBeVisible();
});
