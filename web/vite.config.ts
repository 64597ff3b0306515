import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";
import { firstLoadBudget } from "./first-load.ts";

export default defineConfig({
  plugins: [react({ jsxImportSource: "wilco" }), firstLoadBudget(250_000)],
  resolve: { alias: [{ find: /^wilco\/jsx(-dev)?-runtime$/, replacement: "/src/ui/jsx-runtime.ts" }] },
  // The content security policy refuses data: scripts, so nothing may be inlined.
  // `light-dark()` must reach the browser as written, for the theme switch to work.
  build: {
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    // The first load has a budget of its own.
    chunkSizeWarningLimit: Infinity,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
  },
  // The limit only catches a hang.
  test: { include: ["src/**/*.test.ts"], setupFiles: "src/strings/test-setup.ts", testTimeout: 60_000 },
});
