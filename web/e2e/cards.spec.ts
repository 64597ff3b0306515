import type { Page, WebSocketRoute } from "@playwright/test";
import type { Card, Pack, Project } from "../src/wire";
import { deployPolicy } from "./support/asks";
import { LAN_ON_LOOPBACK, scriptedAgent } from "./support/daemon";
import { pair, PHONE } from "./support/phone";
import { finishedTask, MEND, startShop } from "./support/shop";
import { outOfSight } from "./support/sight";
import { expect, test } from "./support/test";

const long = (start: string) => `${start} ${"and then a great deal more besides ".repeat(40)}THE-END`;
const many = (start: string) => Array.from({ length: 20 }, (_, index) => `${start}${index}`);
const checks = (start: string) => many(start).map((name) => ({ name: "check", argv: [name, "--all"] }));

/** Each kind of card at its longest, with the words that must be in sight. Packs and tasks are the daemon's own. */
function everyKind(pack: Pack, task: string): [object, string[]][] {
  const ofTask = { task, project_name: "shop", goal: long("GOAL"), title: long("GOAL") };
  const hold = (hold: object) => ({ kind: "hold", ...ofTask, hold });
  const edit = (edit: object) => ({ kind: "edit", text: long("RECORD"), affects: 3, plan: null, edit });
  const from = { agent: "Claude Code", project: "shop", number: 1 };
  const terminal = (matter: object) => ({ kind: "terminal", from, only_in_the_terminal: false, matter });
  const approval = { kind: "approval", ...ofTask, reason: long("REASON"), editable: true };
  const toDo = (title: string) => ({ kind: "obligation", title, owner: "user", status: "open", due: null });
  const confinement = { ...pack.confinement, gaps: many("GAP") };
  const points = [{ item: "goal", text: long("GOAL") }];
  const ask = { capability: "deploy.site", scope: "shop", rule_id: "deploys", deadline: new Date().toISOString() };
  const terms = { setup: checks("SETUP"), allowances: [] };
  return [
    [{ kind: "pack", title: "Mend it", pack }, ["Mend it", "shop", "main"]],
    [
      { kind: "pack", title: long("GOAL"), pack: { ...pack, confinement, allowances: many("cargo") } },
      ["GOAL", "GAP0", "shop", "main"],
    ],
    [
      { ...approval, action: long("rm -r build;"), wider: { kind: "command", text: "rm -r" } },
      ["rm -r build;", "REASON", "A longer yes"],
    ],
    [
      { ...approval, action: "example.test:443", editable: false, wider: { kind: "host", text: "example.test" } },
      ["example.test:443", "REASON", "every connection"],
    ],
    [
      { kind: "ask", ...ask, description: long("CLAIM"), rule_reason: long("REASON"), arguments_digest: null },
      ["deploy.site", "has not checked", "CLAIM", "None given"],
    ],
    [{ kind: "note", entries: many("ITEM").map(toDo), doubtful_date: true }, ["20 items", "ITEM0", "Check the due"]],
    [{ kind: "note", title: long("ITEM"), entries: [toDo(long("ITEM"))] }, ["ITEM"]],
    [edit({ what: "change", patch: { title: long("NEW") } }), ["RECORD", "NEW", "3 open"]],
    [edit({ what: "forget" }), ["RECORD"]],
    [edit({ what: "dismiss" }), ["RECORD", "out of sight"]],
    [edit({ what: "undo", batch: -1 }), ["RECORD", "changed since"]],
    [
      {
        kind: "read_back",
        brief: { kind: "coding", project_name: "shop", points, words: [], agent: null, after: null },
      },
      ["GOAL", "shop"],
    ],
    [{ kind: "quiet", minutes: 90 }, ["90 minutes"]],
    [hold({ why: "next_step", text: long("STEP") }), ["GOAL", "STEP"]],
    [hold({ why: "changed_checks", files: many("FILE") }), ["GOAL", "FILE0"]],
    [hold({ why: "weaker_confinement", gaps: many("GAP") }), ["GOAL", "GAP0"]],
    [hold({ why: "new_commands", commands: { ...terms, copy: [], verify: checks("VERIFY") } }), ["GOAL", "SETUP0"]],
    [{ kind: "order", ...ofTask, order: { what: "changes", text: long("WORDS") } }, ["GOAL", "WORDS"]],
    [
      {
        kind: "project",
        name: "till",
        path: "/srv/till",
        verify: checks("VERIFY"),
        terms,
        warnings: [long("WARNING")],
      },
      ["/srv/till", "WARNING", "SETUP0"],
    ],
    [terminal({ what: "permission", action: long("npm i"), grade: "S2", reason: long("REASON") }), ["npm i", "REASON"]],
    [terminal({ what: "question", text: long("WHICH"), options: many("OPTION") }), ["WHICH", "OPTION0"]],
    [terminal({ what: "finished", text: long("DONE") }), ["Claude Code in shop", "DONE"]],
  ];
}

