import type { Project, Task } from "../src/wire";
import { scriptedAgent } from "./support/daemon";
import { finishedTask, MEND, openTask, startShop } from "./support/shop";
import { expect, test } from "./support/test";

const PROJECT_FILE = `[providers.api.own]
base_url = "http://localhost"
[project]
allow = ["cargo test", "cargo build"]
exec_mode_default = "direct_to_review"
[setup]
command = "ls"
`;

test("a folder is picked by keyboard, and only the ticked file is copied", async ({ daemon, user, page }) => {
  daemon.repository("code/shop", { ".gitignore": ".env*\n", ".wilco/project.toml": PROJECT_FILE });
  daemon.shell("cd code/shop && echo KEY=1 > .env && echo KEY=2 > .env.local");
  daemon.configure(scriptedAgent([{ write: "greeting.txt", text: "hello\n" }]));
  await daemon.start();
  await user.open(daemon);
  await user.visit("Projects");
  await user.button("Pick a folder").press("Enter");
  await user.button("code").press("Enter");
  await expect(user.button("Choose shop")).toBeVisible();
  await expect(user.zone("Pick a folder")).toBeFocused();
  await user.expectAccessible();
  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);

  const preview = user.zone("Add shop?");
  await expect(preview).toContainText("may not set them: providers");
  await expect(preview).toContainText("Straight to review");
  await page.getByRole("checkbox", { name: ".env", exact: true }).check();
  await user.button("Remove cargo build").click();
  await page.getByLabel("Add a check").fill("grep KEY=1 .env && test ! -e .env.local");
  await page.keyboard.press("Enter");
  await page.getByLabel("Add an allowance").fill("bash");
  await user.button("Accept and add").click();
  await expect(preview.getByRole("alert")).toContainText("could run anything");
  await user.expectAccessible();
  await page.getByLabel("Add an allowance").fill("npm test");
  await user.button("Accept and add").click();
  await expect(page.getByRole("article", { name: "shop" })).toContainText("grep KEY=1");
  const terms = {
    copy: [".env"],
    allowances: ["cargo test", "npm test"],
    setup: [{ argv: ["ls"] }],
    mode: "direct_to_review",
  };
  expect(await daemon.request<Project[]>("projects")).toMatchObject([{ terms }]);

  await user.button("New folder for work that is not code").click();
  await page.getByLabel("Name", { exact: true }).fill("Essays");
  await user.button("Create").click();
  await expect(page.getByRole("article", { name: "Essays" })).toContainText("Writing");
  await page.getByRole("heading", { name: "Coding agents" }).click();
  const agents = page.getByRole("list", { name: "Coding agents" }).getByRole("listitem");
  await expect(agents.filter({ hasText: "Chosen" })).toContainText(/Any ACP agent.*Installed.*Untried/);
  await expect(agents.filter({ hasText: "Codex" })).toContainText(/Tested with \d.*Known gap/);

  await daemon.request("tasks", { project: "shop", goal: "Greet", acceptance: ["It says hello"] });
  await expect.poll(() => daemon.request<Task[]>("tasks")).toMatchObject([{ state: "ready_for_review" }]);
});

test("a repository is added as writing, without a verify command", async ({ daemon, user, page }) => {
  const path = daemon.repository("handbook", { "intro.md": "# Intro\n" });
  await daemon.start();
  await user.open(daemon);
  await user.visit("Projects");
  await page.getByLabel("Folder of a git repository").fill(path);
  await user.button("Preview").click();
  await expect(user.zone("Add handbook?")).toContainText("cannot start without a check");
  await page.getByRole("radio", { name: "Writing" }).check();
  await expect(user.zone("Add handbook?")).not.toContainText("cannot start without a check");
  await user.button("Accept and add").click();
  await expect.poll(() => daemon.request("projects")).toMatchObject([{ verify: [], terms: { kind: "writing" } }]);
});

test("checks are told apart, and can be reworded and removed", async ({ daemon, user, page }) => {
  await startShop(daemon);
  await user.open(daemon);
  await user.visit("Projects");
  const checks = async () => (await daemon.request<Project[]>("projects")).flatMap(({ verify }) => verify);
  await user.button("Change commands").click();
  for (const line of ["npm test", "npm run lint", "true"]) {
    await page.getByLabel("Add a check").fill(line);
    await page.keyboard.press("Enter");
  }
  await user.button("Remove true").click();
  await user.button("Edit npm test").click();
  await page.getByLabel("The command").fill("npm test -- 'a b'");
  await user.expectAccessible();
  await user.button("Accept the changes").click();
  await expect(user.zone("Change shop")).toBeHidden();
  const saved = await checks();
  expect(saved.map(({ argv }) => argv.at(-1))).toEqual(["check.sh", "npm test -- 'a b'", "npm run lint"]);
  expect(saved.map(({ name }) => name)).toEqual([
    "greeting",
    expect.stringMatching(/test/),
    expect.stringMatching(/lint/),
  ]);
});

