import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "test-results", "src/wire.ts"] },
  js.configs.recommended,
  tseslint.configs.strict,
  { files: ["src/**"], extends: [reactHooks.configs.flat.recommended] },
  // The compiler does not see these, so the browser's names are listed.
  {
    files: ["public/*.js"],
    languageOptions: {
      globals: Object.fromEntries(
        ["self", "caches", "fetch", "URL", "setTimeout", "location", "document"].map((name) => [name, "readonly"]),
      ),
    },
  },
  // Playwright reads what a fixture needs from its pattern, which may be empty.
  { files: ["e2e/**"], rules: { "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }] } },
  {
    files: ["src/**/*.{ts,tsx}"],
    ignores: ["src/**/*.test.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
);
