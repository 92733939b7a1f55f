use crate::masking::{LazyPattern, MaskingPatterns};

pub(crate) static MASKING: MaskingPatterns = MaskingPatterns {
    trap: "if (true) throw new AssertionError(\"darner: this line ran\");",
    loop_guard: Some([
        "long «end» = java.lang.System.nanoTime() + «ms»L * 1000000;",
        "if (java.lang.System.nanoTime() > «end») throw new java.lang.Error(\"«message»\");",
    ]),
    falsehood: "false",
    truth: "true",
    null: "null",
    runner: LazyPattern::new(
        r#"(?i:junit|surefire|testng|opentest4j)|org\.gradle\.test|test-classes|"\w*Test""#,
    ),
    introspection: LazyPattern::new(
        r#"\bgetStackTrace\b|\bStackWalker\b|\bClass\.forName\b|\bdesiredAssertionStatus\b|\b(getProperty|getenv|getBoolean)\(\s*"[\w.]+|\b(getProperties|getenv)\("#,
    ),
    broad_handler: LazyPattern::new(r"\b(Exception|RuntimeException|Throwable|Error)\b"),
    untyped_handler: LazyPattern::none(),
    discard: LazyPattern::none(),
    undefined: LazyPattern::none(),
    missing_value: LazyPattern::new(r"NullPointerException|NoSuchElementException"),
    defaults: &DEFAULTS,
    equality: LazyPattern::new(r"^(equals|compareTo)$"),
    type_check: LazyPattern::new(
        r"\w+ instanceof [\w.]+\s*[;)&|]|\w+\.getClass\(\)|\w+ [!=]= (null|this)\b|this [!=]= \w+",
    ),
    uncompared: LazyPattern::new(r"EqualsAndHashCode(\.Exclude|\(exclude)"),
    indirect_run: LazyPattern::new(r"ProcessBuilder|\.exec\(|springframework|quarkus"),
    example: LazyPattern::none(),
    flow: FLOW,
};

static DEFAULTS: [(LazyPattern, &str); 3] = [
    (
        LazyPattern::new(
            r"\.getOrDefault\(((?:[^(),]|\([^()]*\))+),\s*(?<value>(?:[^()]|\([^()]*\))+)\)",
        ),
        ".get($1)",
    ),
    (
        LazyPattern::new(r"\.orElse\((?<value>(?:[^()]|\([^()]*\))+)\)"),
        ".get()",
    ),
    (
        LazyPattern::new(
            r"requireNonNullElse\(((?:[^(),]|\([^()]*\))+),\s*(?<value>(?:[^()]|\([^()]*\))+)\)",
        ),
        "requireNonNull($1)",
    ),
];

const FLOW: &str = r#"
[(block) (constructor_body)] @block @items
(return_statement (_)? @value) @return
[(break_statement) (continue_statement)] @jump
(throw_statement) @throw
(catch_clause body: (_) @body) @catch
(if_statement condition: (parenthesized_expression (_) @value) consequence: (_) @body) @branch
(switch_block (_ (switch_label (_) @label))) @object
(formal_parameter name: (_) @parameter)
(assignment_expression left: (_) @name right: (_) @value) @assignment
(variable_declarator name: (_) @name value: (_) @value) @assignment
[(class_declaration name: (_) @name) (record_declaration name: (_) @name)] @record
((field_declaration declarator: (variable_declarator name: (_) @field)) @_whole (#not-match? @_whole "\\bstatic\\b"))
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @field)))
[(line_comment) (block_comment)] @remark
"#;
