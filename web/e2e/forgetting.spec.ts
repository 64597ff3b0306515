import type { Page } from "@playwright/test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { LedgerRecord, Project } from "../src/wire";
import { expect, test } from "./support/test";

const SECRET = "My sister is moving to Tromsø";

const stored = (page: Page) => page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }]));

test("a hard forget asks first, names what remains, and takes the words off the page", async ({
  daemon,
  user,
  page,
}) => {
  await daemon.start();
  const secret = "my sister is moving to Tromsø";
  const { path } = await daemon.request<Project>("projects/managed", { name: "Letters" });
  writeFileSync(join(path, "letter.md"), `Dear Ann, ${secret}.\n`);
  await user.openSilent(daemon);
  await user.type(`Remember that ${secret}`);
  await user.button("Keep it").click();
  await expect(user.conversation).toContainText("Accepted");
  await user.input.fill("Tell Ann about the weather");

  await user.visit("Memory");
  await user.act("My sister is moving to Tromsø", "Forget for good");
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(/cannot be undone.*own files and backups/);
  await user.expectAccessible();
  await expect(user.button("Keep it")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(dialog).toBeHidden();
  await user.button("Forget for good").click();
  await user.button("Forget it").click();
  await expect(dialog).toContainText(/It is forgotten.*letter\.md/);
  await user.button("Close").click();
  await expect(page.locator("body")).not.toContainText("Tromsø");

  await user.visit("Talk");
  await expect(user.conversation).toContainText("[forgotten]");
  await expect(user.conversation).not.toContainText("Tromsø");
  await expect(user.input).toHaveValue("Tell Ann about the weather");
  expect(await stored(page)).not.toContain("Tromsø");
  await page.reload();
  await expect(user.conversation).toContainText("[forgotten]");
  await expect(user.conversation).not.toContainText("Tromsø");
  expect(JSON.stringify(await daemon.request("export"))).not.toContain("Tromsø");
});

test("a forget that is asked for in the talk takes the words out of it", async ({ daemon, user }) => {
  await daemon.start();
  await user.openSilent(daemon);
  await user.type("Remember that my sister is moving to Tromsø");
  await user.button("Keep it").click();
  await expect(user.conversation).toContainText("Accepted");
  await user.type("Forget this");
  await expect(user.card("Forget for good")).toContainText(/Tromsø.*cannot be undone/);
  await user.button("Forget it").click();
  await expect(user.conversation).toContainText("[forgotten]");
  await expect(user.conversation).not.toContainText("Tromsø");
});

test("what else holds the words is listed first, and kept unless it is ticked", async ({ daemon, user, page }) => {
  await daemon.start();
  await daemon.add({ kind: "memory", text: SECRET });
  const kept = await daemon.add({ kind: "artifact", title: "Family news", text: `${SECRET}, in May.` });
  const chosen = await daemon.add({ kind: "artifact", title: "Diary", text: `Rain. ${SECRET}.` });
  const copy = join(daemon.scratch, "exported");
  daemon.command("export", copy);
  await user.openSilent(daemon);
  await user.visit("Memory");
  await user.act(SECRET, "Forget for good");
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("checkbox", { checked: false })).toHaveCount(2);
  await expect(dialog).toContainText(new RegExp(`keep them unless.*cannot be undone.*does not alter them.${copy}`));
  await dialog.getByLabel("Diary").check();
  await user.expectAccessible();
  await user.button("Forget it").click();
  await expect(user.zone("Kept, with the same words").getByRole("listitem")).toHaveText([/Family news/]);
  await expect(dialog).toContainText(copy);
  expect(await daemon.request(`records/${kept}`)).toMatchObject({ text: `${SECRET}, in May.` });
  expect(await daemon.request(`records/${chosen}`)).toMatchObject({
    text: expect.stringMatching(/^Rain\. \[forgotten\]/),
  });
});

test("the card for a forget names what keeps the words, and the copies", async ({ daemon, user }) => {
  await daemon.start();
  await daemon.add({ kind: "artifact", title: "Family news", text: `${SECRET}, in May.` });
  const copy = join(daemon.scratch, "exported");
  daemon.command("export", copy);
  await user.openSilent(daemon);
  await user.type(`Remember that ${SECRET}`);
  await user.button("Keep it").click();
  await expect(user.conversation).toContainText("Accepted");
  await user.type("Forget this");
  await expect(user.card("Forget for good")).toContainText(new RegExp(`will keep them.*Family news.*${copy}`));
  await user.expectAccessible();
});

test("what was undone can be forgotten, in the talk or where it was undone", async ({ daemon, user, page }) => {
  await daemon.start();
  const plan = async (id: string) => (await daemon.send(`records/${id}/forget`)).json();
  const said = await daemon.add({ kind: "memory", text: SECRET });
  await daemon.request("undo", {});
  expect(await plan(said)).toMatchObject({ title: SECRET });
  await user.openSilent(daemon);
  await user.type("Forget what I said about my sister");
  await user.button("Forget it").click();
  await expect.poll(() => plan(said)).toMatchObject({ code: "not_found" });

  const typed = await daemon.add({ kind: "obligation", title: "Book the clinic in Bergen" });
  await user.visit("Today");
  await user.undo("Added: Book the clinic");
  await expect(user.button("Forget what was undone")).toBeVisible();
  await user.expectAccessible();
  await user.button("Forget what was undone").click();
  await expect(page.getByRole("dialog")).toContainText("Bergen");
  await user.button("Forget it").click();
  await user.button("Close").click();
  await expect(user.button("Forget what was undone")).toBeHidden();
  expect(await plan(typed)).toMatchObject({ code: "not_found" });
});

for (const connection of ["open", "lost"]) {
  test(`another tab drops the words and their draft, when its connection is ${connection}`, async ({
    daemon,
    user,
    page,
  }) => {
    await daemon.start();
    let [isCut, cut] = [false, async () => {}];
    await page.routeWebSocket(/\/v1\/call/, (socket) => {
      if (isCut) return socket.close();
      const server = socket.connectToServer();
      cut = () => server.close().then(() => socket.close());
    });
    await user.openSilent(daemon);
    await user.type("What's on today?");
    await expect(user.conversation.getByRole("img")).toHaveCount(1);
    await user.type(`Remember that ${SECRET}`);
    await user.button("Keep it").click();
    await expect(user.conversation).toContainText("Accepted");
    await user.visit("Memory");
    await user.act(SECRET, "Edit");
    await page.getByRole("textbox", { name: "Memory", exact: true }).fill(`${SECRET} in May`);
    await page.getByLabel("New hot word").fill("Zustand");
    await user.visit("Talk");
    expect(await stored(page)).toContain("Tromsø");
    if (connection === "lost") {
      isCut = true;
      await cut();
      await expect(user.notices).toContainText("is lost");
    }

    const other = await user.otherTab(daemon, "memory");
    for (const name of ["Actions for", "Forget for good", "Forget it", "Close"]) {
      await other.getByRole("button", { name }).click();
    }
    expect(await daemon.request<LedgerRecord[]>("records?shelf=trusted")).toEqual([]);
    isCut = false;
    await expect(user.conversation).toContainText(/What's on today\?.*\[forgotten\]/);
    await expect(page.locator("body")).not.toContainText("Tromsø");
    await expect.poll(() => stored(page)).not.toContain("Tromsø");
    // With no answer from the daemon, the page can show only what it has kept.
    const release = await user.delay("**/v1/records*");
    await user.visit("Memory");
    await expect(page.getByLabel("New hot word")).toHaveValue("Zustand");
    await expect(page.locator("body")).not.toContainText("Tromsø");
    release();
  });
}
