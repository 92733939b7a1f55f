use crate::idioms::{Idiom, Idioms};

pub(crate) static IDIOMS: Idioms = Idioms {
    trap: "if true { panic!(\"darner: this line ran\") };",
    falsehood: "false",
    truth: "true",
    null: "None",
    runner: Idiom::new(
        r"\bcfg(!|_attr)?\s*\([^\]\n]*\b(doc)?test\b|\bRUST_TEST_\w+|\bNEXTEST\w*|\bCARGO_TARGET_TMPDIR\b|macro_rules!\s*assert\w*",
    ),
    introspection: Idiom::new(
        r#"\bcfg!\([^)]*debug_assertions|\bthread::current\b|\bcurrent_exe\b|\benv::args\b|\bBacktrace\b|\bLocation::caller\b|\b(var|var_os|option_env!)\(\s*"\w+|\benv::vars?(_os)?\([^"]"#,
    ),
    broad_handler: Idiom::none(),
    untyped_handler: Idiom::new(r"^Err\(\w+\)\s*=>"),
    discard: Idiom::new(r"\bcatch_unwind\b"),
    undefined: Idiom::none(),
    missing_value: Idiom::new(r"on (a `None`|an `Err`) value|no entry found for key"),
    defaults: &DEFAULTS,
    equality: Idiom::new(r"^(eq|ne)$"),
    type_check: Idiom::new(r"discriminant\(\w+\)"),
    uncompared: Idiom::new(r#"PartialEq\s*=\s*"ignore""#),
    indirect_run: Idiom::new(r"subprocess|process::|assert_cmd"),
    example: Idiom::new(r"(?m)//[/!] ?```.*\n(?s:.*?)```"),
    flow: FLOW,
};

static DEFAULTS: [(Idiom, &str); 3] = [
    (Idiom::new(r"\.unwrap_or_default\(\)"), ".unwrap()"),
    (
        Idiom::new(r"\.unwrap_or\(&?(?<value>(?:[^()]|\([^()]*\))+)\)"),
        ".unwrap()",
    ),
    (
        Idiom::new(r"\.map_or\((?<value>[^(),]+),((?:[^()]|\([^()]*\))+)\)"),
        ".map($2).unwrap()",
    ),
];

const FLOW: &str = r#"
(block) @block @items
(return_expression (_)? @value) @return
(function_item body: (block (_expression) @value @return .))
[(break_expression) (continue_expression)] @jump
((macro_invocation macro: (_) @_name) @throw (#any-of? @_name "panic" "bail" "unreachable"))
((call_expression function: (_) @_name) @throw (#eq? @_name "Err"))
((match_arm pattern: (_) @_pattern value: (_) @body) @catch (#match? @_pattern "^Err\\("))
(if_expression condition: (_) @value consequence: (_) @body) @branch
(match_block (match_arm pattern: (_) @label)) @object
(parameter pattern: (identifier) @parameter)
(assignment_expression left: (_) @name right: (_) @value) @assignment
(let_declaration pattern: (_) @name value: (_) @value) @assignment
[(static_item name: (_) @name) (const_item name: (_) @name)] @assignment
(struct_item name: (_) @name) @record
(field_declaration name: (_) @field)
[(line_comment) (block_comment)] @remark
"#;