/** Passes the call on to the daemon, and gives a way to add cards to it. */
async function dealer(page: Page) {
  let socket: WebSocketRoute;
  await page.routeWebSocket(/\/v1\/call/, (opened) => void (socket = opened).connectToServer());
  return (card: object, id: string) => socket.send(JSON.stringify({ type: "card", id, title: "", ...card }));
}

test("every kind of card shows its question and its answers without scrolling", async ({
  daemon,
  user,
  page,
  browser,
}) => {
  daemon.configure(scriptedAgent([MEND]) + LAN_ON_LOOPBACK);
  await startShop(daemon, {}, { lan: true });
  const { id, pack } = await finishedTask(daemon);
  const kinds = everyKind(pack, id);
  const phone = await browser.newPage({ ...PHONE, ignoreHTTPSErrors: true });
  const dealers = [await dealer(page), await dealer(phone)] as const;
  await pair(daemon, phone);
  await user.open(daemon);

  for (const [screen, deal, width, height, route] of [
    [page, dealers[0], 1280, 800, ""],
    [page, dealers[0], 1280, 600, `tasks/${id}`],
    [page, dealers[0], 360, 600, `tasks/${id}/diff`],
    [page, dealers[0], 800, 600, "today"],
    [page, dealers[0], 390, 720, `tasks/${id}`],
    [page, dealers[0], 360, 600, "today"],
    [page, dealers[0], 360, 600, ""],
    [phone, dealers[1], 360, 600, ""],
    [phone, dealers[1], 360, 600, "today"],
  ] as const) {
    await screen.emulateMedia({ reducedMotion: "reduce" });
    await screen.setViewportSize({ width, height });
    await screen.evaluate((route) => (location.hash = `#/${route}`), route);
    kinds.forEach(([card], index) => deal(card, `${index}`));
    await expect(screen.locator(".card")).toHaveCount(kinds.length);
    for (const [index, [card, words]] of [...kinds.entries()].toReversed()) {
      const message = `${(card as Card).kind} ${index} on ${screen.url()} at ${width}×${height}`;
      const shown = screen.locator(`#card-${index}`);
      await expect(shown).toBeVisible();
      await expect.poll(() => outOfSight(shown, words), { message, intervals: [20] }).toEqual([]);
      await shown.getByRole("button", { name: "Older card" }).press("Enter");
    }
  }
  await phone.close();

  await test.step("what is clipped unfolds, and a form keeps its buttons in sight", async () => {
    const card = page.locator(".card:visible");
    for (const [index, yes] of [
      [2, "Allow once"],
      [2, "this task"],
      [1, "Accept this risk and sign"],
    ] as const) {
      dealers[0](kinds[index]?.[0] ?? {}, `unseen-${yes}`);
      await expect(card).toHaveId(`card-unseen-${yes}`);
      await expect(card.getByRole("button", { name: "Clipped" }).first()).toBeVisible();
      await card.getByRole("button", { name: yes }).press("Enter");
      await expect(card.getByRole("button", { name: "Clipped" })).toHaveCount(0);
    }
    // The daemon does not know these cards, and would have refused an answer.
    await expect(user.notices).not.toContainText("no such card");
    dealers[0](kinds[2]?.[0] ?? {}, "command");
    await expect(card).toHaveAccessibleName("Approval");
    await user.expectAccessible();
    await card.getByRole("button", { name: "Clipped" }).first().click();
    await expect(card.getByRole("button", { name: "Clipped" })).toHaveCount(0);
    await expect(card.getByRole("button", { name: "Allow once" })).toBeInViewport({ ratio: 1 });
    for (const index of [2, 0, 5]) {
      dealers[0](kinds[index]?.[0] ?? {}, `edited-${index}`);
      await page.locator(`#card-edited-${index}`).getByRole("button", { name: "Edit" }).click();
      await expect.poll(() => outOfSight(card, ["Cancel"])).toEqual([]);
      await card.focus();
    }
    await user.button("Put the cards aside").click();
    await expect(card).toHaveCount(0);
    await page.getByRole("button", { name: "cards to answer" }).click();
    await expect(card).toBeFocused();
    dealers[0]({ kind: "quiet", minutes: 5 }, "whole");
    await user.button("Hold my calls").press("Enter");
    await expect(user.notices).toContainText("no such card");
  });
});

