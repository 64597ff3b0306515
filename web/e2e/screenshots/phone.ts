import type { Page } from "@playwright/test";
import { join } from "node:path";
import type { DevicesView } from "../../src/wire";
import { deployPolicy } from "../support/asks";
import { acknowledgeCalls, startBusyDay } from "../support/busy-day";
import { PHONE, thumbOn } from "../support/phone";
import { expect, test } from "../support/test";
import { Traffic } from "../support/traffic";
import { SIZES, User } from "../support/user";
import { contactSheets } from "./sheets";

const SKETCH = `<body style="font:14px system-ui;margin:16px"><h3>Your cart</h3>
<p>Linen shirt <b style="float:right">$48.00</b><p>Canvas bag <b style="float:right">$22.00</b>
<p><input value="SPRING10" size=12> <button>Apply</button><p style="color:green">10% off <b style="float:right">−$7.00</b>
<hr><p>Total <b style="float:right">$63.00</b>`;
const SHARP_PHONE = { ...PHONE, deviceScaleFactor: 2, ignoreHTTPSErrors: true };
const PLAN = {
  result: "Shoppers can enter a discount code in the cart",
  steps: ["Add the code field, and take the discount off the total"],
  preview: SKETCH,
};

/** The pictures in the README are among these. */
test("pictures of pairing, an interview and the phone page", async ({
  daemon,
  model,
  user,
  page,
  browser,
  microphoneFile,
}, { project: { outputDir } }) => {
  model.answer(['{"claims": []}']);
  const pages = await startBusyDay(
    daemon,
    `${await model.listen({ slot: "thinking" })}[pricing]\nscripted = { input = 3, output = 15 }\n`,
  );
  await acknowledgeCalls(daemon);
  const phone = await browser.newPage(SHARP_PHONE);
  const holder = new User(phone, new Traffic(phone), microphoneFile);
  const pictures = { desktop: [] as Buffer[], phone: [] as Buffer[] };
  const take = async (screen: Page, name: string, themes: ("light" | "dark")[] = ["dark", "light"]) => {
    const size = screen.viewportSize()?.width === SIZES.phone.width ? "phone" : "desktop";
    await expect(screen.locator(".loading")).toHaveCount(0);
    for (const colorScheme of themes) {
      await screen.emulateMedia({ colorScheme });
      const path = join(outputDir, size, `${name}-${colorScheme}.png`);
      pictures[size].push(await screen.screenshot({ path, animations: "disabled" }));
    }
  };
  const interview = async (person: User, screen: Page) => {
    // The sound is otherwise off, so that typing interrupts nothing.
    const withSound = async (step: () => Promise<void>) => {
      await person.button("Sound off").click();
      await screen.locator(".call-state .hint", { hasNotText: "Sound is off" }).waitFor();
      await screen.mouse.move(0, 0);
      await step();
      await person.button("Sound off").click();
    };
    await screen.getByRole("combobox", { name: "Project" }).selectOption({ label: "storefront" });
    for (const [words, next] of [
      ["I want a change", "What should change"],
      ["Redesign the whole cart around discount codes", "How will you know"],
      ["SPRING10 takes ten percent off, and a wrong code says so", /which part|where|scope/i],
    ] as const) {
      await person.type(words);
      await expect(person.conversation).toContainText(next);
    }
    await withSound(() => take(screen, "choices", ["light"]));
    await screen
      .getByRole("group", { name: "Likely answers" })
      .getByRole("button", { name: /in src/i })
      .click();
    await expect(person.conversation).toContainText("What limits");
    await person.type("No new dependencies");
    await person.card("Read-back").waitFor();
    await take(screen, "read-back");
    model.answer([JSON.stringify(PLAN)]);
    await person.button("That's right").click();
    await person.card("Decision pack").waitFor();
    await withSound(() => take(screen, "pack"));
    await person.card("Decision pack").getByText("Details").click();
    await screen.locator("iframe").scrollIntoViewIfNeeded();
    await take(screen, "sketch", ["dark"]);
    await person.button("Decline").click();
  };

  const ask = async (person: User, screen: Page) => {
    const exit = daemon.ask("deploy.site", "--description", "Put the spring shop live", "--arguments", "{}");
    await person.card("A program asks").waitFor();
    await person.visit("Today");
    await take(screen, "ask");
    await person.button("Allow once").click();
    await exit;
  };

  daemon.setPolicy(deployPolicy("local"));
  await page.setViewportSize(SIZES.desktop);
  await user.openSilent(daemon);
  await interview(user, page);
  await ask(user, page);
  await user.goTo(daemon, pages.audit);
  await page.getByLabel("Record of").selectOption("Programs: local");
  await user.row("A program asked").first().waitFor();
  await take(page, "decisions");
  for (const name of ["costs", "settings"] as const) {
    await user.goTo(daemon, pages[name]);
    await take(page, name);
  }
  await page.setViewportSize(SIZES.phone);
  for (const name of ["costs", "settings", "devices"] as const) {
    await user.goTo(daemon, pages[name]);
    await take(page, `${name}-narrow`, ["light"]);
  }
  await page.setViewportSize(SIZES.desktop);
  await user.button("Show a QR code").click();
  const ticket = await page.locator(".pairing-code").innerText();
  await take(page, "ticket", ["dark"]);
  const address = (await daemon.request<DevicesView>("devices")).lan?.urls.at(-1);
  await phone.goto(`${address}/#ticket=${ticket}`);
  await holder.button("Pair").waitFor();
  await take(phone, "pairing", ["light"]);
  await holder.button("Pair").click();
  await user.button("Confirm").waitFor();
  await take(phone, "code", ["dark"]);
  await take(page, "request", ["light"]);
  await user.button("Confirm").click();
  await page.goto("about:blank");

  await holder.button("Sound off").click();
  await take(phone, "talk", ["light"]);
  await interview(holder, phone);
  await ask(holder, phone);
  // The language is not set, so each page follows its browser.
  const storageState = await phone.context().storageState();
  const chinese = await browser.newPage({ ...SHARP_PHONE, locale: "zh-CN", storageState });
  for (const [language, screen] of [
    ["zh", chinese],
    ["en", phone],
  ] as const) {
    for (const name of [
      "settings",
      "today",
      "focus",
      "focus-item",
      "memory",
      "board",
      "review",
      "changes",
      "merge",
      "running",
    ] as const) {
      await screen.goto(`${address}/#/${pages[name]}`);
      await screen.getByRole("heading", { level: 1 }).waitFor();
      await take(screen, `${name}-${language}`, [language === "en" ? "light" : "dark"]);
    }
  }
  await chinese.close();
  await phone.goto(`${address}/#/`);
  const thumb = await thumbOn(phone);
  await thumb.press();
  await take(phone, "holding", ["light"]);
  await thumb.slideTo("Spring launch");
  await take(phone, "choosing");
  await thumb.slideAside();
  await take(phone, "cancelling", ["dark"]);
  for (const size of ["desktop", "phone"] as const)
    await contactSheets(browser, pictures[size], size, join(outputDir, size));
});
