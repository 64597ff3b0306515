import type { Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Project, Review, Task } from "../src/wire";
import { scriptedAgent, type Daemon } from "./support/daemon";
import { finishedTask, MEND, startShop } from "./support/shop";
import { expect, test } from "./support/test";
import { SIZES, type User } from "./support/user";

const PRICES = Array.from({ length: 80 }, (_, line) => `const price${line + 1} = ${line + 1};\n`).join("");
const DEARER = PRICES.replace("= 10;", "= 1000;").replace("= 70;", "= 7000;");

// Searching many rows by role takes seconds.
const fileAt = (page: Page, path: string) => page.locator(`.file[data-path="${path}"]`);

async function openDiff(daemon: Daemon, user: User, page: Page, { id }: Task) {
  await page.setViewportSize(SIZES.desktop);
  await user.openSilent(daemon);
  await user.goTo(daemon, `tasks/${id}/diff`);
}

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

/** The project lets its agent run these scripts without asking. */
async function startWithScripts(daemon: Daemon, scripts: Record<string, string>, files = {}) {
  await startShop(daemon, { ...scripts, ...files });
  const [{ path, verify, terms }] = await daemon.request<[Project]>("projects");
  const allowances = Object.keys(scripts).map((name) => `sh ${name}`);
  await daemon.request("projects", { path, verify, terms: { ...terms, allowances } });
}

test("the diff has the window, and is read by keys, side by side and with more context", async ({
  daemon,
  user,
  page,
}) => {
  const lock = { write: "package-lock.json", text: '{ "lockfileVersion": 3 }\n' };
  daemon.configure(scriptedAgent([MEND, lock, { write: "src/prices.ts", text: DEARER }, { run: "chmod +x open.sh" }]));
  await startShop(daemon, { "src/prices.ts": PRICES, "open.sh": "echo open\n" });
  await openDiff(daemon, user, page, await finishedTask(daemon));
  const [greeting, prices] = [fileAt(page, "greeting.txt"), fileAt(page, "src/prices.ts")];
  const [pane, list] = [user.zone("Changes"), page.getByRole("list", { name: "Changed files" })];
  const box = await pane.boundingBox();
  expect(box?.width).toBeGreaterThan(1000);
  expect(box?.height).toBeGreaterThan(660);
  await expect(fileAt(page, "open.sh")).toContainText("Plain file → Executable");
  await expect(greeting).not.toContainText("Plain file");
  await expect(fileAt(page, "package-lock.json")).toContainText("Generated");
  await expect(pane).not.toContainText("lockfileVersion");
  await expect(prices.locator("mark")).toHaveText(["10", "1000", "70", "7000"]);
  await expect(prices.locator("[data-colour=keyword]").first()).toHaveText("const");
  await user.expectAccessible();

  await press(page, "v");
  await expect(greeting.getByRole("table")).toBeHidden();
  await expect(fileAt(page, "open.sh")).toBeFocused();
  await press(page, "j", "x");
  await expect(pane).toContainText("lockfileVersion");
  await press(page, "j", "s", "n", "n", "p");
  await expect(page.locator(":focus")).toHaveText("−const price10 = 10;+const price10 = 1000;");
  await expect(list.locator("[aria-current]")).toContainText("prices.ts");
  await press(page, "c");
  await expect(page.getByLabel("Your comment on line 10")).toBeFocused();
  await page.keyboard.type("just vs? x");
  await press(page, "Escape", "?");
  await expect(page.getByRole("dialog", { name: "Keys" })).toContainText("Next file");
  await press(page, "Escape");

  await page.reload();
  await expect(greeting.getByLabel("Viewed")).toBeChecked();
  await expect(page.getByRole("main")).toContainText("1 of 4 viewed");
  await expect(user.button("Side by side")).toHaveAttribute("aria-pressed", "true");
  await expect(page.getByLabel("Your comment on line 10")).toHaveValue("just vs? x");
  await page.emulateMedia({ colorScheme: "dark" });
  await user.expectAccessible();

  await user.button("Show more after line 13").click();
  await expect(prices).toContainText("price33 ");
  await expect(prices).not.toContainText("price34 ");
  await prices.getByRole("button", { name: "Comment on line 30" }).click();
  await page.getByLabel("Your comment on line 30").fill("Outside the hunks");
  await user.button("Add the comment").last().dblclick();
  await expect(prices.locator(".comment")).toHaveCount(1);
  await page.reload();
  await expect(prices.locator("[role=row]:has(+ .thread .comment)")).toContainText("price30 ");
  await prices.getByRole("button", { name: "Show the whole file" }).click();
  await expect(prices).toContainText("price80 ");

  await page.setViewportSize(SIZES.phone);
  await expect(prices.locator(".sides")).toHaveCount(0);
  await expect(list).toBeHidden();
  await user.button("List of files").click();
  await page.getByLabel("Filter the files").fill("GREET");
  await expect(list.getByRole("listitem")).toHaveCount(1);
  await user.expectAccessible();
  await list.getByRole("button").click();
  await expect(list).toBeHidden();
  await expect(page.getByRole("table")).toContainText("hello");
  await user.button("Approve").click();
  await user.reaches("Approved, waiting for your merge");
});