test("an ordinary pack is whole on a narrow screen, with the project's own allowances folded", async ({
  daemon,
  user,
  page,
}) => {
  daemon.configure(scriptedAgent([MEND]));
  await startShop(daemon);
  const [{ path, terms }] = await daemon.request<[Project]>("projects");
  const typed = (line: string) => ({ name: "", argv: ["sh", "-c", line] });
  const check = "PYTHONPATH=src python3 -m unittest";
  const allowances = many("make target").slice(0, 12);
  await daemon.request("projects", {
    path,
    verify: [typed(check)],
    terms: { ...terms, allowances, setup: [typed("python3 -m venv .venv")] },
  });
  await page.setViewportSize({ width: 390, height: 720 });
  await user.openSilent(daemon);
  await expect(page.getByRole("link", { name: "Set up models" })).toBeVisible();
  const pack = {
    project: "shop",
    goal: "Mend the greeting",
    acceptance: ["It says hello"],
    allowances: ["cargo test"],
  };
  await daemon.request("packs", pack);
  const card = user.card("Decision pack");
  await expect.poll(() => outOfSight(card, ["It says hello", check, "cargo test", "12 commands"])).toEqual([]);
  await expect(card.getByRole("button", { name: "Clipped" })).toHaveCount(0);
  await expect(card.locator(".commands li").first()).toHaveText(check);
  await expect(page.getByRole("link", { name: "Set up models" })).toBeHidden();
  await expect(card.getByText("make target11")).toBeHidden();
  await card.getByText("12 commands").click();
  await expect(card.getByText("make target11")).toBeVisible();
});

