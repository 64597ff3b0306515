import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "../src/wire";
import { scriptedAgent } from "./support/daemon";
import { finishedTask, MEND, startShop } from "./support/shop";
import { expect, test } from "./support/test";

test("tasks move across the board as they go on, and the keyboard follows", async ({ daemon, user, page }) => {
  daemon.configure(scriptedAgent([MEND, { when: "slowly", await: "go" }]));
  await startShop(daemon);
  await daemon.request("projects/managed", { name: "Papers" });
  const first = await finishedTask(daemon, { goal: "Mend the <b>sign</b>" });
  await user.openSilent(daemon);
  await user.visit("Tasks");
  const tile = (column: string, goal: string) =>
    page.getByRole("main").getByRole("region", { name: column }).getByRole("link", { name: goal });
  await expect(tile("Waiting for you", "<b>sign</b>")).toContainText("Ready for your review");

  const second = await daemon.request<Task>("tasks", {
    project: "shop",
    goal: "Mend it slowly",
    acceptance: ["Hello"],
  });
  await expect(tile("In hand", "slowly")).toContainText("Running");
  await tile("Waiting for you", "sign").press("ArrowRight");
  await expect(tile("In hand", "slowly")).toBeFocused();
  await daemon.request(`tasks/${first.id}/approve`, {});
  await expect(tile("Yours to merge", "sign")).toBeVisible();
  // The folder is there before the worktree is ready, so only the agent's own write shows that a file will stay.
  await expect(() => expect(readFileSync(join(second.worktree, MEND.write), "utf8")).toBe(MEND.text)).toPass();
  writeFileSync(join(second.worktree, "go"), "");
  await expect(tile("Waiting for you", "slowly")).toBeFocused();
  await daemon.request(`tasks/${first.id}/void`, {});
  await expect(tile("Finished", "sign")).toContainText("Voided");

  const project = page.getByRole("combobox", { name: "Project" });
  await project.selectOption("Papers");
  await expect(page.getByRole("main").getByRole("link")).toHaveCount(0);
  await project.selectOption("shop");
  await tile("Waiting for you", "slowly").press("Enter");
  await user.reaches("Ready for your review");
});
