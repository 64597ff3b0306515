import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "e2e",
  workers: "100%",
  fullyParallel: true,
  forbidOnly: true,
  reporter: "list",
  // Tests wait for events. These limits only catch a hang.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: { permissions: ["microphone"], actionTimeout: 60_000, screenshot: "only-on-failure" },
});
