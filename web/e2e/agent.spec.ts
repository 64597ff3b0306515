import type { Page } from "@playwright/test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "../src/wire";
import { scriptedAgent, type Daemon } from "./support/daemon";
import { MEND, startShop } from "./support/shop";
import { expect, test } from "./support/test";
import type { User } from "./support/user";

const NEW_TASK = { project: "shop", goal: "Mend the greeting", acceptance: ["It says hello"] };

async function openShop(daemon: Daemon, user: User, settings: string) {
  daemon.configure(settings);
  await startShop(daemon);
  await user.open(daemon);
  await user.button("Sound off").click();
}

async function startTask(daemon: Daemon, page: Page, more = {}) {
  const { id } = await daemon.request<Task>("tasks", { ...NEW_TASK, ...more });
  await page.goto(`${daemon.url}#/tasks/${id}`);
  return () => daemon.request<Task>(`tasks/${id}`);
}

test("a command is edited and allowed, and a forbidden edit loses nothing", async ({ daemon, user, page }) => {
  const [theirs, mine] = ["theirs", "mine"].map((file) => `cat .env; touch ${file}`) as [string, string];
  const agent = scriptedAgent([MEND, { run: theirs }, { when: mine, run: mine }]);
  await openShop(daemon, user, `[params]\napproval_wait_seconds = 0\n${agent}`);
  const task = await startTask(daemon, page);
  await user.calledBackTo("Blocked");
  const card = user.card("Approval");
  await user.button("Show the card").click();
  await expect(card).toBeFocused();
  await user.button("Edit").click();
  const command = card.getByLabel("The command to allow instead");
  await expect(command).toHaveValue(theirs);

  await command.fill("git push --force origin main");
  await user.button("Allow mine once").click();
  await expect(card.getByRole("alert")).toContainText("never allowed");
  await user.expectAccessible();
  await page.reload();
  await expect(command).toHaveValue("git push --force origin main");

  await command.fill(mine);
  await user.button("Allow mine once").press("Enter");
  await user.calledBackTo("Ready for your review");
  await expect(card).toBeHidden();
  const { worktree } = await task();
  expect(["theirs", "mine"].filter((file) => existsSync(join(worktree, file)))).toEqual(["mine"]);
});

test("a running agent is watched, steered and answered", async ({ daemon, user, page }) => {
  const agent = scriptedAgent([
    { when: "French", write: "greeting.txt", text: "hello, bonjour\n" },
    { when: "French", stop: "end_turn" },
    { await: "go" },
    { say: "Looking at <b>it</b>." },
    { run: "mkdir tools" },
    { await: "never" },
    { when: "Ask me first", say: "QUESTION: Which <i>language</i>?" },
  ]);
  await openShop(daemon, user, agent);
  const task = await startTask(daemon, page);
  const main = page.getByRole("main");
  await expect(main).toContainText("Turns (prompts and actions)1 of ");
  writeFileSync(join((await task()).worktree, "go"), "");
  await expect(main.getByRole("group", { name: "Log" })).toContainText(/Looking at <b>it<\/b>\.Allowed.*mkdir tools/);
  await expect(main).toContainText(/Turns \(prompts and actions\)2 of \d+CostUnknown/);

  await page.getByLabel("Steer the agent").fill("Ask me first");
  await user.button("Send").click();
  await expect(main.getByRole("status")).toContainText("cancelled and resumed");
  await user.calledBackTo("Blocked");
  await expect(main.locator("form").getByRole("blockquote")).toHaveText("Which <i>language</i>?");
  await user.expectAccessible();
  await page.getByLabel("Your answer", { exact: true }).fill("French");
  await user.button("Send").click();
  await expect(main.getByRole("status")).toContainText("next run");
  await user.calledBackTo("Ready for your review");
  await expect(main.getByRole("table", { name: "greeting.txt" })).toContainText("bonjour");
  await expect(user.zone("Checks").locator("summary")).toContainText(/Passed.*It failed before the change/);
  await expect(user.button("Send")).toBeHidden();
});

test("a step and changed checks are signed for, and cleaning asks before it discards", async ({
  daemon,
  user,
  page,
}) => {
  const agent = scriptedAgent([MEND, { write: "check.sh", text: "grep -x hello greeting.txt\n" }]);
  await openShop(daemon, user, agent);
  const task = await startTask(daemon, page, { steps: ["Mend the word", "Tighten the check"] });
  await user.calledBackTo("Paused between steps");
  await expect(user.card("Next step")).toContainText("Tighten the check");
  await expect(user.button("Needs changes")).toBeHidden();
  await user.button("Start the next step").click();

  await user.calledBackTo("Blocked");
  const card = user.card("Changed checks");
  await expect(card).toContainText("check.sh");
  await user.visit("Today");
  await card.getByRole("link", { name: "Read the diff" }).click();
  await expect(page.getByRole("table", { name: "check.sh" })).toBeInViewport();
  await user.expectAccessible();
  await user.button("Accept the new checks").click();
  await expect(user.button("Approve")).toBeVisible();
  await page.getByRole("link", { name: "Back to the task" }).click();
  await user.calledBackTo("Ready for your review");

  await user.button("Void").click();
  await user.button("Void the task").click();
  await expect(user.button("Got it")).toBeHidden();
  const { worktree, branch } = await task();
  await user.button("Clean up").click();
  await expect(page.getByRole("alert")).toContainText("not merged into main");
  await user.button("Keep it").click();
  expect(readFileSync(join(worktree, "greeting.txt"), "utf8")).toBe("hello\n");
  await user.button("Clean up").click();
  await user.button("Discard the work").click();
  await expect(page.getByRole("main")).toContainText("worktree and branch have been removed");
  expect([existsSync(worktree), daemon.shell(`git -C shop branch --list ${branch}`)]).toEqual([false, ""]);
});

test("a pack without a sandbox says what the agent can do, and so does its button", async ({ daemon, user }) => {
  await openShop(daemon, user, `[sandbox]\nkind = "none"\n${scriptedAgent([MEND])}`);
  await daemon.request("packs", { ...NEW_TASK, words: ["It has a <b>typo</b>"], allowances: ["cargo test"] });
  const card = user.card("Decision pack");
  for (const fact of [/The agent can.*read Wilco's token/, "It has a <b>typo</b>", /any arguments.*cargo test/]) {
    await expect(card).toContainText(fact);
  }
  await expect(card.locator(".card-answers button")).toHaveText(["Decline", "Edit", "Accept this risk and sign"]);
  await user.expectAccessible();
});