test("a project whose folder moved is pointed at it, and its task's page works meanwhile", async ({
  daemon,
  user,
  page,
}) => {
  daemon.configure(scriptedAgent([MEND]));
  await startShop(daemon);
  const task = await finishedTask(daemon);
  daemon.shell("mv shop store");
  const stranger = daemon.repository("stranger", { "README.md": "Another thing\n" });
  await openTask(daemon, user, page, task);
  await user.calledBackTo("Ready for your review");
  await expect(page.getByRole("alert")).toContainText(/changes cannot be shown.*is gone/);
  await expect(user.zone("Acceptance criteria")).toContainText("It says hello");
  await expect(page.getByRole("main")).not.toContainText("No changes are committed");

  await page.getByRole("alert").getByRole("link", { name: "Projects" }).click();
  const shop = page.getByRole("article", { name: "shop" });
  await expect(shop).toContainText("This folder is gone");
  await user.button("Remove the project").click();
  await user.button("Remove it").click();
  await expect(shop).toContainText("has open tasks");
  await user.button("Cancel").click();
  await user.button("Change the folder").click();
  const folder = page.getByLabel("Where the repository is now");
  await folder.fill(stranger);
  await folder.press("Enter");
  await expect(shop).toContainText("none of the history of shop");
  await user.expectAccessible();
  await folder.fill("~/store");
  await expect(user.button("Use it anyway")).toBeHidden();
  await folder.press("Enter");
  await expect(shop).toContainText(`${daemon.scratch}/store`);
  await expect(shop).not.toContainText("This folder is gone");
  await user.goTo(daemon, `tasks/${task.id}`);
  await expect(page.getByRole("table", { name: "greeting.txt" })).toContainText("hello");

  daemon.shell("rm -rf store");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("changes cannot be shown");
  await user.button("Void").press("Enter");
  await page.getByRole("main").locator("button.danger").press("Enter");
  await expect.poll(() => daemon.request(`tasks/${task.id}`)).toMatchObject({ state: "cancel_settled" });
  await user.visit("Projects");
  await user.button("Change the folder").click();
  await folder.fill(stranger);
  await folder.press("Enter");
  await user.button("Use it anyway").click();
  await expect(shop).not.toContainText("This folder is gone");
  await expect(shop).toContainText(stranger);
  await user.rename("shop", "Web store");
  await expect(page.getByRole("article", { name: "Web store" })).toContainText(stranger);
});

test("a repository that is added again is the same project, with its memory", async ({ daemon, user, page }) => {
  await startShop(daemon);
  await daemon.add({ kind: "memory", project: "shop", text: "Prices include tax" });
  await user.openSilent(daemon);
  const addAgain = async (folder: string) => {
    await page.getByLabel("Folder of a git repository").fill(`~/${folder}`);
    await user.button("Preview").click();
    await expect(page.getByRole("main")).toContainText("already knows this repository as the project shop");
    await user.button("Accept and add").click();
    await expect(page.getByRole("article")).toHaveText([new RegExp(`^shop/.*/${folder}Change commands`)]);
  };
  daemon.shell("mv shop store");
  await user.visit("Projects");
  await addAgain("store");
  await expect(page.getByRole("article")).toContainText("sh check.sh");

  await user.button("Remove the project").click();
  await expect(page.getByRole("alert")).toContainText(/Nothing in its folder is changed.*memory are kept/);
  await user.expectAccessible();
  await user.button("Remove it").click();
  await expect(page.getByRole("main")).toContainText("No projects yet");
  await addAgain("store");
  expect(await daemon.request("records?shelf=trusted&project=shop")).toMatchObject([{ text: "Prices include tax" }]);
  await daemon.request("projects/shop/move", { path: `${daemon.scratch}/store` });
  await user.visit("Audit");
  await page.getByLabel("Record of").selectOption("ledger");
  for (const entry of ["Project's folder changed", "Project removed"])
    await expect(user.row(entry)).toContainText("shop");
});
