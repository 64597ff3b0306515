import type { LedgerRecord, Today } from "../src/wire";
import { expect, test } from "./support/test";

const fullDay = (day: string) => new Date(`${day}T12:00`).toLocaleDateString("en", { dateStyle: "full" });

test("one artifact saved from two tabs shows a conflict, and loses neither text", async ({ daemon, user, page }) => {
  await daemon.start();
  const id = await daemon.add({ kind: "artifact", title: "Fonts", text: "Undecided." });
  await user.openSilent(daemon);
  await user.goTo(daemon, `artifacts/${id}`);
  const other = await user.otherTab(daemon, `artifacts/${id}`);
  for (const [tab, text] of [
    [other, "Serif."],
    [page, "Sans."],
  ] as const) {
    await tab.getByRole("button", { name: "Edit" }).click();
    await tab.getByRole("textbox", { name: "Text" }).fill(text);
  }
  await other.getByRole("button", { name: "Save as a new version" }).click();
  await expect(other.getByRole("article")).toHaveText("Serif.");
  await user.button("Save as a new version").click();
  await expect(page.getByRole("alert")).toContainText("changed elsewhere");
  await expect(user.zone("Changed elsewhere")).toContainText("Serif.");
  await user.expectAccessible();

  await page.reload();
  await expect(page.getByRole("textbox", { name: "Text" })).toHaveValue("Sans.");
  await user.button("Save as a new version").click();
  await expect(page.getByRole("alert")).toContainText("changed elsewhere");
  expect(await daemon.request(`records/${id}`)).toMatchObject({ text: "Serif." });
  await user.button("Save my changes over it").click();
  await expect(other.getByRole("article")).toHaveText("Sans.");
  const versions = page.getByRole("combobox", { name: "Versions" });
  await expect(versions.getByRole("option")).toHaveCount(3);
  await versions.selectOption({ index: 1 });
  await expect(page.getByRole("article")).toHaveText("Serif.");
});

test("no other record's form saves over a change that it has not shown", async ({ daemon, user, page }) => {
  await daemon.start();
  const focus = await daemon.add({ kind: "focus", title: "Move house" });
  const forms = [
    { entry: { kind: "obligation", title: "Book the van" }, route: "today", label: "What is to be done" },
    { entry: { kind: "expectation", focus, title: "Nothing breaks" }, route: `focus/${focus}`, label: "Expectation" },
    { entry: { kind: "memory", text: "Tea is best" }, route: "memory", label: "Memory" },
    { route: `focus/${focus}`, label: "Title" },
  ];
  await user.openSilent(daemon);
  for (const { entry, route, label } of forms) {
    const [id, field] = [entry ? await daemon.add(entry) : focus, entry?.text ? "text" : "title"];
    await user.goTo(daemon, route);
    if (entry) await user.act(entry.title ?? entry.text, "Edit");
    else await user.button("Edit").click();
    const input = page.getByRole("textbox", { name: label, exact: true });
    await input.fill("My wording");
    await daemon.request(`records/${id}`, { [field]: "Their wording" });
    await expect(user.zone("Changed elsewhere")).toContainText("Their wording");
    await user.button("Save").click();
    await expect(page.getByRole("alert")).toContainText("nothing was saved");
    await expect(input).toHaveValue("My wording");
    expect(await daemon.request(`records/${id}`)).toMatchObject({ [field]: "Their wording" });
    await user.button("Save my changes over it").click();
    await expect(input).toBeHidden();
    expect(await daemon.request(`records/${id}`)).toMatchObject({ [field]: "My wording" });
  }
});

test("code is stored as it was typed, and a sure secret is masked with a notice", async ({ daemon, user, page }) => {
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Artifacts");
  await user.button("New artifact").click();
  const code = "const token = getToken();\npassword: string\nmax_tokens = 4096\nprocess.env.API_KEY";
  await page.getByLabel("Title").fill("Client");
  await page.getByRole("textbox", { name: "Text" }).fill(code);
  await user.button("Add").click();
  await expect(page.getByRole("article")).toHaveText(code);
  await user.visit("Today");
  const add = async (text: string) => {
    await page.getByLabel("New note").fill(text);
    await user.button("Add").click();
    await expect(page.getByLabel("New note")).toHaveValue("");
  };
  await add("Change the password: Monday");
  await expect(user.row("Change the password: Monday")).toBeVisible();
  await expect(user.notices).not.toContainText("secret");

  await add(`Rotate sk-ant-api03-${"x7Kq".repeat(12)}`);
  await expect(user.row("Rotate [secret removed]")).toBeVisible();
  await expect(user.notices).toContainText(/A secret was taken out.*\[sandbox\] env/);
  await user.expectAccessible();
  await user.notices.getByRole("button", { name: "Dismiss" }).click();
  await expect(user.notices).not.toContainText("secret");
});

