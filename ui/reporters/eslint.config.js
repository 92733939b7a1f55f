// For the scripts that the JavaScript adapter runs inside a project's own node.
import js from "@eslint/js";

const names = "__dirname Buffer clearTimeout console process setTimeout";
const globals = names.split(" ").map((name) => [name, "readonly"]);

export default [
  js.configs.recommended,
  { languageOptions: { sourceType: "commonjs", globals: Object.fromEntries(globals) } },
];
