import { scriptedAgent } from "./support/daemon";
import { finishedTask, MEND, startShop } from "./support/shop";
import { expect, test } from "./support/test";

test("the audit is read newest first, by kind, and back to its first entry", async ({ daemon, user, page }) => {
  daemon.configure(scriptedAgent([MEND]));
  await startShop(daemon);
  await user.openSilent(daemon);
  await user.visit("Audit");
  await expect(page.getByRole("main")).toContainText("Nothing recorded yet");
  const entries = page.getByRole("list", { name: "Entries" }).getByRole("listitem");
  const task = await finishedTask(daemon);
  await daemon.request(`tasks/${task.id}/approve`, {});
  await expect(entries.first()).toContainText(/Task moved on.*Approved.*Mend the greeting · You/);

  await page.getByLabel("Kind").selectOption("Gate ruling");
  await expect(entries).toHaveText([/S1 · Allowed.*The agent/]);
  await entries.getByRole("button").press("Enter");
  await expect(entries).toContainText(/arguments_digest.*Hash of the entry[0-9a-f]{64}/);

  for (let batch = 0; batch < 3; batch++) {
    const titles = Array.from({ length: 40 }, (_, index) => `<i>Chore</i> ${batch * 40 + index + 1}`);
    await daemon.request("records", { entries: titles.map((title) => ({ kind: "obligation", title })) });
  }
  await page.getByLabel("Record of").selectOption("Ledger and memory");
  await expect(entries.first()).toContainText("<i>Chore</i> 120");
  await expect(entries).toHaveCount(100);
  await user.button("Show older").press("Enter");
  await expect(entries.last()).toContainText(/^1Project accepted.*shop/);
  await expect(entries.filter({ hasText: "Chore" })).toHaveCount(120);
  await expect(user.button("Show older")).toBeHidden();
  await page.getByLabel("Kind").selectOption("Project accepted");
  await expect(entries).toHaveText([/shop/]);
});
