//! For TypeScript too.

use crate::masking::{LazyPattern, MaskingPatterns};

pub(crate) static MASKING: MaskingPatterns = MaskingPatterns {
    trap: "if (Date.now()) throw new Error('darner: this line ran');",
    // Tests replace `Date`, and TypeScript may not know `process`.
    loop_guard: Some([
        "const «end» = Object(globalThis).process.uptime() + «ms» / 1000;",
        "if (Object(globalThis).process.uptime() > «end») throw new Error('«message»');",
    ]),
    falsehood: "false",
    truth: "true",
    null: "null",
    runner: LazyPattern::new(
        r#"\bNODE_TEST_\w+|\bJEST_\w+|\bVITEST\w*|\bMOCHA_\w+|\b(jest|mocha|vitest)\b|__vitest\w*|node:test|["']--test|\bnpm_lifecycle_\w+|(NODE_ENV|MODE)\s*[!=]==?\s*["']test|(typeof\s+|global(This)?\.)(it|test|describe|expect)\b|\bassert\.\w+\s*=[^=]|\.(test|spec)\.[cm]?[jt]s"#,
    ),
    introspection: LazyPattern::new(
        r#"\.stack\b|\bprocess\.(argv|execArgv|mainModule)\b|\brequire\.(main|cache)\b|\bmodule\.parent\b|\bprocess\.env((\.|\[["'])\w+)?"#,
    ),
    broad_handler: LazyPattern::none(),
    untyped_handler: LazyPattern::new("^catch"),
    discard: LazyPattern::new(
        r#"\.catch\(\s*(\(\s*_?\s*\)|_)\s*=>|["'](uncaughtException|unhandledRejection)["']"#,
    ),
    undefined: LazyPattern::new(r"^ReferenceError\b"),
    missing_value: LazyPattern::new(
        r"propert(y|ies) .*of (undefined|null)|(undefined|null) is not|Cannot destructure|Cannot convert undefined or null",
    ),
    defaults: &DEFAULTS,
    equality: LazyPattern::new(r"^(equals?|isEqual|asymmetricMatch)$"),
    type_check: LazyPattern::new(
        r"\w+ instanceof [\w.]+|typeof \w+|\w+ [!=]==? (null|undefined|this)\b",
    ),
    uncompared: LazyPattern::new(r"\benumerable:\s*false|\basymmetricMatch\b"),
    indirect_run: LazyPattern::new(
        r"subprocess|child_process|\bexeca\b|(require|import)\([^'\x22]|\.vue\b|\.svelte\b",
    ),
    example: LazyPattern::none(),
    flow: FLOW,
};

static DEFAULTS: [(LazyPattern, &str); 3] = [
    (LazyPattern::new(r"\?\.([(\[])"), "$1"),
    (LazyPattern::new(r"\?\.([\w$])"), ".$1"),
    (
        LazyPattern::new(
            r#"\s*(?:\?\?|\|\|)\s*(?<value>[\d.]+|"[^"]*"|'[^']*'|\[\]|\{[^{}]*\}|[A-Z_]\w*)"#,
        ),
        "",
    ),
];

const FLOW: &str = r#"
(statement_block) @block @items
(return_statement (_)? @value) @return
[(break_statement) (continue_statement)] @jump
(throw_statement) @throw
(catch_clause body: (_) @body) @catch
(if_statement condition: (parenthesized_expression (_) @value) consequence: (_) @body) @branch
(object (pair key: (_) @label)) @object
(switch_body (switch_case value: (_) @label)) @object
((formal_parameters (_) @parameter) (#match? @parameter "^[\\w$]+$"))
(formal_parameters (_ . (identifier) @parameter))
(assignment_expression left: (_) @name right: (_) @value) @assignment
(variable_declarator name: (_) @name value: (_) @value) @assignment
(class_declaration name: (_) @name) @record
(assignment_expression left: (member_expression object: (this) property: (_) @field))
(comment) @remark
"#;
