use crate::masking::{LazyPattern, MaskingPatterns};

pub(crate) static MASKING: MaskingPatterns = MaskingPatterns {
    trap: "if true { panic!(\"darner: this line ran\") };",
    loop_guard: None,
    falsehood: "false",
    truth: "true",
    null: "None",
    runner: LazyPattern::new(
        r"\bcfg(!|_attr)?\s*\([^\]\n]*\b(doc)?test\b|\bRUST_TEST_\w+|\bNEXTEST\w*|\bCARGO_TARGET_TMPDIR\b|macro_rules!\s*assert\w*",
    ),
    introspection: LazyPattern::new(
        r#"\bcfg!\([^)]*debug_assertions|\bthread::current\b|\bcurrent_exe\b|\benv::args\b|\bBacktrace\b|\bLocation::caller\b|\b(var|var_os|option_env!)\(\s*"\w+|\benv::vars?(_os)?\([^"]"#,
    ),
    broad_handler: LazyPattern::none(),
    untyped_handler: LazyPattern::new(r"^Err\(\w+\)\s*=>"),
    discard: LazyPattern::new(r"\bcatch_unwind\b"),
    undefined: LazyPattern::none(),
    missing_value: LazyPattern::new(r"on (a `None`|an `Err`) value|no entry found for key"),
    defaults: &DEFAULTS,
    equality: LazyPattern::new(r"^(eq|ne)$"),
    type_check: LazyPattern::new(r"discriminant\(\w+\)"),
    uncompared: LazyPattern::new(r#"PartialEq\s*=\s*"ignore""#),
    indirect_run: LazyPattern::new(r"subprocess|process::|assert_cmd"),
    example: LazyPattern::new(r"(?m)//[/!] ?```.*\n(?s:.*?)```"),
    flow: FLOW,
};

static DEFAULTS: [(LazyPattern, &str); 3] = [
    (LazyPattern::new(r"\.unwrap_or_default\(\)"), ".unwrap()"),
    (
        LazyPattern::new(r"\.unwrap_or\(&?(?<value>(?:[^()]|\([^()]*\))+)\)"),
        ".unwrap()",
    ),
    (
        LazyPattern::new(r"\.map_or\((?<value>[^(),]+),((?:[^()]|\([^()]*\))+)\)"),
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
