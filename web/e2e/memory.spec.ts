import { readFileSync } from "node:fs";
import { startShop } from "./support/shop";
import { expect, test } from "./support/test";

test("candidates are approved or rejected, and what is in use is found and changed", async ({ daemon, user, page }) => {
  await startShop(daemon);
  const decision = { kind: "memory", about: "decision", project: "shop" };
  const [older, newer, rumour] = ["Orders are stored in MySQL", "Orders are stored in SQLite", "Prices include tax"];
  await daemon.add({ ...decision, text: older });
  for (const text of [newer, rumour]) await daemon.add({ ...decision, text, source: { origin: "agent" } });
  await user.openSilent(daemon);
  await expect(user.menu.getByRole("img", { name: "2 to approve" })).toBeVisible();
  await user.visit("Memory");
  await expect(user.row(newer)).toContainText(new RegExp(`shop.*From an agent.*not in your own words.*${older}`));
  await user.expectAccessible();
  await user.button("That is no longer true").click();
  await expect(user.row(newer)).not.toContainText(older);
  await user.row(newer).getByRole("button", { name: "Approve" }).click();
  await user.row(rumour).getByRole("button", { name: "Reject" }).click();
  await expect(user.zone("To approve")).toBeHidden();
  await expect(user.zone("In use").getByRole("listitem")).toHaveText([new RegExp(`${newer}.*shop`)]);

  const inUse = user.zone("In use");
  await page.getByLabel("Something to remember").fill("Tabs are wide");
  await inUse.getByLabel("Kind").selectOption("Preference");
  await inUse.getByLabel("Belongs to").selectOption("shop");
  await page.reload();
  await inUse.getByRole("button", { name: "Add" }).click();
  await expect(user.row("Tabs are wide")).toContainText(/Preference.*shop/);
  await user.undo("Added: Tabs");

  const show = page.getByRole("combobox", { name: "Show" });
  await show.selectOption("About you");
  await expect(inUse).toContainText("Nothing yet");
  await show.selectOption("shop");
  await expect(user.zone("In use").getByRole("listitem")).toHaveText([new RegExp(newer)]);
  await expect(page.getByRole("group", { name: "No longer true" })).toContainText(older);
  await expect(page.getByRole("group", { name: "Rejected or no longer in use" })).toContainText(rumour);
  await page.getByLabel("New hot word").fill("Zustand");
  await page.keyboard.press("Enter");
  await expect(user.zone("Hot words").getByRole("listitem")).toContainText("Zustand");
  await user.act(newer, "Edit");
  await page.getByRole("textbox", { name: "Memory" }).fill(`${newer}, for now`);
  await user.button("Save").click();

  await daemon.add({ kind: "obligation", title: "Ask where old orders are stored" });
  await daemon.add({ kind: "artifact", title: "Schema", text: "How orders are stored.", project: "shop" });
  await show.selectOption("About you");
  await page.getByRole("searchbox").fill("orders stored");
  await page.keyboard.press("Enter");
  const hits = user.zone("Found").getByRole("listitem");
  await expect(hits).toHaveCount(4);
  for (const hit of [
    /SQLite, for now.*shop/,
    /MySQL.*shop.*No longer true/,
    /Schema.*Artifact.*shop/,
    /Ask where.*To-do.*On your list/,
  ]) {
    await expect(hits.filter({ hasText: hit })).toBeVisible();
  }
  await user.expectAccessible();
  await page.getByRole("searchbox").fill("teapots");
  await page.keyboard.press("Enter");
  await expect(user.zone("Found")).toContainText("Nothing matches");

  const [download] = await Promise.all([page.waitForEvent("download"), user.button("Download memory.md").click()]);
  expect(download.suggestedFilename()).toBe("memory.md");
  expect(readFileSync(await download.path(), "utf8")).toContain("SQLite, for now");
});

