import type { Task } from "../src/wire";
import { scriptedAgent, type Daemon } from "./support/daemon";
import { expect, test } from "./support/test";

const OWN_COMMAND = "grep hello greeting.txt";

async function startWithShop(daemon: Daemon) {
  const path = daemon.repository("shop", { "greeting.txt": "helo\n" });
  daemon.configure(
    scriptedAgent([
      { write: "greeting.txt", text: "hello\n" },
      { when: "exclamation mark", write: "greeting.txt", text: "hello!\n" },
    ]),
  );
  await daemon.start();
  await daemon.request("projects", { path, verify: [{ name: "verify", argv: ["sh", "-c", OWN_COMMAND] }] });
  return path;
}

async function reviewable(daemon: Daemon, round: number) {
  await expect.poll(() => daemon.request<Task[]>("tasks")).toMatchObject([{ round, state: "ready_for_review" }]);
}

const NEW_TASK = { project: "shop", goal: "Mend it", acceptance: ["It says hello"] };

test("the changes form closes though the page never sees the round run", async ({ daemon, user, page }) => {
  await startWithShop(daemon);
  await daemon.request("tasks", NEW_TASK);
  await reviewable(daemon, 1);
  await user.open(daemon);
  await user.notices.getByRole("link", { name: "Open the task" }).click();
  const changes = page.getByLabel("What should the agent change?");
  await user.button("Needs changes").click();
  await changes.fill("Add an exclamation mark");

  const release = await user.delay("**/review");
  await user.button("Send back").click();
  await reviewable(daemon, 2);
  release();
  await expect(page.getByRole("table")).toContainText("hello!");
  await expect(changes).toBeHidden();
  await user.button("Needs changes").click();
  await expect(changes).toHaveValue("");
});

test("a form and its text outlast a change of state that came from elsewhere", async ({ daemon, user, page }) => {
  await startWithShop(daemon);
  const { id } = await daemon.request<Task>("tasks", NEW_TASK);
  await reviewable(daemon, 1);
  await user.open(daemon);
  await user.notices.getByRole("link", { name: "Open the task" }).click();
  const changes = page.getByLabel("What should the agent change?");
  await user.button("Needs changes").click();
  await changes.fill("Half a thought");

  await daemon.request(`tasks/${id}/approve`, {});
  await expect(page.getByRole("heading", { name: "Approved, waiting for your merge" })).toBeVisible();
  await expect(changes).toHaveValue("Half a thought");
});

test("a project's own command is kept when its preview comes before the list", async ({ daemon, user, page }) => {
  const path = await startWithShop(daemon);
  await user.open(daemon);
  const release = await user.delay("**/v1/projects");
  await user.visit("Projects");
  await page.getByLabel("Folder of a git repository").fill(path);
  const inspected = page.waitForResponse("**/inspect");
  await user.button("Preview").click();
  await (await inspected).finished();
  await expect(user.button("Preview")).toBeEnabled();
  release();
  await expect(page.getByRole("group", { name: /^Checks/ })).toContainText(OWN_COMMAND);
});
