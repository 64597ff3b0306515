import type { Project, Task } from "../src/wire";
import { scriptedAgent } from "./support/daemon";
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
  await page.getByLabel("Add a verify command").fill("grep KEY=1 .env && test ! -e .env.local");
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
  await page.getByLabel("Name").fill("Essays");
  await user.button("Create").click();
  await expect(page.getByRole("article", { name: "Essays" })).toContainText("Writing");
  await page.getByRole("heading", { name: "Coding agents" }).click();
  const agents = page.getByRole("list", { name: "Coding agents" }).getByRole("listitem");
  await expect(agents.filter({ hasText: "Chosen" })).toContainText(/Any ACP agent.*Installed.*Untried/);
  await expect(agents.filter({ hasText: 'agent = "codex"' })).toContainText(/Tested with \d.*Known gap/);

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
  await expect(user.zone("Add handbook?")).toContainText("cannot start without a verify command");
  await page.getByRole("radio", { name: "Writing" }).check();
  await expect(user.zone("Add handbook?")).not.toContainText("cannot start without a verify command");
  await user.button("Accept and add").click();
  await expect.poll(() => daemon.request("projects")).toMatchObject([{ verify: [], terms: { kind: "writing" } }]);
});