test("an artifact is text, keeps its versions, and an unsaved one outlasts a reload", async ({
  daemon,
  user,
  page,
}) => {
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Artifacts");
  await user.button("New artifact").click();
  const first = "# Fonts\n\n<img src=x> Serif, for now.";
  const text = page.getByRole("textbox", { name: "Text" });
  await page.getByLabel("Title").fill("Typography");
  await text.fill(first);
  await page.getByLabel("Kind").selectOption("Research");
  await page.reload();
  await expect(page.getByLabel("Kind")).toHaveValue("research");
  await expect(text).toHaveValue(first);
  await user.button("Add").click();
  const article = page.getByRole("article", { name: "Typography" });
  await expect(article).toHaveText(first);

  await user.button("Edit").click();
  await text.fill("Sans, after all.");
  await user.button("Save as a new version").click();
  await expect(article).toHaveText("Sans, after all.");
  const versions = page.getByRole("combobox", { name: "Versions" });
  await expect(versions.getByRole("option")).toHaveText([/Version 2/, /Version 1/]);
  await versions.selectOption({ index: 1 });
  await expect(article).toHaveText(first);
  await user.expectAccessible();
  await user.button("Make it the latest").click();
  await expect(versions.locator(":checked")).toContainText("Version 3");
  await expect(article).toHaveText(first);

  await user.visit("Artifacts");
  await page.getByRole("searchbox").fill("italic");
  await expect(page.getByRole("main")).toContainText("No artifact holds");
  await page.getByRole("searchbox").fill("serif");
  await page.getByRole("link", { name: "Typography" }).click();
  await user.button("Forget for good").click();
  await user.button("Forget it").click();
  await user.button("Close").click();
  await expect(page.getByRole("main")).toContainText("No artifacts yet");
});

test("undoing a new record on its own page leads back to its list", async ({ daemon, user, page }) => {
  await daemon.start();
  await user.openSilent(daemon);
  for (const [entry, route, list] of [
    [{ kind: "artifact", title: "Fonts", text: "Serif." }, "artifacts", "All artifacts"],
    [{ kind: "focus", title: "Garden" }, "focus", "All Focus items"],
  ] as const) {
    await user.goTo(daemon, `${route}/${await daemon.add(entry)}`);
    await user.undo(`Added: ${entry.title}`);
    await user.reaches("This is no longer here");
    await expect(page.getByRole("main").getByRole("alert")).toHaveCount(0);
    await expect(user.button("Forget what was undone")).toBeVisible();
    await user.expectAccessible();
    await page.getByRole("link", { name: list }).click();
    await expect(page).toHaveURL(new RegExp(`#/${route}$`));
  }
});

test("a project's knowledge is read, learned again and exported only on request", async ({ daemon, user, page }) => {
  await startShop(daemon, { "README.md": "# Shop\n\nSells <b>teapots</b>.\n" });
  await user.openSilent(daemon);
  await user.visit("Projects");
  const shop = page.getByRole("article", { name: "shop" });
  await expect(shop).toContainText("Read once · 3 files");
  await user.button("Read and export").click();
  await expect(page.getByRole("document", { name: "core.md" })).toContainText("Sells <b>teapots</b>");
  await user.expectAccessible();

  daemon.shell("cd shop && echo 'Sells kettles too.' >> README.md && git commit -q -am 'Sell kettles'");
  await user.button("Learn it again").click();
  await expect(page.getByRole("document", { name: "core.md" })).toContainText("kettles");
  expect(daemon.shell("git -C shop status --porcelain")).toBe("");

  await user.button("Export into the repository").click();
  await expect(shop.getByRole("status")).toContainText(".wilco/knowledge/core.md");
  expect(daemon.shell("git -C shop status --porcelain")).toBe("?? .wilco/\n");
  await page.getByLabel("Also point to it").check();
  await user.button("Export into the repository").click();
  await expect(shop.getByRole("status")).toContainText("AGENTS.md");
  expect(daemon.shell("cat shop/AGENTS.md")).toContain(".wilco/knowledge");
});

test("learning shows on every page until the thinking model has answered", async ({ daemon, model, user }) => {
  daemon.configure(await model.listen({ slot: "thinking" }));
  let release = () => {};
  model.answer([
    new Promise<void>((resolve) => (release = resolve)),
    JSON.stringify({ claims: ["The check reads the greeting. [check.sh]"] }),
  ]);
  await startShop(daemon);
  await user.openSilent(daemon);
  await user.visit("Today");
  await expect(user.menu).toContainText(/Learning shop.*architecture/);
  await user.visit("Projects");
  await expect(user.button("Learn it again")).toBeDisabled();
  release();
  await expect(user.menu).not.toContainText("Learning");
  await expect(user.button("Learn it again")).toBeEnabled();
});
