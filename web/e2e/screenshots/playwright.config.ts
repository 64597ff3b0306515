import { defineConfig } from "@playwright/test";
import tests from "../../playwright.config";

export default defineConfig(tests, {
  testDir: ".",
  testMatch: ["take.ts", "phone.ts", "icons.ts"],
  outputDir: "../../test-results/screenshots",
  timeout: 900_000,
});