test("a round keeps its request, and its comments follow their lines or are outdated", async ({
  daemon,
  user,
  page,
}) => {
  const second = [
    { write: "prices.ts", text: `// In euros\n\n${DEARER.replace("7000", "71")}` },
    { write: "prompt.txt", text: "{prompt}" },
    { run: "rm notes.txt" },
  ];
  const first = [MEND, { write: "prices.ts", text: DEARER }, { write: "notes.txt", text: "scratch\n" }];
  daemon.configure(scriptedAgent([...first, ...second.map((step) => ({ when: "Name the currency", ...step }))]));
  await startShop(daemon, { "prices.ts": PRICES });
  const task = await finishedTask(daemon);
  await openDiff(daemon, user, page, task);
  const [greeting, prices] = [fileAt(page, "greeting.txt"), fileAt(page, "prices.ts")];
  const type = async (path: string, line: number, text: string) => {
    await fileAt(page, path)
      .getByRole("button", { name: `Comment on line ${line}`, exact: true })
      .click();
    await fileAt(page, path).getByLabel(`Your comment on line ${line}`).fill(text);
  };
  await type("notes.txt", 1, "Drop this file");
  await press(page, "Control+Enter");
  await type("prices.ts", 10, "Tpyo");
  await press(page, "Control+Enter");
  await prices.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Your comment on line 10").fill("Is this right?");
  await user.button("Save").click();
  await expect(prices.locator(".comment p")).toHaveText("Is this right?");
  await type("prices.ts", 70, "Typed, never added");
  for (const file of [greeting, prices]) await file.getByLabel("Viewed").check();
  await user.button("Needs changes").click();
  await page.getByLabel("What should the agent change?").fill("Name the currency");
  await user.button("Send back").click();

  const asked = user.zone("What you asked for");
  await expect(asked).toContainText(/Name the currency.*Drop this file.*prices.ts:12.*Is this right.*never added/s);
  await user.reaches("Ready for your review");
  const prompt = readFileSync(join(task.worktree, "prompt.txt"), "utf8");
  expect(["Is this right?", "Typed, never added", "Tpyo"].map((words) => prompt.includes(words))).toEqual([
    true,
    true,
    false,
  ]);
  await user.expectAccessible();

  const since = page.locator(".task-page > header").getByRole("link", { name: "See what changed since round 1" });
  await since.click();
  await expect(page.locator(".file-name")).toHaveText(["notes.txt", "prices.ts", "prompt.txt"]);
  await expect(prices.locator(".removed .code")).toHaveText("const price70 = 7000;");
  await expect(prices.getByRole("button", { name: /Comment on removed/ })).toHaveCount(0);
  await press(page, "j", "c");
  await expect(page.getByLabel("Your comment on line 1", { exact: true })).toBeFocused();
  await press(page, "Escape", "r");
  await expect(greeting.getByLabel("Viewed")).toBeChecked();
  await expect(prices.getByLabel("Viewed")).not.toBeChecked();
  await expect(prices.locator("[role=row]:has(+ .thread)")).toHaveText("+const price10 = 1000;");
  await expect(prices.locator(".comment")).toHaveText([
    /Outdated.*const price70 = 7000;Typed, never added/,
    "Sent after round 1Is this right?",
  ]);
  const strays = page.getByRole("group", { name: "On files that are no longer changed" });
  await expect(strays).toContainText(/Outdated.*notes.txt:1scratchDrop this file/);

  // Work by hand takes a file out of the diff while comments on it are still unsent.
  await type("prompt.txt", 1, "Unsent");
  await press(page, "Control+Enter");
  await type("prompt.txt", 2, "Half typed");
  await expect(fileAt(page, "prompt.txt").locator(".comment")).toHaveCount(1);
  daemon.shell(`rm ${task.worktree}/prompt.txt`);
  await daemon.request(`tasks/${task.id}/verify`, {});
  await expect(strays).toContainText(/Not sent yet.*Unsent/s);
  await strays.getByRole("button", { name: "Remove" }).click();
  await expect(strays).not.toContainText("Unsent");
  await user.button("Needs changes").click();
  await user.button("Send back").click();
  await expect(asked).toContainText(/In prompt.txt, at “.*”: Half typed/);
});

