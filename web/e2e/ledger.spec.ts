import type { Today } from "../src/wire";
import { expect, test } from "./support/test";

test("several items go on one card, all or nothing, and a spoken change on another", async ({ daemon, user }) => {
  await daemon.start();
  await user.openSilent(daemon);
  const note = "Note this for me, buy stamps in two weeks; I'm waiting for Priya to send the contract";
  await user.type(note);
  await expect(user.card("Note").getByRole("listitem")).toHaveText([
    /buy stamps.*To-do.*Due \w+, \w+ \d+.*Yours/i,
    /contract.*To-do.*Waiting on Priya/,
  ]);
  await user.expectAccessible();
  await user.button("Discard them all").click();
  await expect(user.conversation).toContainText("Declined");
  expect(await daemon.request<Today>("today")).toEqual({ orange: [], blue: [], green: [], gray: [] });

  await user.type(note);
  await user.button("Keep them all").click();
  await expect(user.conversation).toContainText("Accepted");
  await user.type("Mark buy stamps as done");
  await expect(user.card("Change")).toContainText(/buy stamps.*Done/i);
  await user.visit("Today");
  await expect(user.zone("Yours to do")).toContainText(/buy stamps/i);
  await expect(user.zone("Waiting on others")).toContainText("Waiting on Priya");
  await user.button("Make the change").click();
  await expect(user.zone("Yours to do")).toContainText("No to-dos");

  await user.undo("Done:");
  await user.undo("Added, with 1 other item");
  await expect(user.zone("Waiting on others")).toContainText("Nobody owes you anything");
  await expect(user.zone("Yours to do")).toContainText("No to-dos");
});

test("an item is added, edited, deferred, resolved and brought back by undo", async ({ daemon, user, page }) => {
  await daemon.start();
  await daemon.add({ kind: "obligation", title: "Pay the rent", due: "2020-01-31", unconfirmed: true });
  await user.openSilent(daemon);
  await user.visit("Today");
  await expect(user.row("Pay the rent")).toContainText(/Overdue: Fri, Jan 31, 2020.*one more word/);
  await user.button("Drop").click();
  await expect(user.row("Pay the rent")).toBeHidden();
  await user.undo("Dropped");
  await user.button("Confirm").click();
  await expect(user.row("Pay the rent")).not.toContainText("one more word");

  await page.getByLabel("New note").fill("Water the ferns");
  await page.keyboard.press("Enter");
  await user.button("Actions for: Water the ferns").press("Enter");
  await user.button("Edit").press("Enter");
  await expect(page.getByLabel("New note")).toHaveValue("");
  const title = "Water the <b>palms</b>";
  await page.getByLabel("What is to be done").fill(title);
  await page.getByLabel("Due", { exact: true }).fill("whenever");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("is no date");
  await user.expectAccessible();
  await page.getByLabel("Due", { exact: true }).fill("in two weeks");
  await page.keyboard.press("Enter");
  await expect(user.row(title)).toContainText(/Due \w+, \w+ \d+/);
  await expect(user.button(`Actions for: ${title}`)).toBeFocused();

  await user.act(title, "Defer");
  await page.getByLabel("Defer until").fill("in three weeks");
  await page.keyboard.press("Enter");
  await expect(user.zone("Waiting on others")).toContainText(/palms.*Deferred/);
  await user.button(`Tick off: ${title}`).click();
  await expect(user.row(title)).toBeHidden();

  await user.undo(`Done: ${title}`);
  await user.undo("Deferred");
  await expect(user.zone("Yours to do")).toContainText(title);
  await user.undo("Reworded");
  await expect(user.row("Water the ferns")).not.toContainText("Due");

  await user.button("Tick off: Water the ferns").click();
  const finished = page.getByRole("group", { name: "Finished" });
  await finished.getByText("Finished").click();
  await expect(finished.getByRole("listitem")).toHaveText([/Water the ferns.*Done/]);
  await user.expectAccessible();
  await user.button("Reopen: Water the ferns").click();
  await expect(user.zone("Yours to do")).toContainText("Water the ferns");
  await expect(finished).toBeHidden();
});

