import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scriptedAgent } from "./support/daemon";
import { finishedTask, MEND, openTask, startShop } from "./support/shop";
import { expect, test } from "./support/test";

const KEEP_PROMPT = { write: "prompt.txt", text: "{prompt}" };

test("evidence stands by its criterion, and comments and an overturn reach the next round", async ({
  daemon,
  user,
  page,
}) => {
  const report = [
    "CRITERION 2: met. greeting.txt is <b>friendly</b> now",
    "DECISION: Kept it in lower case BECAUSE: scripts match on it",
  ];
  const agent = scriptedAgent([
    MEND,
    { write: "tests/test_shop.py", text: "def test_opens():\n    assert opens()\n" },
    { say: report.join("\n") },
    { when: "Add a comma", ...KEEP_PROMPT },
  ]);
  daemon.configure(agent);
  await startShop(daemon, {
    "tests/test_shop.py": "def test_opens():\n    assert opens()\n\ndef test_closes():\n    assert closes()\n",
  });
  const acceptance = ["`sh check.sh` passes", "It sounds friendly", "Nobody is offended"];
  const task = await finishedTask(daemon, { acceptance });
  await openTask(daemon, user, page, task);
  await user.calledBackTo("Ready for your review");

  await expect(user.zone("Briefing")).toContainText("2 files changed");
  await expect(user.zone("The tests may have been weakened")).toContainText(/1 test removed.*test_closes/);
  await expect(user.zone("The tests may have been weakened")).toBeInViewport();
  await expect(user.zone("Acceptance criteria").getByRole("listitem")).toHaveText([
    /Its check passed.*Test count unknown/,
    /Only the agent's word.*unchecked: met.*<b>friendly<\/b>/,
    /Unknown.*No check/,
  ]);
  await user.zone("Acceptance criteria").getByRole("button", { name: "greeting.txt" }).click();
  const patch = page.getByRole("table", { name: "greeting.txt" });
  await expect(patch).toBeInViewport();

  // Past the file's name, "Show the whole file" and "Viewed".
  for (const key of ["Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.getByLabel("Your comment on removed line 1").fill("Never mind");
  await user.button("Add the comment").click();
  await patch.getByRole("button", { name: "Remove", exact: true }).click();
  await expect(patch).not.toContainText("Never mind");
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.getByLabel("Your comment on line 1").fill("Add a comma, <i>please</i>");
  await user.expectAccessible();
  await page.keyboard.press("Control+Enter");
  await expect(patch.getByRole("button", { name: "Comment on line 1" })).toBeFocused();
  await expect(patch).toContainText("Add a comma, <i>please</i>");

  await user.button("Needs changes").click();
  await expect(user.button("Send back")).toBeEnabled();
  await user.button("Overturn: Kept it in lower case").press("Enter");
  await page.keyboard.type("Capitalise it.");
  await expect(page.getByLabel("What should the agent change?")).toHaveValue(
    /Kept it in lower case.* Capitalise it\.$/,
  );
  await user.button("Send back").click();
  await expect(page.getByRole("table", { name: "prompt.txt" })).toBeAttached();
  const prompt = readFileSync(join(task.worktree, "prompt.txt"), "utf8");
  for (const words of ["greeting.txt", "Add a comma, <i>please</i>", "Capitalise it."]) expect(prompt).toContain(words);
  expect(prompt).not.toContain("Never mind");
  await expect(patch.locator(".comment")).toHaveText("Sent after round 1Add a comma, <i>please</i>");
  await expect(user.zone("What you asked for")).toContainText(/Capitalise it.*greeting.txt:1hello.*Add a comma/s);
});

test("writing is approved only when each section is accepted", async ({ daemon, user, page }) => {
  const essay = (close: string) => ({
    write: "essay.md",
    text: `# Opening\n\nTea is <b>good</b>.\n\n# Close\n\n${close}\n`,
  });
  daemon.configure(scriptedAgent([essay("The end."), { when: "Too abrupt", ...essay("So put the kettle on.") }]));
  await daemon.start();
  await daemon.request("projects/managed", { name: "Essays" });
  const task = await finishedTask(daemon, { project: "Essays", goal: "Praise tea" });
  await openTask(daemon, user, page, task);
  await user.calledBackTo("Ready for your review");
  const opening = page.getByRole("article", { name: "Opening" });
  const close = page.getByRole("article", { name: "Close" });
  await expect(opening).toContainText("Tea is <b>good</b>.");
  await expect(user.zone("Checks")).toBeHidden();

  await opening.getByRole("button", { name: "Accept" }).click();
  await close.getByRole("button", { name: "Ask for a rewrite" }).click();
  await expect(user.button("Save the note")).toBeDisabled();
  await page.getByLabel("What should change in this section?").fill("Too abrupt");
  await user.button("Save the note").click();
  await expect(close).toContainText("Your note: Too abrupt");
  await expect(user.zone("Your verdict")).toContainText("1 of 2 sections accepted");
  await expect(user.button("Approve")).toBeDisabled();
  await user.expectAccessible();
  await user.button("Needs changes").click();
  await user.button("Send back").click();

  await expect(close).toContainText(/Needs your ruling.*put the kettle on/s);
  await user.calledBackTo("Ready for your review");
  for (const section of [opening, close]) {
    await section.getByRole("button", { name: "Accept" }).click();
    await expect(section).toContainText("Accepted");
  }
  await user.button("Approve").click();
  await user.reaches("Approved, waiting for your merge");
});

test("a typed “needs changes” becomes a card, and its words reach the agent", async ({ daemon, user }) => {
  daemon.configure(scriptedAgent([MEND, { when: "warmer", ...KEEP_PROMPT }]));
  await startShop(daemon);
  const { id, worktree } = await finishedTask(daemon);
  await user.open(daemon);
  await user.button("Sound off").click();
  await user.type("Needs changes: Make it warmer");
  await expect(user.card("Needs changes")).toContainText(/Mend the greeting.*Make it warmer/);
  await user.button("Send it back").click();
  await expect.poll(() => daemon.request(`tasks/${id}`)).toMatchObject({ round: 2, state: "ready_for_review" });
  expect(readFileSync(join(worktree, "prompt.txt"), "utf8")).toContain("Make it warmer");
});
