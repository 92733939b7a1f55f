use crate::idioms::{Idiom, Idioms};

pub(crate) static IDIOMS: Idioms = Idioms {
    trap: "if true { panic(\"darner: this line ran\") };",
    falsehood: "false",
    truth: "true",
    null: "nil",
    runner: Idiom::new(r#"\btesting\.\w+|"-?test\.\w*|\.test"|_test\.go"#),
    introspection: Idiom::new(
        r#"\bos\.(Args|Executable)\b|\bruntime\.(Callers?|Stack)\b|\bdebug\.Stack\b|\bflag\.Lookup\b|\b(Getenv|LookupEnv|Environ)\((\s*"\w+)?"#,
    ),
    broad_handler: Idiom::none(),
    untyped_handler: Idiom::new(r"err != nil\s*$"),
    discard: Idiom::new(r"\brecover\(\)|\b_ = err\b"),
    undefined: Idiom::none(),
    missing_value: Idiom::new(r"nil pointer dereference|is nil, not"),
    defaults: &[],
    equality: Idiom::new(r"^Equals?$"),
    type_check: Idiom::new(r"\w+ [!=]= nil\b|_, \w+ := \w+\.\([^)]*\)"),
    uncompared: Idiom::none(),
    indirect_run: Idiom::new(r"os/exec"),
    example: Idiom::new(r"(?m)// Output:.*(\n\s*//.*)*"),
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