test("a date is shown as it was taken, and deferring with none keeps the deadline", async ({ daemon, user, page }) => {
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Today");
  const main = page.getByRole("main");
  const item = async (title: string) => {
    const today = await daemon.request<Today>("today");
    const found = Object.values(today)
      .flat()
      .find((item) => item.title === title);
    return { ...found };
  };
  await page.getByLabel("New note").fill("Fix the tap on the 4th floor");
  await page.keyboard.press("Enter");
  await expect(main).toContainText("Added, with no due date.");
  const title = "Pay the rent by Friday";
  await page.getByLabel("New note").fill(title);
  await user.button("Add").click();
  await expect(main).toContainText(/Added, due Friday, \w+ \d+, \d{4}\./);
  await expect(main).toContainText(fullDay((await item(title)).due ?? ""));

  await user.act("Fix the tap on the 4th floor", "Edit");
  const due = page.getByLabel("Due", { exact: true });
  const inTwoWeeks = new Date(new Date().setDate(new Date().getDate() + 14));
  const readings = {
    whenever: "Not a date",
    Fri: "Due Friday,",
    "2 weeks": `Due ${inTwoWeeks.toLocaleDateString("en", { dateStyle: "full" })}`,
    "the 15th": /Due \w+, \w+ 15, \d{4}/,
  };
  for (const [words, reading] of Object.entries(readings)) {
    await due.fill(words);
    await expect(user.row("Fix the tap").locator("form")).toContainText(reading);
  }
  const picker = page.getByLabel("Or pick a date");
  await expect(picker).toHaveValue(/-15$/);
  await picker.fill("2098-03-15");
  await expect(due).toHaveValue("2098-03-15");
  await expect(user.row("Fix the tap").locator("form")).toContainText("Due Saturday, March 15, 2098");
  await user.button("Save").click();
  await expect(due).toBeHidden();
  expect((await item("Fix the tap on the 4th floor")).due).toBe("2098-03-15");

  const id = await daemon.add({ kind: "obligation", title: "File the return", due: "2099-01-13" });
  await user.act("File the return", "Defer");
  await page.getByLabel("Defer until").fill("Fri");
  await expect(user.row("File the return").locator("form")).toContainText("Due Friday,");
  await page.getByLabel("Defer until").fill("");
  await expect(user.row("File the return")).toContainText("stays due Tuesday, January 13, 2099");
  await page.keyboard.press("Enter");
  await expect(user.zone("Waiting on others")).toContainText("File the return");
  expect(await daemon.request(`records/${id}`)).toMatchObject({ status: "deferred", due: "2099-01-13" });
});

test("a double click or a held key does one action", async ({ daemon, user, page }) => {
  await daemon.start();
  for (const title of ["One", "Two", "Three", "Four"]) await daemon.add({ kind: "obligation", title });
  await user.openSilent(daemon);
  await user.visit("Today");
  const writes: string[] = [];
  page.on("request", (request) => request.method() === "POST" && writes.push(request.url()));
  const rows = user.zone("Yours to do").getByRole("listitem");
  const tick = rows.first().getByRole("button", { name: "Tick off" });
  await user.doubleClick(tick, () => expect(rows).toHaveCount(3));
  await tick.click();
  await expect(rows).toHaveCount(2);
  await expect(user.zone("Last change")).toContainText("Done");

  const undo = user.button("Undo");
  const undone = async (left: number) => {
    await expect(rows).toHaveCount(left);
    await expect(undo).toBeEnabled();
  };
  await user.doubleClick(undo, () => undone(3));
  await undo.focus();
  await page.keyboard.down("Enter");
  await undone(4);
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  // Writes keep their order, so this one comes after any that a repeat made.
  await page.getByLabel("New note").fill("Five");
  await page.keyboard.press("Enter");
  await expect(user.row("Five")).toBeVisible();
  expect(writes.map((url) => new URL(url).pathname.split("/")[2])).toEqual([
    "records",
    "records",
    "undo",
    "undo",
    "notes",
  ]);
});

test("text that is too long is refused with the reason, and stays in its field", async ({ daemon, user, page }) => {
  await daemon.start();
  await daemon.add({ kind: "obligation", title: "The contract", owner: "other", waiting_on: "Priya" });
  await user.openSilent(daemon);
  const long = "word ".repeat(20_000).trim();
  await user.type(long);
  await expect(user.notices).toContainText(/over \d+ characters/);
  await expect(user.input).toHaveValue(long);
  await user.visit("Today");
  await user.act("The contract", "Edit");
  for (const [index, label] of ["Who", "New note"].entries()) {
    const field = page.getByLabel(label, { exact: true });
    await field.fill(long);
    await field.press("Enter");
    await expect(
      page
        .getByRole("main")
        .getByRole("alert")
        .filter({ hasText: /\d+ characters/ }),
    ).toHaveCount(index + 1);
    await expect(field).toHaveValue(long);
  }
  expect(await daemon.request<LedgerRecord[]>("records?shelf=obligations")).toMatchObject([{ waiting_on: "Priya" }]);
});
