mod calls;
mod masking;
mod risk;
mod snippets;

use super::common::UNIVERSAL;
use crate::language::{Compiled, Confusion, ExceptionList, Language};

static COMPILED: Compiled = Compiled::new();

pub(super) const PYTHON: Language = Language {
    family: "python",
    comment: "#",
    quotes: "\"'",
    not: "not ",
    connectives: &["and", "or"],
    slice_separator: Some(":"),
    exception_list: Some(ExceptionList {
        open: "(",
        separator: ", ",
        close: ")",
        prelude: "builtins.",
    }),
    constructors: &["__init__", "__new__", "__post_init__"],
    describers: &["__repr__"],
    formatters: &[],
    receivers: &["self", "cls"],
    sizes: &["len"],
    out_of_range: &["IndexError"],
    unknown_name: &[
        "NameError",
        "AttributeError",
        "UnboundLocalError",
        "ndefined name",
    ],
    errors_in_code: &[
        "SyntaxError",
        "IndentationError",
        "NameError",
        "AttributeError",
        "ImportError",
        "ModuleNotFoundError",
    ],
    suppressions: r"\bnoqa\b|\bnosec\b|type:\s*ignore|\b(ruff|mypy|pyright|pylint):\s*(ignore|disable)|no_type_check",
    extensions: &["py"],
    grammar: || tree_sitter_python::LANGUAGE.into(),
    for_the_grammar: None,
    patterns: &[PATTERNS],
    risk_sites: &[risk::RISK_SITES],
    needs_no_import: false,
    folder_is_module: false,
    indentation_has_meaning: true,
    build_files: "pyproject.toml setup.py setup.cfg tox.ini noxfile.py pytest.ini conftest.py \
        MANIFEST.in Pipfile requirements*.txt requirements*.in *-requirements.txt constraints*.txt \
        environment.y*ml .python-version hatch_build.py",
    export_files: &["__init__.py"],
    declaration: r"\b(def|class) +NAME|^( {4}|\t)?NAME *[:=]",
    confusions: &[UNIVERSAL, CONFUSIONS],
    test_files: &["test_*.py", "*_test.py", "*_tests.py", "conftest.py"],
    test_files_outside_src: &["tests.py"],
    masking: &masking::MASKING,
    snippets: &snippets::SNIPPETS,
    calls: Some(&calls::CALLS),
    compiled: &COMPILED,
};

const CONFUSIONS: &[Confusion] = &[
    ("and", "or", 0.7),
    ("is", "is not", 0.5),
    ("in", "not in", 0.5),
    ("is", "==", 0.1),
    ("is not", "!=", 0.1),
    ("in", "==", 0.12),
    ("not in", "!=", 0.12),
    ("/", "//", 0.7),
    ("*", "//", 0.15),
    ("//", "%", 0.2),
    ("*", "**", 0.15),
    ("True", "False", 0.6),
    ("any", "all", 0.8),
    ("int", "float", 0.3),
    ("int", "round", 0.3),
    ("list", "sorted", 0.2),
    ("append", "extend", 0.4),
    ("remove", "discard", 0.3),
    ("keys", "values", 0.4),
    ("values", "items", 0.3),
    ("lower", "upper", 0.4),
    ("strip", "lstrip", 0.3),
    ("strip", "rstrip", 0.3),
    ("lstrip", "rstrip", 0.5),
    ("split", "rsplit", 0.4),
    ("partition", "rpartition", 0.5),
    ("find", "rfind", 0.5),
    ("index", "rindex", 0.3),
    ("ljust", "rjust", 0.5),
    ("startswith", "endswith", 0.5),
    ("match", "search", 0.5),
    ("match", "fullmatch", 0.5),
];

const PATTERNS: &str = r#"
(function_definition name: (_) @name body: (_) @body) @function
(decorated_definition (function_definition name: (_) @name body: (_) @body)) @function
(class_definition name: (_) @name) @container
(assignment left: (identifier) @name right: (_)) @constant
[(comment) (type) (expression_statement . (string) .)] @ignored

(import_statement name: [(dotted_name) @path (aliased_import name: (_) @path alias: (_) @alias)]) @import
(import_from_statement module_name: (_) @path
  [(dotted_name) @path (aliased_import name: (_) @path alias: (_) @alias) (wildcard_import)]) @import
[(for_statement) (for_in_clause) (case_clause) (except_clause)] @fork

(identifier) @variable
(parameters (identifier) @binding)
(lambda_parameters (identifier) @binding)
(default_parameter name: (identifier) @binding)
(typed_default_parameter name: (identifier) @binding)
(typed_parameter (identifier) @binding)
(list_splat_pattern (identifier) @binding)
(dictionary_splat_pattern (identifier) @binding)
(assignment left: (identifier) @binding)
(named_expression name: (identifier) @binding)
(for_statement left: (identifier) @binding)
(for_in_clause left: (identifier) @binding)
(pattern_list (identifier) @binding)
(tuple_pattern (identifier) @binding)
(as_pattern alias: (_) @binding)
(import_statement name: (dotted_name . (identifier) @binding))
(import_from_statement name: (dotted_name (identifier) @binding))
(aliased_import alias: (identifier) @binding)

(attribute object: (_) @object attribute: (_) @name) @member
(call function: (identifier) @name arguments: (argument_list) @items) @call
(call function: (identifier) @name arguments: (generator_expression)) @call
(call function: (attribute object: (_) @object attribute: (_) @name)
      arguments: (argument_list) @items) @call
(keyword_argument name: (_) @name) @named_argument
(dictionary_splat) @named_argument

[(binary_operator) (boolean_operator) (comparison_operator) (augmented_assignment)] @operation @items
[(conditional_expression) (lambda) (named_expression)] @compound
(not_operator argument: (_) @value) @negation
(if_statement condition: (_) @condition)
(elif_clause condition: (_) @condition)
(while_statement condition: (_) @condition)
(if_clause (_) @condition)
(conditional_expression "if" . (_) @condition)

(subscript value: (_) @object subscript: (_) @value) @index
(slice (_) @bound)
(call function: (identifier) @_callee (#eq? @_callee "range") arguments: (argument_list (_) @bound))
[(integer) (float)] @number
(string . (string_start) . (string_content) @value . (string_end)) @string
[(true) (false) "break" "continue"] @keyword

(try_statement body: (_) @body (except_clause value: [
  (identifier) @value
  (attribute) @value
  (tuple) @items
  (as_pattern . [(identifier) @value (attribute) @value (tuple) @items])
])) @handler
"#;
