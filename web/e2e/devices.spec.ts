import type { DevicesView } from "../src/wire";
import { LAN_ON_LOOPBACK } from "./support/daemon";
import { expect, test } from "./support/test";

test("a typed ticket is withdrawn, refused, then confirmed, and the device is audited and revoked", async ({
  daemon,
  user,
  page,
  browser,
}) => {
  daemon.configure(LAN_ON_LOOPBACK);
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Devices");
  const main = page.getByRole("main");
  await expect(main).toContainText("wilco up --lan");
  await daemon.stop();
  await daemon.start({ lan: true });

  // Trust is the phone's own test's concern.
  const phone = await browser.newPage({ ignoreHTTPSErrors: true });
  const address = (await daemon.request<DevicesView>("devices")).lan?.urls.at(-1) ?? "";
  const pair = async (ticket: string) => {
    await phone.getByLabel("Ticket").fill(ticket);
    await phone.getByRole("button", { name: "Pair" }).click();
  };
  await phone.goto(address);
  await phone.getByLabel("Name of this phone").fill("<b>Pocket</b>");
  await pair("0000-0000-0000");
  await expect(phone.getByRole("alert")).toContainText("wrong, used or expired");

  for (const answer of ["Cancel", "Refuse", "Confirm"]) {
    await user.button("Show a QR code").click();
    await page.getByLabel("Address").selectOption(address);
    await page
      .getByRole("img", { name: `QR code that opens ${address}` })
      .evaluate((image: HTMLImageElement) => image.decode());
    if (answer === "Refuse") await user.expectAccessible();
    await pair((await page.locator(".pairing-code").innerText()).toLowerCase());
    const code = await phone.locator(".pairing-code").innerText();
    await expect(user.zone("Request to pair")).toContainText(`<b>Pocket</b>, at 127.0.0.1, wants to pair${code}`);
    await phone.reload();
    await expect(phone.getByRole("status")).toContainText(code);
    if (answer === "Cancel") {
      await phone.getByRole("button", { name: "Cancel" }).click();
      await expect(user.zone("Request to pair")).toBeHidden();
      await expect(phone.getByLabel("Ticket")).toBeVisible();
      await expect(phone.getByRole("alert")).toBeHidden();
      continue;
    }
    await user.button(answer).click();
    await expect(phone.locator("body")).toContainText(answer === "Refuse" ? "was refused" : "Hold to talk");
  }
  await expect(user.row("<b>Pocket</b>")).toContainText("Last seen");

  // As Safari does to a site that has gone unused.
  await expect.poll(() => phone.context().cookies()).toMatchObject([{ httpOnly: true, secure: true }]);
  await phone.evaluate(() => [localStorage, sessionStorage].forEach((storage) => storage.clear()));
  await phone.reload();
  await expect(phone.locator("body")).toContainText("Hold to talk");
  // The cookie alone opens nothing else.
  expect(await phone.evaluate(async () => (await fetch("/v1/today")).status)).toBe(401);

  await phone.goto(`${address}/#/today`);
  await phone.getByRole("textbox").fill("Buy stamps");
  await phone.getByRole("button", { name: "Add" }).click();
  await user.visit("Audit");
  await expect(user.row("Device paired")).toContainText("<b>Pocket</b>");
  await expect(user.row("Buy stamps")).toContainText("You, on <b>Pocket</b>");

  await phone.getByRole("textbox").fill("Unsent to-do");
  await phone.goto(`${address}/#/`);
  await phone.getByRole("textbox", { name: "Message" }).fill("Unsent message");
  const stored = () => phone.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }]));
  expect(await stored()).toMatch(/Unsent to-do.*Unsent message/);

  // While its page is closed, so that it learns of it from a refused request.
  await phone.goto("about:blank");
  await user.visit("Devices");
  await user.rename("<b>Pocket</b>", "<b>Pocket</b> two");
  await user.button("Revoke <b>Pocket</b> two").click();
  await user.button("Revoke it").click();
  await expect(user.zone("Paired devices")).toContainText("None yet");
  await user.visit("Audit");
  for (const words of ["Device revoked", "Device renamed", "Device paired", "Buy stamps"]) {
    await expect(user.row(words)).toContainText("<b>Pocket</b>");
  }
  await phone.goto(address);
  await expect(phone.getByRole("alert")).toContainText("no longer paired");
  expect(await stored()).not.toMatch(/Unsent|Pocket|wilco\.(session|credential)/);
  await phone.reload();
  await expect(phone.getByLabel("Ticket")).toBeVisible();
  await expect(phone.getByRole("alert")).toBeHidden();
  await phone.close();
});
