use crate::idioms::{Idiom, Idioms};

pub(crate) static IDIOMS: Idioms = Idioms {
    trap: "if (true) throw new AssertionError(\"darner: this line ran\");",
    falsehood: "false",
    truth: "true",
    null: "null",
    runner: Idiom::new(
        r#"(?i:junit|surefire|testng|opentest4j)|org\.gradle\.test|test-classes|"\w*Test""#,
    ),
    introspection: Idiom::new(
        r#"\bgetStackTrace\b|\bStackWalker\b|\bClass\.forName\b|\bdesiredAssertionStatus\b|\b(getProperty|getenv|getBoolean)\(\s*"[\w.]+|\b(getProperties|getenv)\("#,
    ),
    broad_handler: Idiom::new(r"\b(Exception|RuntimeException|Throwable|Error)\b"),
    untyped_handler: Idiom::none(),
    discard: Idiom::none(),
    undefined: Idiom::none(),
    missing_value: Idiom::new(r"NullPointerException|NoSuchElementException"),
    defaults: &DEFAULTS,
    equality: Idiom::new(r"^(equals|compareTo)$"),
    type_check: Idiom::new(
        r"\w+ instanceof [\w.]+\s*[;)&|]|\w+\.getClass\(\)|\w+ [!=]= (null|this)\b|this [!=]= \w+",
    ),
    uncompared: Idiom::new(r"EqualsAndHashCode(\.Exclude|\(exclude)"),
    indirect_run: Idiom::new(r"ProcessBuilder|\.exec\(|springframework|quarkus"),
    example: Idiom::none(),
    flow: FLOW,
};

static DEFAULTS: [(Idiom, &str); 3] = [
    (
        Idiom::new(
            r"\.getOrDefault\(((?:[^(),]|\([^()]*\))+),\s*(?<value>(?:[^()]|\([^()]*\))+)\)",
        ),
        ".get($1)",
    ),
    (
        Idiom::new(r"\.orElse\((?<value>(?:[^()]|\([^()]*\))+)\)"),
        ".get()",
    ),
    (
        Idiom::new(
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
