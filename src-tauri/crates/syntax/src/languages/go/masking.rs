use crate::masking::{LazyPattern, MaskingPatterns};

pub(crate) static MASKING: MaskingPatterns = MaskingPatterns {
    trap: "if true { panic(\"darner: this line ran\") };",
    loop_guard: None,
    falsehood: "false",
    truth: "true",
    null: "nil",
    runner: LazyPattern::new(r#"\btesting\.\w+|"-?test\.\w*|\.test"|_test\.go"#),
    introspection: LazyPattern::new(
        r#"\bos\.(Args|Executable)\b|\bruntime\.(Callers?|Stack)\b|\bdebug\.Stack\b|\bflag\.Lookup\b|\b(Getenv|LookupEnv|Environ)\((\s*"\w+)?"#,
    ),
    broad_handler: LazyPattern::none(),
    untyped_handler: LazyPattern::new(r"err != nil\s*$"),
    discard: LazyPattern::new(r"\brecover\(\)|\b_ = err\b"),
    undefined: LazyPattern::none(),
    missing_value: LazyPattern::new(r"nil pointer dereference|is nil, not"),
    defaults: &[],
    equality: LazyPattern::new(r"^Equals?$"),
    type_check: LazyPattern::new(r"\w+ [!=]= nil\b|_, \w+ := \w+\.\([^)]*\)"),
    uncompared: LazyPattern::none(),
    indirect_run: LazyPattern::new(r"os/exec"),
    example: LazyPattern::new(r"(?m)// Output:.*(\n\s*//.*)*"),
    flow: FLOW,
};

/// An error is a value here, so a branch on one is the handler, and handing it on is the throw.
const FLOW: &str = r#"
(block) @block
(statement_list) @block @items
(return_statement (expression_list . (_) @value)?) @return
[(break_statement) (continue_statement)] @jump
((return_statement (expression_list (_) @_last .)) @throw (#match? @_last "(?i)err"))
((call_expression function: (_) @_callee) @throw (#match? @_callee "^panic$|Fatal"))
((if_statement condition: (_) @_test consequence: (_) @body) @catch (#match? @_test "err != nil"))
(if_statement condition: (_) @value consequence: (_) @body) @branch
(literal_value (keyed_element key: (_) @label)) @object
(expression_switch_statement (expression_case value: (_) @label)) @object
(parameter_declaration name: (_) @parameter)
(assignment_statement left: (_) @name right: (_) @value) @assignment
(short_var_declaration left: (_) @name right: (_) @value) @assignment
[(var_spec name: (_) @name) (const_spec name: (_) @name)] @assignment
(type_spec name: (_) @name) @record
(field_declaration name: (_) @field)
(comment) @remark
"#;