test("Today follows the clock, past a to-do's time and past midnight", async ({ daemon, user, page }) => {
  await daemon.start();
  await daemon.add({ kind: "obligation", title: "Lock up", due: "2099-01-13", time: "23:55" });
  await daemon.add({ kind: "obligation", title: "Open up", due: "2099-01-14" });
  await page.clock.install({ time: new Date("2099-01-13T23:40") });
  await user.openSilent(daemon);
  await user.visit("Today");
  await expect(user.row("Lock up")).toContainText(/Due today.*Calls at 11:55/);
  await expect(user.row("Open up")).toContainText("Due tomorrow");
  await page.clock.fastForward("16:00");
  await expect(user.row("Lock up")).toContainText(/Due today.*Was due at 11:55/);

  // The daemon's own midnight moves items between the lists, and it sends no news of that.
  const { blue } = await daemon.request<Today>("today");
  await page.route("**/v1/today", (route) => route.fulfill({ json: { orange: blue, blue: [], green: [], gray: [] } }));
  await page.clock.fastForward("05:00");
  await expect(user.zone("Waiting for you").getByRole("listitem")).toHaveText([
    /Lock up.*Overdue: yesterday/,
    /Open up.*Due today/,
  ]);
});

test("a dismissed item is out of sight until it changes", async ({ daemon, user, page }) => {
  await daemon.start();
  await daemon.add({ kind: "obligation", title: "Buy stamps" });
  const id = await daemon.add({ kind: "obligation", title: "The contract", owner: "other", waiting_on: "Priya" });
  await user.openSilent(daemon);
  await user.visit("Today");
  const dismiss = page.getByRole("button", { name: "Dismiss until it changes" });
  await expect(dismiss).toHaveCount(1);
  await dismiss.click();
  await expect(user.row("The contract")).toBeHidden();
  await user.button("1 dismissed").click();
  await expect(user.row("The contract")).toContainText("Dismissed");
  await user.button("Bring back: The contract").click();
  await expect(user.button("1 dismissed")).toBeHidden();

  await dismiss.click();
  await expect(user.row("The contract")).toBeHidden();
  await daemon.request(`records/${id}`, { status: "blocked" });
  await expect(user.zone("Waiting for you")).toContainText("The contract");
  await expect(dismiss).toHaveCount(0);
});

test("a Focus item lives from captured to archived", async ({ daemon, user, page }) => {
  await daemon.start();
  await daemon.request("projects/managed", { name: "Papers" });
  await page.setViewportSize({ width: 375, height: 740 });
  await user.open(daemon);
  await user.visit("Focus");
  await expect(page.getByRole("main")).toContainText("No Focus items yet");
  await user.button("New Focus item").click();
  await page.getByLabel("Title").fill("Move house");
  await page.getByLabel("Space").fill("Home");
  await page.getByLabel("Papers").check();
  await user.button("Create").click();
  await user.reaches("Not started");

  await page.getByLabel("New expectation").fill("Nothing breaks");
  await page.keyboard.press("Enter");
  await user.button("Mark as met: Nothing breaks").click();
  await expect(user.row("Nothing breaks")).toContainText("Met");
  await user.button("Add a to-do").click();
  await page.getByLabel("What is to be done").fill("Book the van");
  await page.keyboard.press("Enter");
  await user.reaches("Active");
  await user.button("Close").click();
  await expect(page.getByRole("alert")).toContainText("still has open items");
  await user.expectAccessible();

  await user.button("Set aside").click();
  await user.reaches("Set aside");
  await user.visit("Focus");
  await expect(user.zone("Home")).toContainText(/Move house.*1 open to-do · Papers.*Set aside/);
  await user.button("New Focus item").click();
  const title = page.getByLabel("Title");
  await title.fill("move House ");
  await user.button("Create").click();
  await expect(title).toHaveAccessibleDescription(/already/);
  await expect(title).toBeFocused();
  await expect(page.getByRole("main").getByRole("alert")).toHaveCount(1);
  await user.button("Cancel").click();
  await user.visit("Today");
  await user.zone("Waiting on others").getByRole("link", { name: "Move house" }).click();
  await user.button("Abandon").click();
  await expect(page.getByRole("main")).toContainText("drops its 1 open to-do");
  await user.button("Abandon it").click();
  await expect(page.getByRole("group", { name: "Finished" })).toContainText(/Book the van.*Dropped/);
  await user.undo("Abandoned, with 1 other item: Move house");
  await user.button("Tick off: Book the van").click();
  await expect(user.zone("To-dos")).toContainText("Nothing is open");
  await user.button("Close").click();
  await user.button("Archive").click();
  await user.reaches("Archived");

  await user.visit("Artifacts");
  await expect(page.getByRole("main")).toContainText("No artifacts yet");
});

