import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/test";

test("a terminal is listed, and its prompts and next instruction are given on cards", async ({
  daemon,
  user,
  page,
}) => {
  await daemon.start();
  await user.openSilent(daemon);
  await daemon.hook("UserPromptSubmit", { prompt: "Validate the <b>signup</b> form" });
  await user.visit("Today");
  await expect(user.row("Validate the <b>signup</b> form")).toContainText("Claude Code in shop · Working");
  await user.visit("Tasks");
  const listed = page.getByRole("region", { name: "Your terminals" });
  await listed.getByRole("button", { name: "I'm stepping away" }).click();
  await expect(listed).toContainText("You are away");

  const runs = (command: string) => daemon.hook("PermissionRequest", { tool_name: "Bash", tool_input: { command } });
  const [asking, allowed] = [user.card("Your terminal asks"), runs("npm install zod")];
  await expect(asking).toContainText(/Claude Code in shop.*npm install zod.*Risk.*Needs care: /s);
  await expect(asking).not.toContainText("S2");
  await expect(listed).toContainText("Waiting for you");
  await user.expectAccessible();
  await asking.getByRole("button", { name: "Allow once" }).click();
  expect(await allowed).toContain('"allow"');
  expect(await runs("git push --force origin main")).toBe("");
  await expect(asking.getByRole("button")).toHaveText(["Dismiss"]);

  const questions = [{ question: "Which library?", options: [{ label: "zod" }, { label: "yup" }] }];
  const answered = daemon.hook("PermissionRequest", { tool_name: "AskUserQuestion", tool_input: { questions } });
  await user.card("A question").getByRole("button", { name: "yup" }).click();
  expect(await answered).toContain('"Which library?":"yup"');

  const continued = daemon.hook("Stop", { last_assistant_message: "The form is validated." });
  await user.card("Finished").getByLabel("Its next instruction").fill("Now the login form");
  await user.card("Finished").getByRole("button", { name: "Send" }).click();
  expect(await continued).toContain("Now the login form");
  await expect(listed.getByRole("listitem")).toContainText(/Now the login form.*Working/s);
  await daemon.hook("SessionEnd", {});
  await expect(listed.getByRole("listitem")).toHaveCount(0);
});

test("the Settings page shows what connecting adds, adds it and takes it out", async ({ daemon, user, page }) => {
  await daemon.start();
  await user.openSilent(daemon);
  await user.visit("Settings");
  const [part, file] = [
    page.getByRole("region", { name: "Connect your terminal" }),
    join(daemon.scratch, ".codex/hooks.json"),
  ];
  await part.getByRole("button", { name: "Connect Codex" }).click();
  await expect(part.getByRole("figure", { name: file })).toContainText("PermissionRequest");
  expect(existsSync(file)).toBe(false);
  await user.expectAccessible();
  await part.getByRole("button", { name: "Add it" }).click();
  await expect(part).toContainText("trusted the new hooks");
  expect(readFileSync(file, "utf8")).toContain("hook codex");
  await user.visit("Tasks");
  await expect(user.zone("Your terminals")).toContainText("Codex is connected, but no session is open");
  await user.visit("Settings");
  await part.getByRole("button", { name: "Disconnect Codex" }).click();
  await expect(part.getByRole("button", { name: "Connect Codex", exact: true })).toBeVisible();
  expect(existsSync(file)).toBe(false);
});
