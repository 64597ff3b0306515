import type { Page } from "@playwright/test";
import type { Costs, ModelsView, Status } from "../src/wire";
import { scriptedClaude } from "./support/cli";
import { scriptedAgent, type Daemon } from "./support/daemon";
import { expect, test } from "./support/test";

const KEY = "sk-test-4f9a1c77e2b04d55";

test.use({ firstVisit: true });
test.beforeEach(({ model }) => model.listen());

/** Past the first run, and before the greeting. */
async function openModels(daemon: Daemon, page: Page) {
  await page.goto(`${daemon.url}#token=${daemon.token}`);
  await page.getByRole("link", { name: "Just look around" }).waitFor();
  await page.goto(`${daemon.url}#/models`);
}

test("a key stays hidden, and only what passes is applied", async ({ daemon, model, user, traffic, page }) => {
  await daemon.start();
  const bodies: Promise<string>[] = [];
  page.on("response", (response) => bodies.push(response.text().catch(() => "")));
  await openModels(daemon, page);
  await user.button("Add an endpoint").click();
  await page.getByLabel("Name", { exact: true }).fill("mine");
  await page.getByLabel("base URL").fill(`http://127.0.0.1:${model.port}/v1`);
  await page.getByLabel("API key, if").fill(KEY);
  await user.button("Add").click();
  await page.getByRole("heading", { name: "Slot by slot" }).click();
  const slot = (name: string) => page.getByRole("group", { name: new RegExp(`^${name}`) });
  for (const name of ["Dialog", "Thinking"]) {
    await slot(name).getByLabel("Source").selectOption("api:mine");
    await slot(name).getByRole("combobox", { name: "Model" }).selectOption("scripted");
  }
  model.answer(["Not the JSON that a draft needs."]);
  await user.button("Check and apply").click();
  await user.reaches("The check did not pass");
  await expect(user.zone("Self-check").getByRole("listitem")).toHaveText([/Passed/, /Failed.+/]);
  expect(await daemon.request<Status>("status")).toMatchObject({ dialog_model: null });

  let release = () => {};
  model.answer([new Promise<void>((resolve) => (release = resolve)), '{"result": "A flag", "steps": []}']);
  await user.button("Check and apply").click();
  await expect(user.zone("Self-check").getByRole("listitem")).toHaveText([/\d\ss.*Checking/, /Waiting/]);
  release();
  await user.reaches("Your models are ready");
  await expect(page.getByRole("listitem", { name: "mine" })).toContainText("Key set");
  expect(model.authorization).toBe(`Bearer ${KEY}`);
  await expect(user.zone("In use")).toContainText("The dialog model stands in");
  await expect(user.zone("In use")).not.toContainText(/[a-z]_[a-z]/);
  expect(traffic.sent).not.toContainEqual({ type: "greet" });
  await page.getByRole("link", { name: "Start talking" }).click();
  await expect(user.conversation).toContainText("any three things");
  const kept = await page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));
  const seen = [...(await Promise.all(bodies)), ...traffic.log, kept].join();
  expect(seen).toContain("WILCO_MINE_KEY");
  expect(seen).not.toContain(KEY);
});

