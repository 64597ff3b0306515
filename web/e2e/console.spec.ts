import { acknowledgeCalls, startBusyDay } from "./support/busy-day";
import { LAN_ON_LOOPBACK, scriptedAgent } from "./support/daemon";
import { pair, PHONE } from "./support/phone";
import { finishedTask, MEND, startShop } from "./support/shop";
import { expect, test } from "./support/test";
import { pageNamed, SIZES } from "./support/user";

test("every page is accessible in both themes, and fits a phone", async ({ daemon, user, page }) => {
  const pages = await startBusyDay(daemon);
  const hosts = new Set<string>();
  page.on("request", (request) => hosts.add(new URL(request.url()).host));
  await user.openSilent(daemon);
  for (const [colorScheme, size] of [
    ["light", SIZES.desktop],
    ["dark", SIZES.phone],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    for (const [name, route] of Object.entries(pages)) {
      await test.step(`${name}, ${colorScheme}`, async () => {
        await user.goTo(daemon, route);
        await user.expectAccessible();
        const spare = (element: Element) => element.scrollWidth - element.clientWidth;
        expect([await page.getByRole("main").evaluate(spare), await page.locator("html").evaluate(spare)]).toEqual([
          0, 0,
        ]);
      });
    }
    await acknowledgeCalls(daemon);
  }
  expect([...hosts]).toEqual([new URL(daemon.url).host]);
});

test("the theme follows the system until one is chosen, in any tab", async ({ daemon, user, page }) => {
  await daemon.start({ waitForVoice: false });
  await user.open(daemon);
  const isDark = () =>
    page.locator("body").evaluate((body) => Number(/\d+/.exec(getComputedStyle(body).backgroundColor)) < 128);
  expect(await isDark()).toBe(false);
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await isDark()).toBe(true);
  await page.getByLabel("Theme").selectOption("Light");
  expect(await isDark()).toBe(false);
  await page.reload();
  await expect(page.getByLabel("Theme")).toHaveValue("light");
  expect(await isDark()).toBe(false);
  await page.emulateMedia({ colorScheme: "light" });
  const other = await user.otherTab(daemon, "today");
  await other.getByLabel("Theme").selectOption("Dark");
  await expect.poll(isDark).toBe(true);
});

test.describe("in a Chinese browser", () => {
  test.use({ locale: "zh-CN" });

  test("the console is Chinese, and changes language without ending the call", async ({
    daemon,
    user,
    traffic,
    page,
  }) => {
    await daemon.start();
    await daemon.add({ kind: "obligation", title: "订搬家的车", due: "2099-03-29" });
    const languages: string[] = [];
    page.on("request", (request) => languages.push(...(/assets\/(en|zh)-/.exec(request.url())?.slice(1) ?? [])));
    await page.goto(`${daemon.url}#token=${daemon.token}`);

    await expect(page.locator("html")).toHaveAttribute("lang", "zh-CN");
    await user.button("今天有什么安排？").click();
    await expect(page.locator(".from-wilco")).toHaveText(/^[^a-z]*\p{Script=Han}[^a-z]*$/iu);
    await page.getByRole("textbox").fill("帮我记一下，周五给牙医打电话");
    await page.keyboard.press("Enter");
    await user.button("加入今天").click();
    await expect(user.conversation).toContainText("已接受：");
    await user.visit("今天");
    await expect(page).toHaveTitle("今天 · Wilco");
    await expect(user.zone("你要做的")).toContainText("给牙医打电话");
    await expect(user.row("订搬家的车")).toContainText("2099年3月29日");
    await user.expectAccessible();
    expect(languages).toEqual(["zh"]);

    await user.visit("对话");
    await user.button("开始通话").click();
    await page.getByLabel("语言").selectOption("English");
    await expect(user.conversation).toContainText("Accepted: ");
    await expect(user.button("Hang up")).toBeVisible();
    await expect(page.locator("html")).toHaveAttribute("lang", "en");
    expect(traffic.sockets).toBe(1);
    await page.reload();
    await user.visit("Today");
    await expect(user.row("订搬家的车")).toContainText("Mar 29, 2099");
    expect(languages).toEqual(["zh", "en", "en"]);
  });
});

