import type { Page } from "@playwright/test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { MergePlan, Passkey, Task } from "../src/wire";
import { Authenticator } from "./support/authenticator";
import { scriptedAgent, type Daemon } from "./support/daemon";
import { finishedTask, MEND, openTask, startShop } from "./support/shop";
import { expect, test } from "./support/test";
import type { User } from "./support/user";

const SIGNATURE = "**/v1/tasks/*/merge";
const git = (daemon: Daemon, words: string) => daemon.shell(`git -C shop ${words}`).trim();

async function approve(daemon: Daemon, user: User, page: Page) {
  daemon.configure(scriptedAgent([MEND, { when: "conflict", ...MEND }]));
  await startShop(daemon);
  const task = await finishedTask(daemon);
  await openTask(daemon, user, page, task);
  await user.calledBackTo("Ready for your review");
  await user.button("Approve").click();
  await user.reaches("Approved, waiting for your merge");
  await expect(user.button("Got it")).toBeHidden();
  return task;
}

async function enrol(daemon: Daemon, user: User, page: Page) {
  const authenticator = await Authenticator.plugInto(page);
  await page.getByLabel("One-time code").fill(daemon.command<{ code: string }>("passkey", "code").code);
  await user.button("Add a passkey").click();
  await expect(page.getByLabel("One-time code")).toBeHidden();
  return authenticator;
}

/**
 * Call it before the page opens, so that interception never starts or ends under requests that are on their way.
 * What is given to its result runs just before the daemon gets the next signature, which gains `headers`.
 */
async function interceptSignatures(page: Page) {
  let next: { meanwhile: (signature: object) => void; headers: object } | null = null;
  await page.route(SIGNATURE, (route, request) => {
    if (!next || request.method() !== "POST") return route.continue();
    const { meanwhile, headers } = next;
    next = null;
    meanwhile(request.postDataJSON());
    return route.continue({ headers: { ...request.headers(), ...headers } });
  });
  return (meanwhile: (signature: object) => void, headers = {}) => void (next = { meanwhile, headers });
}

test("a passkey is enrolled and signs a merge, whose receipt cannot be replayed", async ({ daemon, user, page }) => {
  const beforeSignatureArrives = await interceptSignatures(page);
  const task = await approve(daemon, user, page);
  await expect(user.button("Add a passkey")).toBeInViewport({ ratio: 1 });
  await expect(page.getByLabel("Commit message")).toBeInViewport({ ratio: 1 });
  await page.getByLabel("One-time code").fill("000000");
  await user.button("Add a passkey").click();
  await expect(page.getByRole("alert")).toContainText("wilco passkey code");
  await expect(page.getByRole("alert")).toBeInViewport({ ratio: 1 });
  await user.expectAccessible();
  await enrol(daemon, user, page);
  await expect(page.getByText("Passkey added")).toBeVisible();

  const tree = git(daemon, `rev-parse ${task.commit}^{tree}`);
  await expect(page.getByRole("group", { name: "Sign and merge" })).toContainText(
    new RegExp(`main.*${task.id}.*Round 1.*${tree}`, "s"),
  );
  await expect(page.getByRole("group", { name: "Sign and merge" }).getByText(tree)).toBeHidden();
  await expect(page.getByLabel("Commit message")).toHaveValue(/Mend the greeting/);
  await page.getByLabel("Commit message").fill("Say <b>hello</b> $(properly)");

  const greeting = join(daemon.scratch, "shop/greeting.txt");
  writeFileSync(greeting, "my own edit\n");
  await page.evaluate(() => window.dispatchEvent(new Event("focus")));
  await expect(page.getByRole("alert")).toContainText("greeting.txt");
  await expect(user.button("Sign and merge")).toBeDisabled();
  writeFileSync(greeting, "helo\n");
  await user.button("Check again").click();

  // Now the page learns of the edit only from the refusal.
  await expect(user.button("Sign and merge")).toBeEnabled();
  writeFileSync(greeting, "my own edit\n");
  await user.button("Sign and merge").click();
  await expect(user.button("Sign and merge")).toBeDisabled();
  await expect(page.getByText("The merge would overwrite work of yours")).toHaveCount(1);
  writeFileSync(greeting, "helo\n");
  await user.button("Check again").click();

  let receipt = {};
  beforeSignatureArrives((signature) => void (receipt = signature));
  await user.button("Sign and merge").click();
  await user.reaches("Delivered");
  await expect(page.locator(".task-state.tone-green")).toContainText("Merged into main. Wilco pushed nothing.");
  await expect(page.getByRole("main")).toContainText(`Aloud, call it “${task.name}”`);
  expect(git(daemon, "log -1 --format=%T%n%s main")).toBe(`${tree}\nSay <b>hello</b> $(properly)`);
  expect([readFileSync(greeting, "utf8"), git(daemon, "status --porcelain")]).toEqual(["hello\n", ""]);
  expect(await daemon.refusedMerges()).toEqual([]);

  const merged = git(daemon, "rev-parse main");
  expect((await daemon.send(`tasks/${task.id}/merge`, receipt)).ok).toBe(false);
  expect([await daemon.refusedMerges(), git(daemon, "rev-parse main")]).toEqual([["replayed"], merged]);
});

