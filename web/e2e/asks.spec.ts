import { createHash } from "node:crypto";
import type { Card } from "../src/wire";
import { deployPolicy, PRINCIPAL } from "./support/asks";
import { expect, test } from "./support/test";

const CLAIM = '<img src=x onerror="alert(1)"> Deploy `the shop`';

test("a program's asks are answered on their cards, and audited in their scope", async ({ daemon, user, page }) => {
  daemon.setPolicy(deployPolicy("shop", { reason: "<b>Production</b> is live" }));
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Today");
  const cards = user.card("A program asks");
  const [described, bare] = [cards.filter({ hasText: CLAIM }), cards.filter({ hasText: "gave no description" })];
  const deploy = ["deploy.site", "--scope", "shop"];

  const first = daemon.ask(...deploy, "--description", CLAIM, "--arguments", '{"to":"live"}');
  await expect(described.getByRole("figure", { name: /has not checked/ }).getByRole("blockquote")).toHaveText(CLAIM);
  await expect(described.getByRole("heading")).toHaveText("deploy.site");
  await expect(described.getByRole("definition", { includeHidden: true })).toHaveText([
    "<b>Production</b> is live · deploys",
    /^(node|MainThread)/, // What ran `wilco ask`.
    "shop",
    PRINCIPAL,
    /\d:\d\d/,
    `sha256:${createHash("sha256").update('{"to":"live"}').digest("hex")}`,
  ]);
  const [{ deadline }] = await daemon.request<[Extract<Card, { kind: "ask" }>]>("cards");
  await expect(described.locator("time")).toHaveAttribute("datetime", deadline);

  const second = daemon.ask(...deploy);
  await expect(bare).toContainText("None given");
  await expect(user.notices.getByRole("button", { name: "Answer it" })).toHaveCount(1);
  await user.row(CLAIM).getByRole("button").click();
  await expect(described).toBeFocused();
  await expect(user.zone("Waiting for you").getByRole("listitem")).toHaveCount(2);
  await expect(page.locator("img[src=x]")).toHaveCount(0);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await user.expectAccessible();
  }
  await user.visit("Callbacks");
  await expect(user.row(CLAIM).getByRole("link")).toHaveAttribute("href", "#/today");

  await described.getByRole("button", { name: "Allow once" }).click();
  expect(await first).toBe(0);
  await expect(user.notices.getByRole("button")).toHaveCount(0);
  await bare.getByRole("button", { name: "Refuse" }).click();
  expect(await second).toBe(1);
  await expect(cards).toHaveCount(0);
  await expect(user.notices).not.toContainText("Approval needed");

  await user.visit("Audit");
  const entries = page.getByRole("list", { name: "Entries" }).getByRole("listitem");
  await expect(entries.filter({ hasText: "Program's request" })).toHaveText([
    /Declined.*deploy\.site.*You/,
    /Accepted.*Deploy `the shop`.*You/,
  ]);
  await expect(entries).toHaveCount(6);
  await user.expectAccessible();
  await page.getByLabel("Record of").selectOption("Programs: shop");
  await page.getByLabel("bookkeeping").check();
  await expect(entries.last()).toContainText(/protection noted.*can also write/);
  await page.getByLabel("Kind").selectOption("Permission decided");
  await expect(entries).toHaveText([
    /Refused.*deploy\.site · A person said no.*A program run by/,
    /Allowed.*deploy\.site · A person said yes/,
    /Asked you.*Rule deploys/,
    /Asked you.*Rule deploys/,
  ]);
});

test("an ask outlasts a restart, and its card goes when a command answers", async ({ daemon, user, page }) => {
  daemon.setPolicy(deployPolicy("local"));
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Audit");
  const exit = daemon.ask("deploy.site");
  await page.getByLabel("Record of").selectOption("Programs: local");
  await page.getByLabel("bookkeeping").check();
  await expect(user.card("A program asks")).toBeVisible();
  await daemon.stop();
  await expect(user.notices).toContainText("is lost");
  await daemon.start();
  await expect(user.row("Stretch of the record closed")).toContainText(/Cleanly.*Entries 1 to 2/);
  await expect(user.card("A program asks")).toBeVisible();

  const [{ id }] = await daemon.request<[Card]>("cards");
  daemon.command("approvals", "reject", id, "--reason", "Not on a Friday");
  expect(await exit).toBe(1);
  await expect(user.card("A program asks")).toBeHidden();
  await expect(user.row("Reason given")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("Not on a Friday");
});

test("a card that slips under the pointer does not take the tap meant for another", async ({
  daemon,
  user,
  traffic,
  page,
}) => {
  daemon.setPolicy(deployPolicy("local"));
  await daemon.start();
  await page.emulateMedia({ reducedMotion: "reduce" });
  await user.openSilent(daemon);
  const cards = user.card("A program asks");
  const read = daemon.ask("deploy.site", "--description", "Staging");
  await user.button("Allow once").hover();
  const thaw = await user.freezeTime();
  const unread = daemon.ask("deploy.site", "--description", "Live");
  await expect(cards).toHaveText([/1 of 2.*Live/]);
  await page.mouse.down();
  await page.mouse.up();
  await expect(cards).toBeFocused();

  await thaw();
  await cards.first().getByRole("button", { name: "Refuse" }).click();
  await expect(cards).toHaveText([/Staging/]);
  await user.button("Allow once").click();
  expect([await read, await unread]).toEqual([0, 1]);
  expect(traffic.sent.filter(({ type }) => type === "card_answer")).toHaveLength(2);
});
