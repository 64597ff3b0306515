import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Project, Task } from "../src/wire";
import { scriptedAgent, type Daemon } from "./support/daemon";
import { finishedTask, MEND, openTask, startShop } from "./support/shop";
import { expect, test } from "./support/test";

const start = (daemon: Daemon, more = {}) =>
  daemon.request<Task>("tasks", { project: "shop", goal: "Mend the greeting", ...more });

test("one line starts a task, and the next can come from an issue, wait for it and go to another agent", async ({
  daemon,
  user,
  page,
}) => {
  const issue = { number: 7, url: "https://github.com/a/b/issues/7", title: "It <b>shouts</b>", body: "Be calm" };
  daemon.install("gh", `echo '${JSON.stringify(issue)}'`);
  daemon.configure(scriptedAgent([MEND]) + scriptedAgent([MEND], "quick"));
  await startShop(daemon);
  await daemon.request("projects/managed", { name: "Papers" });
  await user.openSilent(daemon);
  await user.visit("Tasks");
  const [box, pack] = [user.zone("New task"), user.card("Decision pack")];
  await box.getByLabel("Where").selectOption("shop");
  await box.getByLabel("What should be done?").fill("Fix the typo in the greeting");
  await page.keyboard.press("Enter");
  await expect(pack).toContainText(/The checks pass.*Tests that already fail do not stop it/);
  await user.button("Sign and start").click();
  const tile = page.getByRole("main").getByRole("link", { name: "Fix the typo" });
  await expect(tile).toContainText(/Ready for your review.*“greeting typo”/);

  await user.button("Options").click();
  await box.getByLabel("Coding agent").selectOption("quick");
  await box.getByLabel("Starts after").selectOption("greeting typo");
  await box.getByLabel("From an issue").fill("#7");
  await box.getByLabel("Target branch").fill("mian");
  await user.button("New task").click();
  await expect(box.getByRole("alert")).toContainText("is for main");
  await box.getByLabel("Target branch").fill("main");
  await user.button("New task").click();
  await expect(pack).toContainText(/Starts after.*“greeting typo”.*quick \(.*It <b>shouts<\/b>/s);
  await user.expectAccessible();
  await user.button("Sign and start").click();
  await expect(page.getByRole("main").getByRole("link", { name: "Resolve issue #7" })).toContainText(/Queued.*quick/);

  const twin = await finishedTask(daemon);
  await expect(tile).toContainText(`Same files as “${twin.name}”`);
  await tile.click();
  await expect(page.getByRole("main")).toContainText("also changes greeting.txt");
  await page.getByRole("link", { name: "Open that task" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Mend the greeting");
});

test("a task is watched as it works, taken over, and brought to review by hand", async ({ daemon, user, page }) => {
  const plan = [
    { content: "Read it", status: "completed" },
    { content: "Mend <i>it</i>", status: "in_progress" },
  ];
  const agent = scriptedAgent([
    { update: { sessionUpdate: "plan", entries: plan } },
    { run: "cat greeting.txt", prints: true },
    { await: "go" },
    { run: "python3 -c \"import os; os.remove('go'); open('.env' + 'rc', 'w')\"" },
    { write: "greeting.txt", text: "hullo\n" },
    { await: "never" },
  ]);
  daemon.configure(agent);
  await startShop(daemon);
  const task = await start(daemon);
  await openTask(daemon, user, page, task);
  await expect(user.zone("The agent's plan").getByRole("listitem")).toHaveText(["Read it", "Mend <i>it</i>"]);
  await expect(user.zone("The agent's plan").getByRole("img", { name: "Under way" })).toBeVisible();
  await expect(page.getByRole("group", { name: "Log" })).toContainText(/Output.*helo/);
  await expect(user.zone("Changes so far")).toContainText("Nothing has changed yet");
  await expect(page.locator(".spending")).toContainText(/Working time([2-9]|\d\d)\ss/);
  writeFileSync(join(task.worktree, "go"), "");
  await expect(page.getByRole("table", { name: "greeting.txt" })).toContainText("hullo");

  const panel = page.getByRole("group", { name: "Take over" });
  await panel.getByRole("heading", { name: "Take over" }).click();
  await expect(panel).toContainText(/can run programs as you.*\.envrc/);
  await expect(panel.getByRole("link")).toHaveCount(0);
  await user.button("Stop it and take over").click();
  await expect(panel.getByRole("link", { name: "VS Code" })).toHaveAttribute("href", `vscode://file${task.worktree}`);
  await expect(panel).toContainText(`wilco task open ${task.id}`);
  await expect(panel).toContainText("knows no way to resume");
  await user.expectAccessible();
  daemon.shell(`cd ${task.worktree} && rm .envrc && echo 'hello, by hand' > greeting.txt`);
  await user.button("Verify my edits").click();
  await user.reaches("Ready for your review");
  await expect(page.getByRole("table", { name: "greeting.txt" })).toContainText("hello, by hand");

  daemon.shell(`cd shop && git merge -q ${task.branch}`);
  await daemon.request(`tasks/${task.id}/merged`, {});
  await user.reaches("Merged unreviewed");
});

test("old failures are named, another red check is waived, and the merge panel says both", async ({
  daemon,
  user,
  page,
}) => {
  daemon.configure(scriptedAgent([MEND]));
  const path = daemon.repository("shop", { "t.sh": "echo 'ok 1 - opens'; echo 'not ok 2 - closes'; exit 1\n" });
  await daemon.start();
  const verify = [
    { name: "tests", argv: ["sh", "t.sh"] },
    { name: "style", argv: ["false"] },
  ];
  await daemon.request("projects", { path, verify });
  await openTask(daemon, user, page, await start(daemon));
  await user.reaches("Blocked");
  await expect(page.getByRole("main")).toContainText("also fails on the base");
  await expect(page.getByRole("button", { name: "Waive this check" })).toHaveCount(1);
  await user.expectAccessible();
  await user.button("Waive this check: style").click();
  await user.reaches("Ready for your review");
  await expect(user.zone("Acceptance criteria")).toContainText("Its check failed, and was excused");
  await user.zone("Checks").getByText("Fails as before").click();
  await expect(user.zone("Checks")).toContainText(/Failed before too\s*closes.*Failed, waived by you/s);
  await user.button("Approve").click();
  await expect(user.zone("Merge")).toContainText(/1 test fails, as it did before.*“style” fails, and you waived it/);
});

test("a project has an agent, whose usage limit is waited out or left to another", async ({ daemon, user, page }) => {
  const limited = scriptedAgent([{ say: "You've hit your usage limit. Try again in 3 hours." }], "busy");
  daemon.configure(scriptedAgent([MEND]) + limited);
  await startShop(daemon);
  await user.openSilent(daemon);
  await user.visit("Projects");
  await page.locator(".project-models").getByRole("button").click();
  await page.locator(".project-models").getByLabel("Coding agent").selectOption("busy");
  await user.button("Save").click();
  await expect.poll(async () => (await daemon.request<Project>("projects/shop")).models.agent).toBe("busy");

  await user.goTo(daemon, `tasks/${(await start(daemon)).id}`);
  await expect(user.card("Usage limit")).toContainText("The limit resets");
  await user.button("Go on at that time").click();
  await user.reaches("Queued");
  await page.getByLabel("Go on with").selectOption("default");
  await user.button("Retry").click();
  await user.reaches("Ready for your review");
});

test("a step of the user's waits for them, and corrected commands are signed for", async ({ daemon, user, page }) => {
  daemon.configure(scriptedAgent([MEND]));
  await startShop(daemon, { "check.sh": "exit 1\n" });
  await openTask(daemon, user, page, await start(daemon, { steps: ["Me: ask the owner", "Mend it"] }));
  await expect(user.card("Your step")).toContainText("ask the owner");
  await user.button("I have done it").click();
  await user.reaches("Blocked");
  const verify = [{ name: "greeting", argv: ["grep", "hello", "greeting.txt"] }];
  await daemon.request("projects", { path: join(daemon.scratch, "shop"), verify });
  await user.button("Retry").click();
  await expect(user.card("New commands")).toContainText("grep hello greeting.txt");
  await user.button("Sign for these and go on").click();
  await user.reaches("Ready for your review");
});