test("one language governs every tab, the phone, the replies and the banners", async ({
  daemon,
  user,
  page,
  browser,
}) => {
  daemon.configure(scriptedAgent([MEND]) + LAN_ON_LOOPBACK);
  await startShop(daemon, {}, { lan: true });
  const phone = await browser.newPage({ ...PHONE, ignoreHTTPSErrors: true });
  await pair(daemon, phone);
  await user.openSilent(daemon);
  const other = await user.otherTab(daemon, "today");
  await finishedTask(daemon);
  await expect(user.notices).toContainText(/ready for your review/i);
  const expectEverywhere = async (language: string) => {
    for (const screen of [page, other, phone]) await expect(screen.locator("html")).toHaveAttribute("lang", language);
  };

  await other.getByLabel("Language").selectOption("简体中文");
  await other.getByRole("button", { name: "Download and switch" }).click();
  await expectEverywhere("zh-CN");
  expect(await daemon.request("status")).toMatchObject({ language: "zh" });
  const banner = page.locator(".banners .notice", { hasText: "Mend the greeting" });
  await expect(banner.locator("p")).toHaveText(/\p{Script=Han}/u);
  await user.button("今天有什么安排？").click();
  await expect(page.locator(".from-wilco")).toHaveText(/\p{Script=Han}/u);

  await daemon.request("settings", { "voice.language": "en" });
  await expectEverywhere("en");
  await expect(page.getByLabel("Language")).toHaveValue("en");
  await expect(user.notices).not.toContainText(/\p{Script=Han}/u);
  await phone.close();
});

test("the keyboard skips to the page or the call, and follows a link", async ({ daemon, user, page }) => {
  await daemon.start({ waitForVoice: false });
  await user.open(daemon);
  await page.keyboard.press("Tab");
  await expect(page.getByRole("link", { name: "Skip to the page" })).toBeInViewport();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("main", { name: "Talk" })).toBeFocused();
  await page.getByRole("link", { name: "Skip to the call" }).press("Enter");
  await page.keyboard.press("Tab");
  await expect(user.input).toBeFocused();
  await page.getByRole("link", { name: "Tasks" }).press("Enter");
  await page.getByRole("link", { name: "Audit" }).press("Enter");
  await expect(page.getByRole("main", { name: "Audit" })).toBeFocused();
});

test("the menu has five entries, and every other page is a tab of one", async ({ daemon, user, page }) => {
  await daemon.start({ waitForVoice: false });
  await user.open(daemon);
  await expect(user.menu.getByRole("link")).toHaveText(["Talk", "Today", "Tasks", "Memory", "Settings"]);
  await page.setViewportSize({ width: 360, height: 600 });
  for (const name of [
    "Focus",
    "Projects",
    "Costs",
    "Audit",
    "Artifacts",
    "Models",
    "Callbacks",
    "Devices",
    "Passkeys",
  ]) {
    await user.visit(name);
    await expect(page).toHaveURL(`${daemon.url}#/${pageNamed(name)}`);
    await expect(page.locator("[aria-current=page]")).toHaveText(name);
    await expect(user.menu.locator("[aria-current]")).toHaveCount(1);
  }
});

test("a form keeps its draft through a lost connection, another page and a reload", async ({ daemon, user, page }) => {
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Focus");
  await user.button("New Focus item").click();
  await page.getByLabel("Title").fill("Move house");
  await daemon.stop();
  await expect(user.notices).toContainText("connection to Wilco is lost");
  await page.getByLabel("Space").fill("Home");
  await user.button("Create").click();
  await expect(page.getByRole("alert")).toContainText("not answering");
  await daemon.start();
  await daemon.add({ kind: "focus", title: "Spring launch" });
  await expect(user.notices).not.toContainText("is lost");
  await expect(user.row("Spring launch")).toBeVisible();
  await expect(page.getByLabel("Title")).toHaveValue("Move house");

  await user.visit("Today");
  await page.reload();
  await user.visit("Focus");
  await expect(page.getByLabel("Space")).toHaveValue("Home");
  await user.button("Create").click();
  await user.reaches("Move house");
  await user.visit("Focus");
  await expect(user.zone("Home")).toContainText("Move house");
  await user.button("New Focus item").click();
  await expect(page.getByLabel("Title")).toHaveValue("");
});

test("a page that cannot be drawn says so, and leaves the call and the other pages", async ({ daemon, user, page }) => {
  await daemon.start({ waitForVoice: false });
  await page.route("**/v1/tasks", (route) => route.fulfill({ json: [{ id: "odd", state: "running" }] }));
  await user.open(daemon);
  await page.getByRole("link", { name: "Tasks" }).press("Enter");
  await expect(page.getByRole("alert")).toContainText("This page could not be shown");
  await expect(user.callBar).toContainText("Ready");
  await page.getByRole("link", { name: "Today" }).press("Enter");
  await expect(user.zone("Yours to do")).toBeVisible();
});
