import { expect, type Page } from "@playwright/test";
import type { Task } from "../../src/wire";
import type { Daemon } from "./daemon";
import type { User } from "./user";

export const MEND = { write: "greeting.txt", text: "hello\n" };

export async function startShop(daemon: Daemon, files = {}, { lan = false } = {}) {
  await daemon.start({ lan });
  await addShop(daemon, files);
}

/** A project whose check passes once its greeting is mended. */
export async function addShop(daemon: Daemon, files = {}) {
  const path = daemon.repository("shop", {
    "greeting.txt": "helo\n",
    "check.sh": "grep hello greeting.txt\n",
    ...files,
  });
  await daemon.request("projects", { path, verify: [{ name: "greeting", argv: ["sh", "check.sh"] }] });
}

export async function finishedTask(daemon: Daemon, more = {}) {
  const task = { project: "shop", goal: "Mend the greeting", acceptance: ["It says hello"], ...more };
  const { id } = await daemon.request<Task>("tasks", task);
  const fetched = () => daemon.request<Task>(`tasks/${id}`);
  await expect.poll(fetched, { intervals: [100] }).toMatchObject({ state: "ready_for_review" });
  return fetched();
}

/** Opens a task in a console whose sound is off. */
export async function openTask(daemon: Daemon, user: User, page: Page, { id }: Task) {
  await user.openSilent(daemon);
  await page.goto(`${daemon.url}#/tasks/${id}`);
}
