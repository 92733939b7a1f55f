mod calls;
mod masking;
mod risk;
mod snippets;

use super::common::{C_LIKE, UNIVERSAL};
use crate::language::{Compiled, Confusion, Language};

static COMPILED: Compiled = Compiled::new();

pub(super) const RUST: Language = Language {
    family: "rust",
    comment: "//",
    quotes: "\"",
    not: "!",
    connectives: &["&&", "||"],
    slice_separator: None,
    exception_list: None,
    constructors: &[],
    describers: &["fmt"],
    formatters: &["format", "to_string"],
    receivers: &["self", "Self"],
    sizes: &["len", "count"],
    out_of_range: &["out of bounds", "out of range", "subtract with overflow"],
    unknown_name: &["cannot find", "no field", "no method named"],
    errors_in_code: &[],
    suppressions: r"#!?\[(cfg_attr\(.*)?(allow|expect)\s*\(|cfg!?\((not\()?clippy",
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    for_the_grammar: None,
    patterns: &[PATTERNS],
    risk_sites: &[risk::RISK_SITES],
    needs_no_import: false,
    folder_is_module: false,
    indentation_has_meaning: false,
    build_files: "Cargo.toml build.rs rust-toolchain*",
    export_files: &[],
    declaration: r"\b(fn|const fn|const|static|struct|enum|trait|macro_rules!) +NAME",
    confusions: &[UNIVERSAL, C_LIKE, CONFUSIONS],
    test_files: &["tests.rs", "*_test.rs", "*_tests.rs"],
    test_files_outside_src: &[],
    masking: &masking::MASKING,
    snippets: &snippets::SNIPPETS,
    calls: Some(&calls::CALLS),
    compiled: &COMPILED,
};

const CONFUSIONS: &[Confusion] = &[
    ("..", "..=", 1.0),
    ("any", "all", 0.8),
    ("first", "last", 0.5),
    ("skip", "take", 0.3),
    ("is_some", "is_none", 0.5),
    ("is_ok", "is_err", 0.5),
    ("find", "rfind", 0.5),
    ("position", "rposition", 0.4),
    ("split_once", "rsplit_once", 0.5),
    ("starts_with", "ends_with", 0.5),
    ("strip_prefix", "strip_suffix", 0.5),
    ("trim", "trim_start", 0.3),
    ("trim", "trim_end", 0.3),
    ("trim_start", "trim_end", 0.5),
    ("min_by_key", "max_by_key", 0.8),
    ("pop_front", "pop_back", 0.5),
    ("push_front", "push_back", 0.5),
    ("to_lowercase", "to_uppercase", 0.4),
    ("checked_add", "checked_sub", 0.5),
    ("saturating_add", "saturating_sub", 0.5),
];

const PATTERNS: &str = r#"
(function_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(mod_item name: (_) @name) @container
(trait_item name: (_) @name) @container
(impl_item type: [
  (type_identifier) @name
  (primitive_type) @name
  (generic_type type: (_) @name)
  (scoped_type_identifier name: (_) @name)
  (reference_type type: [(type_identifier) @name (generic_type type: (_) @name)])
]) @container
(const_item name: (_) @name) @constant
(static_item name: (_) @name) @constant
[(line_comment) (block_comment) (attribute_item) (use_declaration)] @ignored

((attribute_item) @test_attribute
  (#match? @test_attribute "^#\\[\\s*(\\w+::)*(test|rstest|test_case|quickcheck|proptest)\\s*[\\](]"))
([(attribute_item) @test_attribute (inner_attribute_item) @test_scope_attribute]
  (#match? @test_attribute "^#\\[\\s*cfg\\s*\\(\\s*(all\\s*\\(([^()]*,)?\\s*)?test\\s*[,)]")
  (#match? @test_scope_attribute "^#!\\[\\s*cfg\\s*\\(\\s*test\\s*\\)"))
(attribute_item) @attribute

(use_declaration argument: (_) @path) @import
(use_as_clause path: (_) @path alias: (_) @alias) @import
[(for_expression) (match_arm) (try_expression) (let_condition)] @fork

(identifier) @variable
(type_identifier) @type
(parameter pattern: (identifier) @binding)
(closure_parameters (identifier) @binding)
(let_declaration pattern: (identifier) @binding)
(for_expression pattern: (identifier) @binding)
(tuple_pattern (identifier) @binding)
(mut_pattern (identifier) @binding)
(reference_pattern (identifier) @binding)
(tuple_struct_pattern "(" (identifier) @binding)

(field_expression value: (_) @object field: (field_identifier) @name) @member
(scoped_identifier path: (_) @object name: (_) @name) @member
(call_expression function: [
  (identifier) @name
  (field_expression value: (_) @object field: (_) @name)
  (scoped_identifier path: (_) @object name: (_) @name)
] arguments: (_) @items) @call
(macro_invocation macro: (identifier) @type)

[(binary_expression) (compound_assignment_expr) (range_expression)] @operation @items
[(type_cast_expression) (closure_expression)] @compound
(unary_expression "!" (_) @value) @negation
(if_expression condition: (_expression) @condition)
(while_expression condition: (_expression) @condition)

(index_expression . (_) @object . (_) @value) @index
(range_expression (_) @bound)
[(integer_literal) (float_literal)] @number
(string_literal . (string_content) @value .) @string
[(boolean_literal) "break" "continue"] @keyword
"#;
