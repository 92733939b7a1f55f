mod calls;
mod masking;
mod risk;
mod snippets;

use super::common::{C_LIKE, STEPS, UNIVERSAL};
use crate::language::{Compiled, Confusion, Language};

static COMPILED: Compiled = Compiled::new();

pub(super) const GO: Language = Language {
    family: "go",
    comment: "//",
    quotes: "\"",
    not: "!",
    connectives: &["&&", "||"],
    slice_separator: None,
    exception_list: None,
    constructors: &[],
    describers: &["GoString"],
    formatters: &[],
    receivers: &[],
    sizes: &["len", "Len"],
    out_of_range: &["out of range"],
    unknown_name: &["undefined"],
    errors_in_code: &[],
    suppressions: r"\bnolint\b|//go:build\b|lint:(file-)?ignore",
    extensions: &["go"],
    grammar: || tree_sitter_go::LANGUAGE.into(),
    for_the_grammar: None,
    patterns: &[PATTERNS],
    risk_sites: &[risk::RISK_SITES],
    needs_no_import: true,
    folder_is_module: true,
    indentation_has_meaning: false,
    build_files: "go.mod go.sum go.work* magefile.go",
    export_files: &[],
    declaration: r"^(func( *\([^)]*\))?|const|var|type) +NAME|^\tNAME *=",
    confusions: &[UNIVERSAL, C_LIKE, STEPS, CONFUSIONS],
    test_files: &["*_test.go"],
    test_files_outside_src: &[],
    masking: &masking::MASKING,
    snippets: &snippets::SNIPPETS,
    calls: Some(&calls::CALLS),
    compiled: &COMPILED,
};

const CONFUSIONS: &[Confusion] = &[
    ("len", "cap", 0.1),
    ("Min", "Max", 0.8),
    ("Floor", "Ceil", 0.6),
    ("Before", "After", 0.5),
    ("Index", "LastIndex", 0.5),
    ("HasPrefix", "HasSuffix", 0.5),
    ("TrimPrefix", "TrimSuffix", 0.5),
    ("TrimLeft", "TrimPrefix", 0.4),
    ("TrimRight", "TrimSuffix", 0.4),
    ("ToLower", "ToUpper", 0.4),
];

const PATTERNS: &str = r#"
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: [
  (type_identifier) @object
  (generic_type type: (_) @object)
  (pointer_type [(type_identifier) @object (generic_type type: (_) @object)])
])) name: (_) @name) @function
(const_spec name: (identifier) @name) @constant
(var_spec name: (identifier) @name value: (_)) @constant
[(comment) (import_declaration)] @ignored

(import_declaration (import_spec path: (_) @path)) @import
(import_declaration (import_spec_list (import_spec path: (_) @path))) @import
[(range_clause) (expression_case) (type_case) (communication_case)] @fork

(identifier) @variable
(type_identifier) @type
(parameter_declaration name: (identifier) @binding)
(variadic_parameter_declaration name: (identifier) @binding)
(var_spec name: (identifier) @binding)
(short_var_declaration left: (expression_list (identifier) @binding))
(range_clause left: (expression_list (identifier) @binding))

(selector_expression operand: (_) @object field: (_) @name) @member
(call_expression function: [
  (identifier) @name
  (selector_expression operand: (_) @object field: (_) @name)
] arguments: (_) @items) @call
(keyed_element key: (literal_element (identifier) @name)) @named_argument

[(binary_expression) (assignment_statement) (inc_statement) (dec_statement)] @operation @items
(unary_expression operator: "!" operand: (_) @value) @negation
(if_statement condition: (_) @condition)
(for_clause condition: (_) @condition)

(index_expression operand: (_) @object index: (_) @value) @index
(slice_expression start: (_) @bound)
(slice_expression end: (_) @bound)
[(int_literal) (float_literal)] @number
(interpreted_string_literal . (interpreted_string_literal_content) @value .) @string
[(true) (false) "break" "continue"] @keyword
"#;
