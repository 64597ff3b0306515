import type { Project, Task } from "../src/wire";
import { scriptedAgent } from "./support/daemon";
import { finishedTask, MEND, openTask, startShop } from "./support/shop";
import { expect, test } from "./support/test";

test('a check passes only what it proves, "not met" leads, and an idle round says so', async ({
  daemon,
  user,
  page,
}) => {
  daemon.configure(scriptedAgent([MEND, { say: "CRITERION 3: not met. There is no logout button" }]));
  await startShop(daemon);
  const acceptance = [
    "sh check.sh passes",
    "sh check.sh fails when the file is empty",
    "The header has a logout button and sh check.sh passes",
  ];
  await openTask(daemon, user, page, await finishedTask(daemon, { acceptance }));
  await user.calledBackTo("Ready for your review");
  const criteria = user.zone("Acceptance criteria").getByRole("listitem");
  await expect(criteria).toHaveText([
    /logout button.*The agent says that it is not met/,
    /^sh check.sh passesIts check passed/,
    /is emptyUnknown.*more than a check can prove/,
  ]);
  await expect(criteria.filter({ hasText: /passed/i })).toHaveCount(1);
  await user.expectAccessible();

  await user.button("Needs changes").click();
  await page.getByLabel("What should the agent change?").fill("Add the button");
  await user.button("Send back").click();
  await expect(page.locator(".task-state")).toContainText("Nothing changed since round 1.");
  await user.visit("Tasks");
  await expect(page.getByRole("link", { name: "Mend the greeting" })).toContainText("Nothing changed since round 1.");
});

test("beside 17 large files, the source is shown and every file can be opened whole", async ({
  daemon,
  user,
  page,
}) => {
  const build = `mkdir dist; for n in $(seq 17); do (seq -f "%0700g" 1000; echo "end of $n") > dist/$n.js; done`;
  daemon.configure(scriptedAgent([MEND, { run: "sh build.sh" }, { write: "src/lib.rs", text: "fn open() {}\n" }]));
  await startShop(daemon, { "build.sh": build, "src/lib.rs": "fn open() {}\n#[test]\nfn it_opens() {}\n" });
  const [{ path, verify, terms }] = await daemon.request<[Project]>("projects");
  await daemon.request("projects", { path, verify, terms: { ...terms, allowances: ["sh build.sh"] } });
  const task = await finishedTask(daemon);
  const fetched: (string | null)[] = [];
  page.on("request", (it) => it.url().includes("/file?") && fetched.push(new URL(it.url()).searchParams.get("path")));
  await openTask(daemon, user, page, task);
  await user.calledBackTo("Ready for your review");
  await expect(user.zone("The tests may have been weakened")).toContainText("1 test removed");
  await user.zone("The tests may have been weakened").getByRole("button", { name: "src/lib.rs" }).click();
  await expect(page.getByRole("table", { name: "src/lib.rs" })).toContainText("fn it_opens");
  await expect(user.zone("The tests may have been weakened")).toContainText("1 test removed");

  await expect(page.locator('.file-name[aria-expanded="false"]')).toHaveCount(17);
  expect(fetched).toEqual([]);
  await page.getByRole("list", { name: "Changed files" }).getByRole("button", { name: "17.js" }).click();
  await expect(page.locator('[role="table"][aria-label="dist/17.js"]')).toContainText("end of 17");
  expect(fetched).toEqual(["dist/17.js"]);
});

test("control and bidi characters are shown as escapes, wherever they stand", async ({ daemon, user, page }) => {
  const path = "run\u202etxt.sh";
  daemon.configure(
    scriptedAgent([
      MEND,
      { write: path, text: "user\u202e // admin\r\n" },
      { say: "Done\x1b[2J" },
      { run: "printenv a\u202eb" },
    ]),
  );
  await startShop(daemon);
  const { id } = await daemon.request<Task>("tasks", {
    project: "shop",
    goal: "Mend\x1b[31m it",
    acceptance: ["`a\u2066` b\u2066"],
  });
  await user.openSilent(daemon);
  await user.goTo(daemon, `tasks/${id}`);
  const unseen = async () => (await page.locator("body").textContent())?.match(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu);
  await expect(user.card("Approval")).toContainText("printenv a\\u{202e}b");
  expect(await unseen()).toBeNull();
  await user.card("Approval").getByRole("button", { name: "Refuse" }).click();
  await user.calledBackTo("Ready for your review");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Mend\\u{1b}[31m it");
  await expect(page.locator(".file-name").last()).toHaveText("run\\u{202e}txt.sh");
  const patch = page.getByRole("table", { name: path });
  await expect(patch.locator(".added .code")).toHaveText("user\\u{202e} // admin");
  await page.getByText("Log", { exact: true }).click();
  await expect(page.locator(".task-log")).toContainText("Done\\u{1b}[2J");
  expect(await unseen()).toBeNull();

  await page.getByRole("link", { name: "Read the changes" }).click();
  await expect(page.getByRole("list", { name: "Changed files" })).toContainText("run\\u{202e}txt.sh");
  expect(await unseen()).toBeNull();

  // The daemon still gets the real path.
  await patch.getByRole("button", { name: "Comment on line 1" }).click();
  await page.getByLabel("Your comment").fill("Why this name?");
  await user.button("Add the comment").click();
  await expect(patch.locator(".comment")).toContainText("Why this name?");
});

test("a pack names its agent, and another one runs it only after a new yes", async ({ daemon, user, page }) => {
  daemon.configure(scriptedAgent([{ exit: 1 }]));
  await startShop(daemon);
  const { id, pack } = await daemon.request<Task>("tasks", { project: "shop", goal: "Mend it", acceptance: ["Hello"] });
  await user.openSilent(daemon);
  await user.goTo(daemon, `tasks/${id}`);
  await expect(page.getByRole("main")).toContainText(`Coding agent${pack.agent?.title}`);
  await expect(user.button("Retry")).toBeVisible();
  await daemon.stop();
  daemon.configure(scriptedAgent([MEND]));
  await daemon.start();
  await daemon.request(`tasks/${id}/retry`, {});
  await expect(user.card("Another agent")).toContainText(/You signed for.+The settings now name.+with another command/);
  await user.button("Let this one run it").click();
  await user.reaches("Ready for your review");
});

test("a command that is refused after a restart is in the log", async ({ daemon, user, page }) => {
  daemon.configure(scriptedAgent([MEND, { run: "printenv HOME" }]));
  await startShop(daemon);
  const { id } = await daemon.request<Task>("tasks", { project: "shop", goal: "Mend it", acceptance: ["Hello"] });
  await expect.poll(() => daemon.request("cards")).toMatchObject([{ kind: "approval" }]);
  await daemon.stop();
  await daemon.start();
  await user.openSilent(daemon);
  await user.goTo(daemon, `tasks/${id}`);
  await user.card("Approval").getByRole("button", { name: "Refuse" }).press("Enter");
  await expect(user.card("Approval")).toBeHidden();
  // The log folds itself once the work is finished.
  const refusal = page.locator(".task-log li").filter({ hasText: /^Refused.*printenv HOME/ });
  await user.calledBackTo("Ready for your review");
  await page.getByText("Log", { exact: true }).click();
  await expect(refusal.first()).toBeVisible();
});