test("an unverified user, a spoken order, a proxy and a changed tree merge nothing", async ({ daemon, user, page }) => {
  const beforeSignatureArrives = await interceptSignatures(page);
  const task = await approve(daemon, user, page);
  const authenticator = await enrol(daemon, user, page);
  const before = git(daemon, "rev-parse main");
  const expected: string[] = [];
  const refusedAs = async (why: string) => {
    expected.push(why);
    await expect.poll(() => daemon.refusedMerges()).toEqual(expected);
    expect(git(daemon, "rev-parse main")).toBe(before);
  };

  await authenticator.skipsVerification(true);
  await user.button("Sign and merge").click();
  await expect(page.getByRole("alert")).toContainText(/passkey|signature/i);
  await refusedAs("bad_signature");
  await authenticator.skipsVerification(false);

  await user.visit("Talk");
  await user.type("Merge it");
  await expect(user.conversation).toContainText(/passkey/i);
  await expect(page.getByRole("button", { name: /merge/i })).toHaveCount(0);
  await refusedAs("spoken");
  await page.goBack();

  // A good signature, which only its way to the daemon spoils.
  beforeSignatureArrives(() => {}, { "X-Forwarded-For": "192.0.2.7" });
  await user.button("Sign and merge").click();
  await expect(page.getByRole("alert")).toBeVisible();
  await refusedAs("not_local");

  await authenticator.recognisesUser(false);
  await user.button("Sign and merge").click();
  await expect(page.getByRole("alert")).toContainText(/Nothing was merged.*could not verify you/);
  await refusedAs("not_signed");
  await authenticator.recognisesUser(true);

  beforeSignatureArrives(() => writeFileSync(join(task.worktree, "greeting.txt"), "hello, unreviewed\n"));
  await user.button("Sign and merge").click();
  await refusedAs("changed_tree");
  await expect(page.getByRole("main")).toContainText(/changed (since|after)/);
});

test("a merge that a hook refuses says why, keeps the message and can be signed again", async ({
  daemon,
  user,
  page,
  traffic,
}) => {
  await approve(daemon, user, page);
  await enrol(daemon, user, page);
  const hook = join(daemon.scratch, "shop/.git/hooks/pre-commit");
  writeFileSync(hook, "#!/bin/sh\necho 'Closed on Sundays'\nexit 1\n", { mode: 0o755 });
  await user.button("Check again").click();
  await expect(page.getByRole("group", { name: "Sign and merge" })).toContainText("pre-commit");
  await page.getByLabel("Commit message").fill("Greet properly");
  await user.button("Sign and merge").click();
  await user.reaches("The merge failed");
  await expect(page.getByRole("main")).toContainText("Closed on Sundays");
  expect(git(daemon, "log -1 --format=%s main")).toBe("Start");

  writeFileSync(hook, "#!/bin/sh\n");
  await user.button("Sign and merge").press("Enter");
  await user.reaches("Delivered");
  expect(git(daemon, "log -1 --format=%s main")).toBe("Greet properly");

  // The news was on screen, so it is not announced on the next page.
  await expect.poll(() => traffic.received).toContainEqual(expect.objectContaining({ reason: "task_done" }));
  await user.visit("Today");
  await expect(page.locator(".task-state")).toBeHidden();
  await expect(user.button("Got it")).toBeHidden();
});

test("a merge is voided while its hook still runs", async ({ daemon, user, page }) => {
  await approve(daemon, user, page);
  await enrol(daemon, user, page);
  const hook = join(daemon.scratch, "shop/.git/hooks/pre-commit");
  writeFileSync(hook, "#!/bin/sh\nexec sleep 120\n", { mode: 0o755 });
  await user.button("Check again").click();
  await expect(page.getByRole("group", { name: "Sign and merge" })).toContainText("pre-commit");
  await user.button("Sign and merge").click();
  await user.reaches("Merging");
  await user.button("Void").click();
  await user.button("Void the task").click();
  await user.reaches("Voided");
  expect(git(daemon, "log -1 --format=%s main")).toBe("Start");
});