test("of 3,000 files and a 5,000-line one only what is near is drawn, and a refetch leaves it alone", async ({
  daemon,
  user,
  page,
}) => {
  const many = "for a in $(seq 10 39); do mkdir part$a; for b in $(seq 100 199); do seq 20 > part$a/$b.py; done; done";
  daemon.configure(scriptedAgent([MEND, { run: "sh many.sh" }]));
  await startWithScripts(daemon, { "many.sh": `${many}; seq -f 'price %g' 5000 > prices.txt` });
  const task = await finishedTask(daemon);
  await openDiff(daemon, user, page, task);
  const nodes = () => page.evaluate(() => document.querySelectorAll("*").length);
  await expect(page.getByRole("main")).toContainText("0 of 3002 viewed");
  await expect(fileAt(page, "part10/100.py").locator(".added")).toHaveCount(20);
  expect(await nodes()).toBeLessThan(5000);

  await page.locator(".file-tree").evaluate((tree) => tree.scrollTo(0, tree.scrollHeight));
  await page.locator('.file-tree [title="part39/190.py"]').click();
  await expect(fileAt(page, "part39/190.py").locator(".added").first()).toBeInViewport();
  await press(page, "k");
  await expect(fileAt(page, "part39/189.py").locator(".added").first()).toBeInViewport();
  await expect(fileAt(page, "part10/100.py")).toHaveCount(0);
  expect(await nodes()).toBeLessThan(5000);

  const prices = fileAt(page, "prices.txt");
  await page.locator('.file-tree [title="prices.txt"]').click();
  await expect(prices).toContainText(/Large.*price 5000/s);
  await expect(async () => {
    await page.locator(".diff-pane").evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
    await prices.locator('[aria-label="Comment on line 4990"]').click({ timeout: 2000 });
  }).toPass();
  const comment = prices.locator("textarea");
  await comment.fill("Too dear");
  await expect.poll(() => prices.locator(".line").count()).toBeLessThan(400);

  const watch = await prices.evaluateHandle((file) => {
    const changes: MutationRecord[] = [];
    new MutationObserver((more) => changes.push(...more)).observe(file, { childList: true, subtree: true });
    return changes;
  });
  await daemon.request(`tasks/${task.id}/comments`, { path: "greeting.txt", side: "new", line: 1, text: "From afar" });
  await expect(page.locator('.diff-bar [aria-label="Needs changes"]')).toHaveText(/2$/);
  expect(await watch.evaluate((changes) => changes.length)).toBe(0);
  await expect(comment).toBeFocused();
  await expect(comment).toBeInViewport();
  await press(page, "Control+Enter");
  await expect
    .poll(async () => (await daemon.request<Review>(`tasks/${task.id}/review`)).comments)
    .toContainEqual(expect.objectContaining({ line: 4990, quote: "price 4990", text: "Too dear" }));
});

test("on a narrow screen a comment's buttons come into view, and a path breaks at a slash", async ({
  daemon,
  user,
  page,
}) => {
  const path = "src/cachetools/frozen_keys.py";
  daemon.configure(scriptedAgent([MEND, { write: path, text: "pass\n".repeat(60) }]));
  await startShop(daemon, { [path]: "" });
  const { id } = await finishedTask(daemon);
  await page.setViewportSize({ width: 390, height: 720 });
  await user.openSilent(daemon);
  await user.goTo(daemon, `tasks/${id}/diff`);
  const file = page.getByRole("group", { name: path });
  const linesOfName = await file.locator(".file-name span").evaluate((span) => {
    const range = new Range();
    range.selectNode([...span.childNodes].findLast((node) => node instanceof Text) ?? span);
    return range.getClientRects().length;
  });
  expect(linesOfName).toBe(1);
  const line = file.getByRole("button", { name: "Comment on line 40", exact: true });
  await line.evaluate((button) => button.scrollIntoView({ block: "end" }));
  await line.press("Enter");
  await expect(user.button("Add the comment")).toBeInViewport({ ratio: 1 });
});