test("banners keep to one line, lead to their answer, and leave out what is on screen", async ({
  daemon,
  user,
  traffic,
  page,
}) => {
  daemon.configure(scriptedAgent([MEND]));
  daemon.setPolicy(deployPolicy("local"));
  await startShop(daemon);
  await page.setViewportSize({ width: 375, height: 667 });
  await user.openSilent(daemon);
  const main = page.getByRole("main");
  const before = await main.boundingBox();
  for (const goal of ["Mend the greeting", "Mend the sign"]) await finishedTask(daemon, { goal });
  await expect(user.button("Show 1 more notice")).toBeVisible();
  await expect(user.notices.getByRole("link")).toHaveCount(1);
  await user.button("Show 1 more notice").click();
  await expect(user.notices.getByRole("link")).toHaveCount(2);
  expect(await main.boundingBox()).toEqual(before);
  await user.expectAccessible();

  await user.notices.getByRole("link").last().click();
  await user.reaches("Mend the sign");
  await expect(user.notices).not.toContainText("Mend the sign");
  await expect(user.notices).toContainText("Mend the greeting");
  // An open page is no sign that anybody is there, but a click on it is.
  const acknowledged = () => traffic.sent.filter(({ type }) => type === "callback_ack");
  expect(acknowledged()).toEqual([]);
  await main.getByRole("heading", { level: 1 }).click();
  await expect
    .poll(() => daemon.request("callbacks"))
    .toMatchObject({ calls: [{ state: "pending" }, { goal: "Mend the sign", state: "acked" }] });

  await main.getByRole("link", { name: "Read the changes" }).click();
  await expect(user.zone("Changes")).toBeVisible();
  const diff = await main.boundingBox();
  await expect(user.notices.getByRole("link")).toBeInViewport({ ratio: 1 });
  expect(diff?.y).toBe(0);
  await page.goBack();

  const exit = daemon.ask("deploy.site", "--description", "Staging");
  await expect(user.card("A program asks")).toBeVisible();
  await expect.poll(() => traffic.received.findLast(({ type }) => type === "callback")).toMatchObject({ task: null });
  await expect(user.button("Show the whole notice")).toBeVisible();
  await user.button("Put the cards aside").press("Enter");
  await user.notices.getByRole("button", { name: "Answer it" }).click();
  await user.button("Allow once").click();
  expect(await exit).toBe(0);
});

test("a row that moves under the pointer takes no click, and the keyboard does not wait", async ({
  daemon,
  user,
  page,
}) => {
  await daemon.start();
  await daemon.add({ kind: "obligation", title: "Book the van", due: "tomorrow" });
  await user.openSilent(daemon);
  await user.visit("Today");
  const tick = (title: string) => user.row(title).locator("button, input").first();
  await tick("Book the van").hover();
  const place = await tick("Book the van").boundingBox();
  const thaw = await user.freezeTime();
  await daemon.add({ kind: "obligation", title: "Pay the rent", due: "today" });
  await expect.poll(() => tick("Pay the rent").boundingBox()).toEqual(place);
  await page.mouse.down();
  await page.mouse.up();
  await tick("Book the van").press("Space");
  await expect(user.zone("Yours to do").getByRole("listitem")).toHaveText([/Pay the rent/]);
  await thaw();
  await tick("Pay the rent").click();
  await expect(user.zone("Yours to do").getByRole("listitem")).toHaveCount(0);
});

test("a note is split on its card, and the Undo card says what it takes back", async ({ daemon, user }) => {
  await daemon.start();
  await user.openSilent(daemon);
  await user.type("Note this for me, buy stamps");
  await user.button("Edit").click();
  await user.card("Note").getByRole("textbox").fill("Buy stamps\nPost the letter");
  await user.button("Keep these").click();
  await expect(user.card("Note")).toBeHidden();
  await user.type("Undo that");
  await expect(user.card("Undo").getByRole("listitem")).toHaveText([/Adding “Buy stamps”/, /Adding “Post the letter”/]);
  await user.button("Leave it").click();

  await user.type("Remember that I prefer small commits");
  await user.button("Edit").click();
  await user.card("Note").getByRole("textbox").fill("I prefer small commits\nI prefer short subjects");
  await user.button("Keep these").click();
  await expect.poll(() => daemon.request("records?shelf=trusted")).toHaveLength(2);

  const id = await daemon.add({ kind: "obligation", title: "Book the van" });
  await daemon.request(`records/${id}`, { status: "resolved", resolution: "done" });
  await user.type("Undo that");
  await expect(user.card("Undo").getByRole("listitem")).toHaveText(["A change to “Book the van”: Done"]);
});
