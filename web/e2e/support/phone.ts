import { chromium as browserType, expect, type Locator, type Page } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { DevicesView, Invitation } from "../../src/wire";
import type { Daemon } from "./daemon";
import { DESKTOP_ADDRESS, type HomeNetwork } from "./network";
import { BROWSER_FLAGS, chromium } from "./test";
import { SIZES } from "./user";

export const PHONE = { viewport: SIZES.phone, hasTouch: true, isMobile: true, permissions: ["microphone"] };

/** Pairs a page with a daemon that serves phones on loopback. */
export async function pair(daemon: Daemon, phone: Page) {
  const devices = () => daemon.request<DevicesView>("devices");
  const { ticket } = await daemon.request<Invitation>("pairing", {});
  await phone.goto(`${(await devices()).lan?.urls.at(-1)}/#ticket=${ticket}`);
  await phone.getByRole("button", { name: "Pair", exact: true }).tap();
  await phone.locator(".pairing-code").waitFor();
  await daemon.request(`pairing/${(await devices()).request?.id}/answer`, { accept: true });
  await expect(phone.getByRole("banner")).toContainText("Ready");
}

/** A Chromium on the phone's side of the network, which trusts this authority as a user's own would. */
export async function launchPhone(network: HomeNetwork, name: string, authority: string) {
  const home = join(network.scratch, "phone");
  const store = join(home, ".pki/nssdb");
  mkdirSync(store, { recursive: true });
  execFileSync("certutil", ["-d", `sql:${store}`, "-N", "--empty-password"]);
  execFileSync("certutil", ["-d", `sql:${store}`, "-A", "-t", "C,,", "-n", "Wilco", "-i", authority]);
  const executablePath = join(home, "chromium");
  writeFileSync(executablePath, `#!/bin/sh\nexec ${network.phone.enter.join(" ")} "$BROWSER" "$@"\n`, { mode: 0o700 });
  return browserType.launch({
    executablePath,
    env: { PATH: "/usr/bin:/bin", HOME: home, BROWSER: chromium() },
    args: [
      ...BROWSER_FLAGS,
      "--use-fake-device-for-media-stream",
      `--host-resolver-rules=MAP ${name} ${DESKTOP_ADDRESS}`,
    ],
  });
}

/** Real touches on the talk button, which Playwright itself can only tap. */
export async function thumbOn(page: Page) {
  const session = await page.context().newCDPSession(page);
  const button = page.locator("[data-hold-to-talk]");
  const touch = async (type: "touchStart" | "touchMove", over: Locator, right = 0, up = 0) => {
    const box = await over.boundingBox();
    if (!box) throw new Error(`${over.toString()} is not on the screen.`);
    const touchPoints = [{ x: box.x + box.width / 2 + right, y: box.y + box.height / 2 - up }];
    await session.send("Input.dispatchTouchEvent", { type, touchPoints });
  };
  return {
    press: () => touch("touchStart", button),
    slideUp: (px: number) => touch("touchMove", button, 0, px),
    slideAside: () => touch("touchMove", button, -110),
    /** Onto the row of the Focus picker that holds these words. */
    slideTo: async (words: string | RegExp) => {
      await touch("touchMove", button, 0, 50);
      await touch("touchMove", page.locator(".focus-picker li", { hasText: words }));
    },
    lift: () => session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] }),
    /** As when the system takes the touch for itself. */
    lose: () => session.send("Input.dispatchTouchEvent", { type: "touchCancel", touchPoints: [] }),
  };
}