test("a skip is remembered, and a CLI evaluator needs both ticks", async ({ daemon, model, user, traffic, page }) => {
  daemon.withLocalServers({ ollama: model.port, llamaCpp: model.port });
  daemon.configure(await scriptedClaude());
  await daemon.start();
  await page.goto(`${daemon.url}#token=${daemon.token}`);
  await page.getByRole("link", { name: "Just look around" }).click();
  await expect(user.conversation).toContainText("any three things");
  await page.reload();
  await page.getByRole("link", { name: "Set up models" }).click();
  const plan = page.getByRole("article", { name: "All on Claude Code" });
  await expect(plan).toContainText(/within your subscription.*15 to 25 s a turn.*stays unarmed/);
  await expect(plan.getByRole("checkbox", { checked: false })).toHaveCount(2);
  expect(traffic.sent).not.toContainEqual({ type: "greet" });
  const local = page.getByRole("article", { name: "On this machine: Ollama" });
  await expect(local).toBeHidden();
  await user.button("Look for Ollama and llama.cpp").click();
  await expect(local).toContainText("scripted");
  await user.expectAccessible();

  const form = page.getByRole("group", { name: "Slot by slot" });
  await form.getByRole("heading").click();
  for (const name of [/^Dialog/, /^Evaluator/])
    await form.getByRole("group", { name }).getByLabel("Source").selectOption("claude_cli");
  const dialog = form.getByRole("group", { name: /^Dialog/ });
  await expect(dialog).toContainText("It lists 2 models");
  const offered = dialog.getByRole("combobox", { name: "Model" });
  await expect(offered.getByRole("option")).toHaveText(["Its default", "claude-test", "claude-other", "Another name…"]);
  await offered.selectOption("Another name…");
  await dialog.getByLabel("Model name").pressSequentially("claude-test-2");
  await expect(dialog.getByLabel("Model name")).toHaveValue("claude-test-2");
  await offered.selectOption("Its default");
  await form.getByLabel("of the same family").check();
  await user.button("Check and apply").click();
  await expect(user.zone("In use")).toContainText("A CLI can read files, and you have not accepted that.");
  await expect(user.zone("In use")).not.toContainText("isolation_ack_required");
  expect((await daemon.request<ModelsView>("models")).choice.models).toMatchObject({
    evaluator_same_family_ack: true,
    evaluator_isolation_ack: false,
  });
  await page.getByRole("link", { name: "Start talking" }).click();
  await expect(page.getByRole("main")).toContainText("Slow mode");

  await user.visit("Costs");
  const report = user.zone("Weekly report");
  await report.getByText("2 calls, 2 within a subscription").click();
  await expect(report.getByRole("row", { name: "Claude Code" })).toContainText("2 calls");
  await user.expectAccessible();
});

test("an overdue answer suggests asking again, which starts afresh", async ({ daemon, model, user, page }) => {
  let stalled = false;
  daemon.withLocalServers({ ollama: model.port, llamaCpp: model.port });
  daemon.configure(await scriptedClaude(() => stalled));
  await daemon.start();
  await openModels(daemon, page);
  await page.getByRole("heading", { name: "Slot by slot" }).click();
  await page
    .getByRole("group", { name: /^Dialog/ })
    .getByLabel("Source")
    .selectOption("claude_cli");
  await user.button("Check and apply").click();
  await user.reaches("Your models are ready");
  await page.getByRole("link", { name: "Start talking" }).click();
  await expect(user.conversation).toContainText("any three things");

  stalled = true;
  const [asked, hint] = [Date.now(), page.getByText("Ask again to start afresh")];
  await page.clock.setFixedTime(asked);
  await user.type("Which of my jobs should come first?");
  await expect(page.getByRole("main")).toContainText("Working on an answer");
  await page.clock.setFixedTime(asked + 59_000);
  await expect(page.getByRole("timer")).toContainText("59");
  await expect(hint).toBeHidden();
  await page.clock.setFixedTime(asked + 90_000);
  await expect(hint).toBeVisible();
  await user.type("Which of my jobs should come first?");
  await expect(hint).toBeHidden();
  await expect(page.getByRole("main")).toContainText("Working on an answer");
});

test("one tap on a plan checks it and puts it to use", async ({ daemon, model, user, page }) => {
  daemon.withLocalServers({ ollama: model.port, llamaCpp: model.port });
  daemon.configure(scriptedAgent([{ say: "ready" }]));
  await daemon.start();
  await user.open(daemon);
  await user.visit("Models");
  await user.button("Look for Ollama and llama.cpp").click();
  model.answer(["Ready."]);
  await page.getByRole("article", { name: "On this machine: Ollama" }).getByRole("button").click();
  await user.reaches("Your models are ready");
  await expect(user.zone("Self-check").getByRole("listitem")).toHaveText([/Dialog model.*Passed/, /agent.*Passed/i]);
  await page.getByRole("link", { name: "Start talking" }).click();
  await expect(user.conversation).toContainText("any three things");
  model.answer(["Start with the hardest one."]);
  await user.type("Which of my jobs should come first?");
  await expect(user.conversation).toContainText("Start with the hardest one.");
});

