use crate::masking::{LazyPattern, MaskingPatterns};

pub(crate) static MASKING: MaskingPatterns = MaskingPatterns {
    trap: "raise BaseException('darner: this line ran');",
    loop_guard: None,
    falsehood: "False",
    truth: "True",
    null: "None",
    runner: LazyPattern::new(
        r"\bPYTEST_\w+|\b_?pytest\b|\bpy\.test\b|\bunittest\b|\bdoctest\b|\bTestCase\b|\bconftest\b|\bTOX_\w+",
    ),
    introspection: LazyPattern::new(
        r#"\bsys\.(argv|modules|_getframe|gettrace|flags)\b|\binspect\.(stack|currentframe)|\b(extract|format)_stack\b|\b__main__\b|\b(environ(\.get)?|getenv)\s*[(\[]\s*["']\w+|["']\w+["']\s+(not\s+)?in\s+(os\.)?environ|\b(environb?|getenv)\b"#,
    ),
    broad_handler: LazyPattern::new(r"^except\s*:|\b(Base)?Exception\b"),
    untyped_handler: LazyPattern::none(),
    discard: LazyPattern::new(
        r#"\bsuppress\([^)]*\b(Base)?Exception\b|\b(simplefilter|filterwarnings)\(\s*(action\s*=\s*)?["']ignore|catch_warnings\([^)]*["']ignore|\blogging\.disable\("#,
    ),
    undefined: LazyPattern::new(r"^(NameError|UnboundLocalError)\b"),
    missing_value: LazyPattern::new(r"NoneType|\bKeyError\b"),
    defaults: &DEFAULTS,
    equality: LazyPattern::new(r"^__(eq|ne)__$"),
    type_check: LazyPattern::new(
        r"\b(isinstance|type)\([^()]*(\([^()]*\))?\)|\w+\.__class__|\w+ is (not )?(None|self)|self is (not )?\w+",
    ),
    uncompared: LazyPattern::new(r"\bcompare\s*=\s*False|\b__eq__\s*=\s*lambda|\bmock\.ANY\b"),
    indirect_run: LazyPattern::new(r"subprocess|os\.system|importlib|runpy|\bdjango\b"),
    example: LazyPattern::new(r#"(?ms)^[ \t]*>>>.*?("""|'''|\n[ \t]*\r?\n|\z)"#),
    flow: FLOW,
};

static DEFAULTS: [(LazyPattern, &str); 3] = [
    (
        LazyPattern::new(
            r"\.get\(((?:[^(),]|\([^()]*\))+)(?:,\s*(?<value>(?:[^()]|\([^()]*\))+))?\)",
        ),
        "[$1]",
    ),
    (
        LazyPattern::new(
            r"\bgetattr\(((?:[^(),]|\([^()]*\))+,[^(),]+),\s*(?<value>(?:[^()]|\([^()]*\))+)\)",
        ),
        "getattr($1)",
    ),
    (
        LazyPattern::new(
            r#"\s+or\s+(?<value>[\d.]+|"[^"]*"|'[^']*'|\[\]|\{\}|\(\)|[A-Z_]\w*(?:\([^()]*\))?)"#,
        ),
        "",
    ),
];

const FLOW: &str = r#"
(block) @block @items
(return_statement (_)? @value) @return
[(break_statement) (continue_statement)] @jump
(raise_statement) @throw
(except_clause (block) @body) @catch
(if_statement condition: (_) @value consequence: (_) @body) @branch
(elif_clause condition: (_) @value consequence: (_) @body) @branch
(dictionary (pair key: (_) @label)) @object
(block (case_clause (case_pattern) @label)) @object
(parameters [
  (identifier) @parameter
  (typed_parameter (identifier) @parameter)
  (default_parameter name: (_) @parameter)
  (typed_default_parameter name: (_) @parameter)
])
(assignment left: (_) @name right: (_) @value) @assignment
(class_definition name: (_) @name) @record
(class_definition body: (block (expression_statement (assignment left: (identifier) @field type: (_)))))
(assignment left: (attribute object: (_) @_self attribute: (_) @field) (#eq? @_self "self"))
[(comment) (expression_statement . (string) .)] @remark
"#;
