mod calls;
mod masking;
mod risk;
mod snippets;
mod typescript;

pub(super) use typescript::{TSX, TYPESCRIPT};

use super::common::{C_LIKE, STEPS, UNIVERSAL};
use crate::language::{Compiled, Confusion, Language};

static COMPILED: Compiled = Compiled::new();

pub(super) const JAVASCRIPT: Language = Language {
    family: "javascript",
    comment: "//",
    quotes: "\"'",
    not: "!",
    connectives: &["&&", "||"],
    slice_separator: None,
    exception_list: None,
    constructors: &["constructor"],
    describers: &[],
    formatters: &[],
    receivers: &["this"],
    sizes: &["length", "size"],
    out_of_range: &["RangeError", "properties of undefined"],
    unknown_name: &[
        "is not defined",
        "is not a function",
        "Cannot find name",
        "does not exist on type",
    ],
    errors_in_code: &["SyntaxError", "ReferenceError", "Cannot find module '."],
    suppressions: r"(es|ox)lint-disable|biome-ignore|/\*\s*eslint\s|@ts-(ignore|nocheck|expect-error)",
    extensions: &["js", "jsx", "mjs", "cjs"],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    for_the_grammar: None,
    patterns: &[SHARED_PATTERNS, OWN_PATTERNS],
    risk_sites: &[risk::RISK_SITES],
    needs_no_import: false,
    folder_is_module: false,
    indentation_has_meaning: false,
    build_files: "package.json package-lock.json npm-shrinkwrap.json pnpm-*.yaml bun.lockb .npmrc \
        .yarnrc* .nvmrc gulpfile.* Gruntfile.* *.conf.js .eslintrc* tsconfig*.json .babelrc* \
        .mocharc* *.config.js *.config.cjs *.config.mjs *.config.ts *.config.mts",
    export_files: &[],
    declaration: concat!(
        r"\b(function\*?|class|const|let|var) +NAME",
        r"|^[ \t]*((async|static|get|set|public|private|protected|override|readonly) +)*NAME *[(<:=]",
        r"|\b(exports|prototype)\.NAME *=",
    ),
    confusions: &[UNIVERSAL, C_LIKE, STEPS, CONFUSIONS],
    test_files: &[
        "*.test.js",
        "*.test.jsx",
        "*.test.mjs",
        "*.test.cjs",
        "*.spec.js",
        "*.spec.jsx",
        "*.spec.mjs",
        "*.spec.cjs",
        "*_test.js",
        "*-test.js",
        "setupTests.js",
        "jest.setup.js",
    ],
    test_files_outside_src: &["test.js", "test.mjs", "test.cjs", "test-*.js"],
    masking: &masking::MASKING,
    snippets: &snippets::SNIPPETS,
    calls: Some(&calls::CALLS),
    compiled: &COMPILED,
};

const CONFUSIONS: &[Confusion] = &[
    ("===", "!==", 0.5),
    ("==", "===", 0.3),
    ("!=", "!==", 0.3),
    ("===", "<=", 0.12),
    ("===", ">=", 0.12),
    ("||", "??", 0.5),
    ("some", "every", 0.8),
    ("shift", "pop", 0.5),
    ("unshift", "push", 0.4),
    ("slice", "splice", 0.3),
    ("keys", "values", 0.4),
    ("find", "findIndex", 0.3),
    ("indexOf", "lastIndexOf", 0.5),
    ("replace", "replaceAll", 0.6),
    ("startsWith", "endsWith", 0.5),
    ("padStart", "padEnd", 0.5),
    ("trimStart", "trimEnd", 0.5),
    ("parseInt", "parseFloat", 0.4),
    ("toLowerCase", "toUpperCase", 0.4),
];

const OWN_PATTERNS: &str = r#"
(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function
(field_definition property: (_) @name value: (_)) @constant
(formal_parameters (identifier) @binding)
"#;

/// What JavaScript and TypeScript have in common.
pub(super) const SHARED_PATTERNS: &str = r#"
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(function_expression name: (_) @name) @function
(method_definition name: (_) @name) @function
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression !name)]) @function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression !name)]) @function
(assignment_expression left: (member_expression property: (_) @name)
                       right: [(arrow_function) (function_expression !name)]) @function
(call_expression function: (identifier) @_callee (#any-of? @_callee "it" "test")
  arguments: (arguments . (string (string_fragment) @name) [(arrow_function) (function_expression)])) @function
(export_statement "default" @name value: [(arrow_function) (function_expression !name)]) @function
; A route's handler, a middleware, and a function that is handed to a wrapper such as `memo`.
(program (expression_statement (call_expression function: (member_expression) @object
  (#match? @object "[.](get|post|put|patch|delete|all)$")
  arguments: (arguments . (string (string_fragment) @name) [(arrow_function) (function_expression !name)] .))) @function)
(program (expression_statement (call_expression
  function: (member_expression object: (identifier) @object property: (_) @name (#any-of? @name "use" "on"))
  arguments: (arguments [(arrow_function) (function_expression !name)] .))) @function)
(program (expression_statement (assignment_expression left: (member_expression property: (_) @name)
  right: (call_expression function: (identifier) arguments: (arguments . [(arrow_function) (function_expression !name)]))) @function))
(program (_ (variable_declarator name: (identifier) @name
  value: (call_expression function: (identifier) arguments: (arguments . [(arrow_function) (function_expression !name)]))) @function))
(export_statement (_ (variable_declarator name: (identifier) @name
  value: (call_expression function: (identifier) arguments: (arguments . [(arrow_function) (function_expression !name)]))) @function))
(class_declaration name: (_) @name) @container
(variable_declarator name: (identifier) @name value: (_)) @constant
(comment) @ignored

(import_statement source: (string (string_fragment) @path)) @import
(export_statement source: (string (string_fragment) @path)) @import
(import_specifier name: (_) @path alias: (_) @alias) @import
(call_expression function: (identifier) @_loader (#eq? @_loader "require")
  arguments: (arguments (string (string_fragment) @path))) @import
[(for_statement) (for_in_statement) (do_statement) (switch_case) (catch_clause)] @fork

(identifier) @variable
(variable_declarator name: (identifier) @binding)
(arrow_function parameter: (identifier) @binding)
(for_in_statement left: (identifier) @binding)
(catch_clause parameter: (identifier) @binding)
(assignment_pattern left: (identifier) @binding)
(array_pattern (identifier) @binding)
(rest_pattern (identifier) @binding)
(shorthand_property_identifier_pattern) @binding
(import_specifier name: (identifier) @binding)
(import_clause (identifier) @binding)

(member_expression object: (_) @object property: (_) @name) @member
(call_expression function: [
  (identifier) @name
  (member_expression object: (_) @object property: (_) @name)
] arguments: (arguments) @items) @call
(new_expression constructor: (identifier) @name arguments: (_) @items) @call

[(binary_expression) (augmented_assignment_expression) (update_expression)] @operation @items
[(ternary_expression) (arrow_function) (assignment_expression)] @compound
(unary_expression operator: "!" argument: (_) @value) @negation
(if_statement condition: (parenthesized_expression (_) @condition))
(while_statement condition: (parenthesized_expression (_) @condition))
(ternary_expression condition: (_) @condition)

(subscript_expression object: (_) @object index: (_) @value) @index
(call_expression function: (member_expression property: (_) @_callee)
  (#any-of? @_callee "slice" "splice" "substring" "charAt" "at")
  arguments: (arguments (_) @bound))
(number) @number
(string . (string_fragment) @value .) @string
[(true) (false) "break" "continue"] @keyword
"#;
