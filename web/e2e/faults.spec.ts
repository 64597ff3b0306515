import { expect, test } from "./support/test";

test("a missing or wrong token says how to sign in", async ({ daemon, user, page }) => {
  await daemon.start({ waitForVoice: false });
  await page.goto(daemon.url);
  await expect(page.getByRole("main")).toContainText(/not signed in.*wilco open/);
  await page.goto(`${daemon.url}#token=wrong`);
  await expect(page.getByRole("main")).toContainText(/refused.*wilco open/);
  await user.open(daemon);
  await expect(page).toHaveURL(`${daemon.url}#/`);
});

test("a denied microphone is explained, and typing still works", async ({ daemon, user, traffic, page, context }) => {
  await context.clearPermissions();
  await daemon.start();
  await user.open(daemon);
  await user.button("Start call").click();
  await expect(page.getByRole("alert")).toContainText(/microphone is blocked.*Allow it/);
  await expect(user.button("Start call")).toBeVisible();
  await user.type("Note this for me, buy stamps");
  await traffic.heard(/stamps/);
  expect(traffic.microphoneMs).toBe(0);
});

test("a dead model, too long a text and a wrong folder each show their cause", async ({
  daemon,
  model,
  user,
  page,
}) => {
  daemon.configure(await model.listen());
  await daemon.start();
  // Only now, or the daemon could be given the model's port.
  model.close();
  await user.open(daemon);
  await user.type("Tell me about the weather on the moon");
  await expect(page.getByRole("alert")).toContainText("config.toml");
  const essay = "word ".repeat(5000).trim();
  await user.type(essay);
  await expect(page.getByRole("alert")).toContainText("Send it in parts");
  await user.button("Dismiss").click();
  await expect(user.input).toHaveValue(essay);

  daemon.shell("mkdir plain");
  const folder = `${daemon.scratch}/plain`;
  await user.visit("Projects");
  await page.getByLabel("Folder of a git repository").fill(folder);
  await user.button("Preview").click();
  await expect(page.getByRole("alert")).toContainText(/git/);
  await expect(page.getByLabel("Folder of a git repository")).toHaveValue(folder);
});

test("a console on an insecure origin says why it has no microphone", async ({ daemon, user, page }) => {
  await daemon.start();
  // Nothing is looked up or sent to this name: the test answers for it, from the daemon on loopback.
  const origin = "http://wilco.test/";
  await page.route(`${origin}**`, async (route) => {
    const url = route.request().url().replace(origin, daemon.url);
    const headers = { Authorization: `Bearer ${daemon.token}` };
    await route.fulfill({ response: await page.request.get(url, { headers }) });
  });
  await page.routeWebSocket(/wilco\.test/, () => {});
  await page.goto(`${origin}#token=${daemon.token}`);
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await page.evaluate(() => sessionStorage.setItem("wilco.session", "earlier"));
  await page.reload();
  await user.button("Start call").click();
  await expect(page.getByRole("alert")).toContainText(/plain HTTP.*Open it over HTTPS, or run wilco open/);
});
