import { join } from "node:path";
import { acknowledgeCalls, startBusyDay } from "../support/busy-day";
import { test } from "../support/test";
import { SIZES } from "../support/user";
import { contactSheets } from "./sheets";

const LOOKS = [
  ["light", "en"],
  ["dark", "en"],
  ["light", "zh"],
] as const;

test("pictures of every page", async ({ daemon, user, page, browser }, { project: { outputDir } }) => {
  const pages = await startBusyDay(daemon);
  await acknowledgeCalls(daemon);
  await user.openSilent(daemon);
  for (const size of ["desktop", "phone"] as const) {
    for (const [theme, language] of LOOKS) {
      const look = `${size}-${theme}-${language}`;
      const pictures: Buffer[] = [];
      const take = async (name: string) =>
        pictures.push(await page.screenshot({ path: join(outputDir, look, `${name}.png`), animations: "disabled" }));
      await page.setViewportSize(SIZES[size]);
      await page.emulateMedia({ colorScheme: theme });
      await page.evaluate((language) => {
        localStorage.setItem("wilco.language", language);
        localStorage.setItem("wilco.sound", "off");
      }, language);
      await page.reload();
      for (const [name, route] of Object.entries(pages)) {
        await user.goTo(daemon, route);
        await take(name);
      }

      await user.goTo(daemon, pages.talk);
      for (const words of language === "zh"
        ? ["进展怎么样", "记一下，买邮票"]
        : ["Status", "Note this for me, buy stamps"]) {
        await page.getByRole("textbox").fill(words);
        await page.keyboard.press("Enter");
        await page.locator(".from-user", { hasText: words }).locator("~ .from-wilco").first().waitFor();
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
      await take("menu");
      await contactSheets(browser, pictures, size, join(outputDir, look));
    }
  }
  console.log(`The pictures are in ${outputDir}.`);
});
