import type { Browser, Page } from "@playwright/test";
import { join } from "node:path";
import { STEPS } from "../../src/setup/progress";
import { acknowledgeCalls, startBusyDay } from "../support/busy-day";
import { expect, test } from "../support/test";
import { contactSheets } from "./sheets";

const SIZES = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 720 } };

const LANGUAGES = [
  { locale: "en-US", themes: ["light", "dark"], said: ["Status", "Note this for me, buy stamps"] },
  { locale: "zh-CN", themes: ["light"], said: ["进展怎么样", "记一下，买邮票"] },
] as const;

type Take = (name: string) => Promise<void>;

for (const { locale, themes, said } of LANGUAGES) {
  /** Goes through a series of pictures at each size and in each theme. */
  const inEachLook = async (page: Page, browser: Browser, series: string, pictures: (take: Take) => Promise<void>) => {
    const { outputDir } = test.info().project;
    for (const size of ["desktop", "phone"] as const) {
      for (const colorScheme of themes) {
        const folder = join(outputDir, `${size}-${colorScheme}-${locale.slice(0, 2)}`);
        const taken: Buffer[] = [];
        await page.setViewportSize(SIZES[size]);
        await page.emulateMedia({ colorScheme });
        await pictures(async (name) => {
          await expect(page.locator(".loading")).toHaveCount(0);
          await page.mouse.move(0, 0);
          taken.push(await page.screenshot({ path: join(folder, `${name}.png`), animations: "disabled" }));
        });
        await contactSheets(browser, taken, size, `${folder}-${series}`);
      }
    }
    console.log(`The pictures are in ${outputDir}.`);
  };

  // The language is not set, so the page follows the browser, and no other speech models are needed.
  test.describe(locale, () => {
    test.use({ locale });

    test("pictures of the first run", async ({ daemon, page, browser }) => {
      daemon.repository("storefront", { "README.md": "# storefront\n" });
      await daemon.start();
      await inEachLook(page, browser, "first-run", async (take) => {
        await page.goto(`${daemon.url}#token=${daemon.token}&route=%23/setup/${STEPS[0]}`);
        for (const step of STEPS) {
          await page.goto(`${daemon.url}#/setup/${step}`);
          await page.locator(`[aria-current=step][href$=${step}]`).waitFor();
          await take(`setup-${step}`);
        }
      });
    });

    test("pictures of every page", async ({ daemon, user, page, browser }) => {
      const pages = await startBusyDay(daemon);
      await page.addInitScript(() => localStorage.setItem("wilco.sound", "off"));
      await page.goto(`${daemon.url}#token=${daemon.token}&route=%23/today`);
      await inEachLook(page, browser, "banners", async (take) => {
        await page.locator(".banners .count").waitFor();
        await take("banners");
        await page.locator(".banners > button").click();
        await take("banners-unfolded");
        await page.keyboard.press("Escape");
      });
      await acknowledgeCalls(daemon);

      await inEachLook(page, browser, "pages", async (take) => {
        await page.reload();
        for (const [name, route] of Object.entries(pages)) {
          if (name === "setup") continue;
          await user.goTo(daemon, route);
          await take(name);
        }

        await user.goTo(daemon, pages.talk);
        for (const words of said) {
          await page.getByRole("textbox").fill(words);
          await page.keyboard.press("Enter");
          await page.locator(".from-user", { hasText: words }).last().locator("~ .from-wilco").first().waitFor();
        }
        await page.locator(".card").waitFor();
        await take("conversation");
        await user.goTo(daemon, pages.board);
        await page.locator(".call-actions .primary").click();
        await page.locator("[data-phase=listening]").waitFor();
        await take("in-a-call");
        await page.locator(".card-answers button").first().click();
        await page.locator(".card").waitFor({ state: "detached" });
        await page.locator(".call-bar > [popovertarget]").click();
        await take("call-options");
      });
    });
  });
}