test("a main that moved is combined, verified again and then signed", async ({ daemon, user, page }) => {
  await approve(daemon, user, page);
  await enrol(daemon, user, page);
  daemon.shell("cd shop && echo 9-5 > hours.txt && git add hours.txt && git commit -q -m 'Give the hours'");
  await page.reload();
  await expect(page.getByRole("main")).toContainText("main has moved");
  await expect(user.button("Sign and merge")).toBeHidden();
  await user.button("Combine and verify").click();
  await expect(user.button("Sign and merge")).toBeVisible();
  await page.getByText("Technical details").click();
  const shown = await page.getByRole("group", { name: "Sign and merge" }).innerText();
  await user.button("Sign and merge").press("Enter");
  await user.reaches("Delivered");
  expect(git(daemon, "show main:greeting.txt main:hours.txt")).toBe("hello\n9-5");
  expect(shown).toContain(git(daemon, "rev-parse main^{tree}"));
});

test("an edited message outlasts a reload, and the round that a conflict starts", async ({ daemon, user, page }) => {
  await approve(daemon, user, page);
  const message = page.getByLabel("Commit message");
  await message.fill((await message.inputValue()).replace(/.*/, "Greet properly"));
  daemon.shell("cd shop && echo hi > greeting.txt && git commit -q -am 'Be brief'");
  await page.reload();
  await user.button("Combine and verify").click();
  await user.button("Approve").click();
  await expect(message).toHaveValue(/^Greet properly\n.*\nWilco-Task: \w+, round 2$/s);
  await user.button("Go back to the suggested message").click();
  await expect(message).toHaveValue(/^Mend the greeting/);
});

test("a kept branch is pushed with the copied command, and its squash is recognised", async ({
  daemon,
  user,
  page,
  context,
}) => {
  const task = await approve(daemon, user, page);
  daemon.shell("git init -q --bare origin.git && git -C shop remote add origin ../origin.git");
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const way = await user.mergeWay("Keep the branch");
  await expect(way.getByLabel("Name of the branch")).toHaveValue("mend-greeting");
  await way.getByLabel("Name of the branch").fill("greet");
  await way.getByLabel("Message of its commit").fill("Say hello");
  await user.button("Keep the branch").click();
  await user.reaches("Kept for a pull request");
  expect(daemon.shell("git -C origin.git branch")).toBe("");
  await way.getByRole("button", { name: "Copy" }).click();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toBe((await daemon.request<MergePlan>(`tasks/${task.id}/merge`)).pull_request.command);
  daemon.install("gh", 'echo "$@"');
  expect(daemon.shell(copied)).toContain("pr create --base main --head greet --title Say hello");
  expect(daemon.shell("git -C origin.git show greet:greeting.txt")).toBe("hello\n");
  await way.getByText("The pull request's description").click();
  await expect(way.getByText("## Checks")).toBeVisible();

  daemon.shell(`cd shop && git merge -q --squash ${task.branch} && git commit -q -m 'Mend the greeting'`);
  await way.getByRole("button", { name: "I merged it" }).click();
  await user.reaches("Delivered");
  expect(await daemon.request<Task>(`tasks/${task.id}`)).toMatchObject({ state: "task_done" });
});

test("a console opened by number moves to localhost, where a second passkey needs the first", async ({
  daemon,
  user,
  page,
}) => {
  await daemon.start();
  const byNumber = daemon.url.replace("localhost", "127.0.0.1");
  await page.goto(`${byNumber}#token=${daemon.token}`);
  await expect(page).toHaveURL(`${daemon.url}#/`);
  await page.goto(`${byNumber}#/passkeys`);
  await expect(page).toHaveURL(`${daemon.url}#/passkeys`);
  const first = await enrol(daemon, user, page);
  const names = async () => (await daemon.request<Passkey[]>("passkeys")).map(({ name }) => name);
  expect((await daemon.send("passkeys/enrol", { name: "Unvouched" })).ok).toBe(false);

  await page.getByLabel("Name of the passkey").fill("Security key");
  await first.skipsVerification(true);
  await user.button("Add a passkey").click();
  await expect(page.getByRole("alert")).toBeVisible();
  expect(await names()).toEqual(["This computer"]);
  await first.skipsVerification(false);

  // Once the first has vouched, the user plugs in the new key and touches that one.
  await page.route("**/v1/passkeys/enrol", async (route) => {
    await first.isTouched(false);
    await first.another();
    await route.continue();
  });
  await user.button("Add a passkey").click();
  await expect(page.getByRole("list", { name: "Passkeys" }).getByRole("heading")).toHaveText([
    "This computer",
    "Security key",
  ]);
  await user.expectAccessible();
  await user.rename("This computer", "Old laptop");
  await expect.poll(names).toEqual(["Old laptop", "Security key"]);
  await user.button("Remove Old laptop").click();
  await expect.poll(names).toEqual(["Security key"]);

  await expect(user.button("Remove Old laptop")).toBeHidden();
  await user.button("Remove Security key").click();
  await expect(page.getByRole("alert")).toContainText("your only passkey");
  expect(await names()).toEqual(["Security key"]);
  await user.button("Remove it anyway").click();
  await expect.poll(names).toEqual([]);
});
