// This file is CommonJS because "type": "module" in package.json would also apply to the examples' handlers.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: ["web/static/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["web/js/**", "bench/peers/probe.js"], languageOptions: { globals: globals.browser } },
  { ignores: ["web/js/**", "bench/peers/probe.js"], languageOptions: { globals: { ...globals.node, openclaw: "readonly" } } },
];
