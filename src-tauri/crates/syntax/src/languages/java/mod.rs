mod calls;
mod masking;
mod risk;
mod snippets;

use super::common::{C_LIKE, STEPS, UNIVERSAL};
use crate::language::{Compiled, Confusion, ExceptionList, Language};

static COMPILED: Compiled = Compiled::new();

pub(super) const JAVA: Language = Language {
    family: "java",
    comment: "//",
    quotes: "\"",
    not: "!",
    connectives: &["&&", "||"],
    slice_separator: None,
    exception_list: Some(ExceptionList {
        open: "",
        separator: " | ",
        close: "",
        prelude: "java.lang.",
    }),
    constructors: &[],
    describers: &["toString"],
    formatters: &["valueOf"],
    receivers: &["this"],
    sizes: &["length", "size"],
    out_of_range: &["IndexOutOfBounds"],
    unknown_name: &["cannot find symbol"],
    errors_in_code: &[],
    suppressions: r#"\bNOPMD\b|@(\w+\.)*Suppress\w*Warnings|CHECKSTYLE:OFF|"PMD(\.\w+)?""#,
    extensions: &["java"],
    grammar: || tree_sitter_java::LANGUAGE.into(),
    for_the_grammar: None,
    patterns: &[PATTERNS],
    risk_sites: &[risk::RISK_SITES],
    needs_no_import: true,
    folder_is_module: false,
    indentation_has_meaning: false,
    build_files: "pom.xml *.gradle *.gradle.kts gradle.properties gradlew* mvnw*",
    export_files: &[],
    declaration: r"\b(class|interface|enum|record) +NAME|[\w>\]] +NAME *[(=]",
    confusions: &[UNIVERSAL, C_LIKE, STEPS, CONFUSIONS],
    test_files: &[],
    test_files_outside_src: &["*Test.java", "*Tests.java", "*TestCase.java"],
    masking: &masking::MASKING,
    snippets: &snippets::SNIPPETS,
    calls: Some(&calls::CALLS),
    compiled: &COMPILED,
};

const CONFUSIONS: &[Confusion] = &[
    (">>", ">>>", 0.4),
    ("anyMatch", "allMatch", 0.8),
    ("equals", "equalsIgnoreCase", 0.3),
    ("indexOf", "lastIndexOf", 0.5),
    ("startsWith", "endsWith", 0.5),
    ("isBefore", "isAfter", 0.5),
    ("getKey", "getValue", 0.3),
    ("peek", "poll", 0.3),
    ("replace", "replaceAll", 0.3),
    ("toLowerCase", "toUpperCase", 0.4),
];

const PATTERNS: &str = r#"
(method_declaration name: (_) @name body: (_)) @function
(constructor_declaration name: (_) @name) @function
(compact_constructor_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @container
(interface_declaration name: (_) @name) @container
(enum_declaration name: (_) @name) @container
(record_declaration name: (_) @name) @container
(field_declaration declarator: (variable_declarator name: (_) @name value: (_)) @constant)
(constant_declaration declarator: (variable_declarator name: (_) @name) @constant)
[(line_comment) (block_comment) (annotation) (marker_annotation) (package_declaration)] @ignored

(import_declaration (scoped_identifier) @path) @import
[(for_statement) (enhanced_for_statement) (do_statement) (switch_label) (catch_clause)] @fork

(identifier) @variable
(type_identifier) @type
(variable_declarator name: (identifier) @binding)
(formal_parameter name: (identifier) @binding)
(catch_formal_parameter name: (identifier) @binding)
(enhanced_for_statement name: (identifier) @binding)
(lambda_expression parameters: (identifier) @binding)
(inferred_parameters (identifier) @binding)

(field_access object: (_) @object field: (_) @name) @member
(method_invocation object: (_) @object name: (_) @name arguments: (_) @items) @call
(method_invocation !object name: (_) @name arguments: (_) @items) @call
(object_creation_expression type: [
  (type_identifier) @name
  (generic_type (type_identifier) @name)
] arguments: (_) @items) @call

[(binary_expression) (update_expression) (assignment_expression)] @operation @items
[(ternary_expression) (instanceof_expression) (lambda_expression) (cast_expression)] @compound
(unary_expression operator: "!" operand: (_) @value) @negation
(if_statement condition: (parenthesized_expression (_) @condition))
(while_statement condition: (parenthesized_expression (_) @condition))
(ternary_expression condition: (_) @condition)

(array_access array: (_) @object index: (_) @value) @index
(method_invocation name: (_) @_callee (#any-of? @_callee "substring" "subList" "charAt" "get" "range")
  arguments: (argument_list (_) @bound))
[(decimal_integer_literal) (decimal_floating_point_literal)] @number
(string_literal . (string_fragment) @value .) @string
[(true) (false) "break" "continue"] @keyword

(try_statement body: (_) @body (catch_clause (catch_formal_parameter (catch_type) @items))) @handler
(try_with_resources_statement body: (_) @body
  (catch_clause (catch_formal_parameter (catch_type) @items))) @handler
"#;
