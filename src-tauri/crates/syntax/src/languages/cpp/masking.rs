use crate::masking::{LazyPattern, MaskingPatterns};

/// With no `true` or `false`, which C before C23 has only from a header.
pub(crate) static C: MaskingPatterns = table(["1", "0", "NULL"], C_FLOW);
pub(crate) static CPP: MaskingPatterns = table(["true", "false", "nullptr"], CPP_FLOW);
pub(crate) static HEADER: MaskingPatterns = table(["1", "0", "NULL"], CPP_FLOW);

const fn table([truth, falsehood, null]: [&'static str; 3], flow: &'static str) -> MaskingPatterns {
    MaskingPatterns {
        // It needs no header. The second pair of brackets keeps Clang from warning of dead code.
        trap: "if ((1)) { __builtin_abort(); }",
        loop_guard: None,
        falsehood,
        truth,
        null,
        runner: LazyPattern::new(
            r#"\b(GTEST|CATCH|CTEST|DOCTEST)_\w+|\btesting::\w+|\bCatch::\w+|\b(UNIT_?TEST\w*|(BUILD_)?TESTING)\b|gtest|catch2|"\w*_tests?""#,
        ),
        introspection: LazyPattern::new(
            r#"\b(secure_)?getenv\((\s*"\w+)?|\benviron\b|\bprogram_invocation_\w+|\b__progname\b|/proc/self\b|\bbacktrace\(|\b__builtin_return_address\b|\bdlsym\(|\bgetppid\("#,
        ),
        broad_handler: LazyPattern::new(r"\.\.\.|\bexception\b"),
        untyped_handler: LazyPattern::none(),
        discard: LazyPattern::new(DISCARD),
        undefined: LazyPattern::none(),
        missing_value: LazyPattern::new(r"SIGSEGV|bad_optional_access|map::at"),
        defaults: &DEFAULTS,
        equality: LazyPattern::new(r"^(operator\s*(==|<=>)|[eE]quals)$"),
        type_check: LazyPattern::new(r"typeid\(\w+\)|this [!=]= &\w+|&\w+ [!=]= this\b"),
        uncompared: LazyPattern::none(),
        indirect_run: LazyPattern::new(r"\b(system|popen|exec[lv]p?e?|posix_spawnp?|dlopen)\("),
        example: LazyPattern::none(),
        flow,
    }
}

/// Turns checks off, catches a crash, or ends the program with what may be a status of success.
const DISCARD: &str = concat!(
    r"#\s*(define\s+NDEBUG\b|(define|undef)\s+(assert|abort|main|(EXPECT|ASSERT|TEST_ASSERT|REQUIRE|CHECK)\w*)\b)",
    r"|\b__assert_fail\b|\bset_terminate\s*\(|\b(signal|sigaction)\s*\(\s*SIG(SEGV|ABRT|FPE|BUS|ILL)\b",
    r"|\bSYS_exit\w*|\b(__builtin_|quick_|pthread_|thrd_)?(_?exit|_Exit)\s*\(\s*(EXIT_SUCCESS|[^1-9E\s)-][^)]*)\s*\)",
    r"|\bno_sanitize\w*|\b__[almt]san_(default_\w+|disable|ignore_object)\b",
);

static DEFAULTS: [(LazyPattern, &str); 1] = [(
    LazyPattern::new(r"\.value_or\((?<value>(?:[^()]|\([^()]*\))+)\)"),
    ".value()",
)];

macro_rules! shared_flow {
    () => {
        r#"
(compound_statement) @block @items
(return_statement (_)? @value) @return
[(break_statement) (continue_statement)] @jump
((call_expression function: (_) @_callee) @throw (#match? @_callee "^(std::)?(abort|terminate|rethrow_exception)$"))
(switch_statement body: (compound_statement (case_statement value: (_) @label))) @object
(parameter_declaration declarator: [(identifier) @parameter (_ (identifier) @parameter)])
(assignment_expression left: (_) @name right: (_) @value) @assignment
(init_declarator declarator: [(identifier) @name (_ (identifier) @name)] value: (_) @value) @assignment
(preproc_def name: (_) @name value: (_) @value) @assignment
(struct_specifier name: (_) @name body: (_)) @record
(field_declaration declarator: [(field_identifier) @field (pointer_declarator (field_identifier) @field)])
(comment) @remark
"#
    };
}

const C_FLOW: &str = concat!(
    shared_flow!(),
    "(if_statement condition: (parenthesized_expression (_) @value) consequence: (_) @body) @branch",
);

const CPP_FLOW: &str = concat!(
    shared_flow!(),
    r#"
(if_statement condition: (condition_clause value: (_) @value) consequence: (_) @body) @branch
(throw_statement) @throw
(catch_clause body: (_) @body) @catch
(class_specifier name: (_) @name body: (_)) @record
((call_expression function: (identifier) @_callee) @return (#any-of? @_callee "GTEST_SKIP" "SKIP"))
"#
);
