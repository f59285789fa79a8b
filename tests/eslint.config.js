import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores([
    "**/target/",
    "**/.mortise/",
    "host/server/bundled*/",
    "host/console/",
    "sdk/ui/dist/",
    "plugins/*/public/",
  ]),
  js.configs.recommended,
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  {
    files: ["sdk/js/**/*.ts", "tests/sdks/samplers/**/*.ts"],
    rules: {
      "@typescript-eslint/no-confusing-void-expression": [
        "error",
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      // `storage.get<T>` is the caller's word for what they stored.
      "@typescript-eslint/no-unnecessary-type-parameters": "off",
    },
  },
);
