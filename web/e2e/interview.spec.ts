import type { Card, PackVersion, Project } from "../src/wire";
import { startShop } from "./support/shop";
import { expect, test } from "./support/test";

test("chips lead to a read-back and a pack, whose sketch is inert and whose edit is a new version", async ({
  daemon,
  model,
  user,
  page,
}) => {
  daemon.configure(await model.listen({ slot: "thinking" }));
  model.answer(['{"claims": []}']);
  await startShop(daemon, { "src/page.css": "body {}\n", "docs/guide.md": "Hi\n" });
  await user.openSilent(daemon);
  const chips = page.getByRole("group", { name: "Likely answers" });
  await user.type("I want a change");
  await expect(user.conversation).toContainText("What should change");
  await user.type("Redesign the whole greeting system from scratch");
  await expect(user.conversation).toContainText("How will you know");
  await user.type("greeting.txt says hello");
  await chips.getByRole("button", { name: /in src/i }).click();
  await expect(user.conversation).toContainText("What limits");
  await user.type("That's all");
  await expect(user.card("Read-back")).toContainText(/ScopeOnly in src.*Left openConstraints.*Unarmed No model is set/);
  await expect(chips).toBeHidden();

  let release = () => {};
  const image = `<img src="http://127.0.0.1:${model.port}/pixel.png">`;
  const preview = `<p>Hello</p><script>document.querySelector("p").textContent = "Ran"</script>${image}`;
  model.answer([
    new Promise<void>((resolve) => (release = resolve)),
    JSON.stringify({ result: "The greeting says hello", steps: ["Mend it"], preview }),
  ]);
  const refused = page.waitForEvent("requestfailed", (request) => request.url().endsWith("pixel.png"));
  await user.button("That's right").click();
  await expect(page.getByRole("main")).toContainText(/Drafting the plan \d+\ss/);
  release();
  const pack = user.card("Decision pack");
  await expect(pack).toContainText(/No exact figure yet.*Drafted byscripted/);
  await expect(pack.locator("iframe")).toHaveAttribute("sandbox", "");
  expect((await refused).failure()?.errorText).toMatch(/csp/i);
  await expect(pack.frameLocator("iframe").locator("p")).toHaveText("Hello");
  await expect(page.getByRole("timer")).toBeHidden();

  await user.button("Edit").click();
  await pack.getByLabel("Constraints").fill("No <b>new</b> files");
  await pack.getByLabel("Cost cap").fill("3");
  await user.button("Save as a new version").click();
  await expect(user.conversation).toContainText("Replaced by a newer one");
  await expect(pack).toContainText(/Cost cap\$3\.00.*No <b>new<\/b> files.*2, edited by you.*Earlier versions1/);
  const [{ id }] = await daemon.request<[Card]>("cards");
  const [, { digest }] = await daemon.request<[PackVersion, PackVersion]>(`cards/${id}/versions`);
  await expect(pack).toContainText(digest);
  await user.expectAccessible();
});

test("a project's own model answers on screen, and its cost is kept apart from unpriced calls", async ({
  daemon,
  model,
  user,
  page,
}) => {
  daemon.configure(`${await model.listen()}[pricing]\npriced = { input = 3, output = 15 }\n`);
  await startShop(daemon);
  await user.openSilent(daemon);
  model.answer(["Like this:\n```sh\nls <b>\n```"]);
  await user.type("How do I list files?");
  await expect(user.conversation.getByRole("figure")).toContainText("ls <b>");
  await user.visit("Costs");
  const figures = user.zone("The month").getByRole("definition");
  await expect(figures).toHaveText(["None", "None", "1 call"]);

  await user.visit("Projects");
  await user.button("Change models").click();
  const dialog = page.getByRole("group", { name: /^Dialog/ });
  await dialog.getByLabel("Source").selectOption("api:local");
  await dialog.getByRole("combobox", { name: "Model" }).selectOption("Another name…");
  await dialog.getByLabel("Model name").fill("priced");
  await page.getByLabel("Cost cap for each task").fill("5");
  await user.button("Save").click();
  await expect(page.getByRole("article", { name: "shop" })).toContainText("Dialog model: priced · Cost cap: 5");
  const [{ id }] = await daemon.request<[Project]>("projects");
  await user.visit("Talk");
  await page.getByRole("combobox", { name: "Project" }).selectOption(id);
  model.answer({ tool: "hold_calls", input: { minutes: 90 } });
  await user.type("I'm going into a long meeting");
  await expect(user.card("Hold calls")).toContainText("Quiet for 90 minutes");
  await user.button("Not now").click();

  await user.visit("Costs");
  await expect(figures).toHaveText([/^\$0\.0*[1-9].*1 call/, "None", "1 call"]);
  await expect(page.getByRole("img", { name: /^Priced: on 1 day/ })).toBeVisible();
  await expect(page.getByRole("table", { name: "By project" })).toContainText("shop");
  await user.expectAccessible();
  await user.button("Previous month").click();
  await user.reaches("No calls in this month");
});

test("edits on screen outlast a typed correction, and replace the words that they supersede", async ({
  daemon,
  user,
}) => {
  await startShop(daemon);
  await user.openSilent(daemon);
  await user.type("I want a change");
  await expect(user.conversation).toContainText("What should change");
  await user.type("Make the page blue");
  await expect(user.conversation).toContainText("How will you know");
  await user.type("The page has its colour");
  await expect(user.conversation.getByRole("img")).toHaveCount(3);
  await user.type("That's all");
  await user.button("That's right").click();
  const pack = user.card("Decision pack");
  await user.button("Edit").click();
  await pack.getByLabel("Result").fill("Make the page green");
  await pack.getByLabel("Constraints").fill("No new files");
  await pack.getByRole("textbox", { name: "Criterion 1" }).fill("Links stay readable");
  await pack.getByLabel("Cost cap").fill("2");
  await user.button("Save as a new version").click();
  await expect(pack).toContainText("2, edited by you");

  await user.type("Also the footer stays white");
  await expect(user.card("Read-back")).toContainText("footer stays white");
  await user.button("That's right").click();
  await expect(pack.getByRole("heading", { level: 2 })).toContainText("Make the page green");
  const facts = pack.locator(".card-gist .facts, .card-details > div > .facts");
  for (const kept of [/footer stays white/, /No new files/, /Links stay readable/, /Cost cap\$2\.00/]) {
    await expect(facts.filter({ hasText: kept })).not.toHaveCount(0);
  }
  await expect(facts.filter({ hasText: "blue" })).toHaveCount(0);
});
