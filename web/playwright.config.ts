import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "e2e",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // Tests wait for events. These limits only catch a hang.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: { permissions: ["microphone"], actionTimeout: 30_000, screenshot: "only-on-failure" },
});
