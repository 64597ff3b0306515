import { scriptedAgent } from "./support/daemon";
import { addShop, finishedTask, MEND } from "./support/shop";
import { expect, test } from "./support/test";

test("the audit is read newest first across chains, by chain and kind, and back to its first entry", async ({
  daemon,
  user,
  page,
}) => {
  daemon.configure(scriptedAgent([MEND]));
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Audit");
  await expect(page.getByRole("main")).toContainText("Nothing recorded yet");
  await addShop(daemon);
  const entries = page.getByRole("list", { name: "Entries" }).getByRole("listitem");
  const task = await finishedTask(daemon);
  await daemon.request(`tasks/${task.id}/approve`, {});
  await expect(entries.first()).toContainText(/Task moved on.*Approved.*Mend the greeting.*You/);

  await page.getByLabel("Kind").selectOption("Permission decided");
  await expect(entries).toHaveText([/^Agent asked to change a file.*Allowed.*Mend the greeting.*The agent/]);
  await entries.getByRole("button").press("Enter");
  await expect(entries).toContainText(/arguments_digest.*Hash of the entry[0-9a-f]{64}/);

  for (let batch = 0; batch < 3; batch++) {
    const titles = Array.from({ length: 40 }, (_, index) => `<i>Chore</i> ${batch * 40 + index + 1}`);
    await daemon.request("records", { entries: titles.map((title) => ({ kind: "obligation", title })) });
  }
  await page.getByLabel("Kind").selectOption("Every kind");
  await expect(entries.first()).toContainText("To-do added<i>Chore</i> 120");
  await expect(entries).toHaveCount(100);
  await user.button("Show older").press("Enter");
  await expect(entries.last()).toContainText(/^Project added.*shop/);
  await expect(entries.filter({ hasText: "Chore" })).toHaveCount(120);
  await expect(user.button("Show older")).toBeHidden();
  await expect(entries.filter({ hasText: "Task moved on" })).not.toHaveCount(0);
  await page.getByLabel("Record of").selectOption("ledger");
  await user.button("Show older").press("Enter");
  await expect(entries.last()).toContainText("Project added");
  await expect(entries.filter({ hasText: "Task moved on" })).toHaveCount(0);
  await page.getByLabel("Kind").selectOption("Project added");
  await expect(entries).toHaveText([/shop/]);
});