test("the chosen project and Focus item take what is said, also after a restart and a reload", async ({
  daemon,
  user,
  page,
}) => {
  await daemon.start();
  for (const name of ["Papers", "Essays"]) await daemon.request("projects/managed", { name });
  const focus = await daemon.add({ kind: "focus", title: "Move house" });
  await user.openSilent(daemon);
  await page.getByRole("combobox", { name: "Project" }).selectOption("Essays");
  await page.getByRole("combobox", { name: "Focus" }).selectOption("Move house");
  await daemon.stop();
  await expect(user.notices).toContainText("is lost");
  await daemon.start();
  await expect(user.notices).not.toContainText("is lost");
  await page.reload();
  await expect(user.callBar).toContainText("Ready");

  await user.type("Note this for me, book the van");
  await expect(user.card("Note")).toContainText("Under Move house");
  await user.button("Discard").click();
  await user.type("Remember that we decided on a deadline in May");
  await expect(user.card("Note")).toContainText(/Memory.*Essays/);
  await user.button("Discard").click();
  await user.type("What did we decide about fonts in Papers?");
  await expect(page.getByRole("combobox", { name: "Project" }).locator(":checked")).toHaveText("Papers");

  await daemon.request(`records/${focus}`, { state: "closed" });
  await expect(page.getByRole("combobox", { name: "Focus" })).toBeHidden();
  await user.type("Note this for me, buy stamps");
  await expect(user.card("Note")).toContainText("stamps");
  await expect(user.card("Note")).not.toContainText("Under");
});

test("silence keeps a spoken note", async ({ daemon, user, page }) => {
  daemon.configure("", { countdownSeconds: 4 });
  await daemon.start();
  await user.open(daemon);
  await user.say("note");
  await page.getByRole("progressbar", { name: "Time until it is kept" }).waitFor();
  await expect(user.conversation).toContainText("Accepted");
  await user.visit("Today");
  await expect(user.zone("Yours to do")).toContainText(/dentist/i);
});

test("a countdown is stopped by its button or by typing, and the card stays", async ({ daemon, user, traffic }) => {
  daemon.configure("", { countdownSeconds: 60 });
  await daemon.start();
  await user.open(daemon);
  await user.say("note");
  const stopped = () => traffic.received.filter((message) => message.type === "countdown" && message.ms === null);
  await user.button("Wait").click();
  await expect(user.button("Wait")).toBeHidden();
  expect(stopped()).toHaveLength(1);
  await user.button("Discard").click();

  await user.type("Note this for me, buy stamps");
  await expect(user.card("Note")).toContainText("Silence keeps it");
  await user.expectAccessible();
  await user.input.fill("Hm");
  await expect(user.button("Wait")).toBeHidden();
  expect(stopped()).toHaveLength(2);
  await expect(user.card("Note")).toContainText("stamps");
});