test("an endpoint is corrected, suggested, and removed with its key", async ({ daemon, model, user, page }) => {
  model.onlyKey = KEY;
  await daemon.start();
  await openModels(daemon, page);
  const secrets = () => daemon.shell("cat data/.env 2>/dev/null; true");
  const [address, mine] = [page.getByLabel("base URL"), page.getByRole("listitem", { name: "mine" })];
  await user.button("Add an endpoint").click();
  await page.getByLabel("Name", { exact: true }).fill("mine");
  await address.fill("not an address");
  await page.getByLabel("API key, if").fill("sk-test-wrong-0000000000");
  await user.button("Add").click();
  await expect(address).toHaveAccessibleDescription(/http/);
  await expect(page.getByRole("alert")).not.toContainText("config.toml");
  expect(secrets()).not.toContain("sk-test");
  await address.fill(`http://127.0.0.1:${model.port}/v1`);
  await user.button("Add").click();
  await expect(mine).toContainText("Incorrect API key");

  await page.reload();
  await mine.getByRole("button", { name: "Edit" }).click();
  await mine.getByLabel("A new API key").fill(KEY);
  await user.expectAccessible();
  await user.button("Save").click();
  await expect(page.getByRole("article", { name: "All on mine" })).toContainText("scripted");
  await expect(mine.getByRole("alert")).toBeHidden();
  expect(secrets().match(/sk-test[\w-]+/g)).toEqual([KEY]);

  await mine.getByRole("button", { name: "Remove", exact: true }).click();
  await user.button("Remove it").click();
  await expect(mine).toBeHidden();
  await expect(page.getByRole("article", { name: "All on mine" })).toBeHidden();
  expect(secrets() + daemon.shell("cat data/config.toml")).not.toMatch(/sk-test|mine/i);
});

/** An endpoint that takes a key counts as hosted. */
function keyedModel(daemon: Daemon, port: number) {
  daemon.setSecrets(`MINE_API_KEY=${KEY}\n`);
  daemon.configure(`[models]
dialog = { provider = "api", via = "mine", model = "scripted" }
[providers.api.mine]
base_url = "http://127.0.0.1:${port}/v1"
api_key = "env:MINE_API_KEY"
family = "gpt"
`);
}

test("a hosted model with no price counts at a stated rate, and a past month does not show today's budget", async ({
  daemon,
  model,
  user,
  page,
}) => {
  keyedModel(daemon, model.port);
  model.answer(["Start with the hardest one."]);
  await daemon.start();
  await user.openSilent(daemon);
  await user.type("Which of my jobs should come first?");
  await expect(user.conversation).toContainText("hardest");
  await user.visit("Costs");
  const [input, output] = (await daemon.request<Costs>("costs")).cautious_rate;
  await expect(user.zone("The month")).toContainText(
    new RegExp(
      `of the .* budget.*1 call is a cautious guess.* \\$${input?.toFixed(2)} for a million tokens in, and \\$${output?.toFixed(2)}`,
    ),
  );
  await user.expectAccessible();
  await user.button("Previous month").click();
  await expect(page.getByRole("main")).toContainText("budget was not recorded");
});

test("a wrong key does not replace a good one, and its form stays open", async ({ daemon, model, user, page }) => {
  keyedModel(daemon, model.port);
  model.onlyKey = KEY;
  model.answer(["Ready."]);
  await daemon.start();
  await user.open(daemon);
  await user.goTo(daemon, "models");
  const mine = page.getByRole("listitem", { name: "mine" });
  const field = mine.getByLabel("MINE_API_KEY");
  await mine.getByRole("button", { name: "Replace the key" }).click();
  await field.fill("sk-test-wrong-0000000000");
  await field.press("Enter");
  await expect(mine.getByRole("alert")).toContainText("The old key was kept");
  await expect(field).toHaveValue("sk-test-wrong-0000000000");
  await expect(page.getByRole("main")).not.toContainText("Every slot passed");
  expect(daemon.shell("cat data/.env")).toContain(KEY);

  model.onlyKey = `${KEY}2`;
  await field.fill(model.onlyKey);
  await field.press("Enter");
  await expect(field).toBeHidden();
  expect(daemon.shell("cat data/.env")).toContain(model.onlyKey);

  await mine.getByRole("button", { name: "Remove", exact: true }).click();
  await user.button("Remove it").click();
  await expect(mine.getByRole("alert").last()).toContainText(/dialog/i);
  expect(daemon.shell("cat data/.env")).toContain(model.onlyKey);
});
