import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/"] },
  js.configs.recommended,
  {
    files: ["roses-querybuilder/src/main/**/*.js"],
    languageOptions: { globals: { ...globals.browser, CodeMirror: "readonly", d3: "readonly" } },
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "Identifier[name=/innerHTML|outerHTML|insertAdjacentHTML/i], TemplateElement[value.raw=/innerHTML/i]",
          message: "Do not insert HTML: feed content is untrusted and must be rendered as text.",
        },
      ],
    },
  },
];
