import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  // The content security policy refuses data: scripts, so nothing may be inlined.
  build: { assetsInlineLimit: 0, modulePreload: { polyfill: false } },
  // The limit only catches a hang.
  test: { include: ["src/**/*.test.ts"], testTimeout: 60_000 },
});
