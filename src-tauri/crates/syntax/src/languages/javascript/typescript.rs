use super::risk::{RISK_SITES, TYPED_RISK_SITES};
use super::{JAVASCRIPT, SHARED_PATTERNS};
use crate::language::{Compiled, Language};

static COMPILED: Compiled = Compiled::new();
static COMPILED_TSX: Compiled = Compiled::new();

pub(crate) const TYPESCRIPT: Language = Language {
    extensions: &["ts", "mts", "cts"],
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    patterns: &[SHARED_PATTERNS, OWN_PATTERNS],
    risk_sites: &[RISK_SITES, TYPED_RISK_SITES],
    test_files: &[
        "*.test.ts",
        "*.test.tsx",
        "*.test.mts",
        "*.test.cts",
        "*.spec.ts",
        "*.spec.tsx",
        "*.spec.mts",
        "*.spec.cts",
        "*.test-d.ts",
        "*_test.ts",
        "setupTests.ts",
        "jest.setup.ts",
        "vitest.setup.ts",
    ],
    test_files_outside_src: &["test.ts"],
    compiled: &COMPILED,
    ..JAVASCRIPT
};

pub(crate) const TSX: Language = Language {
    extensions: &["tsx"],
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    compiled: &COMPILED_TSX,
    ..TYPESCRIPT
};

const OWN_PATTERNS: &str = r#"
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @function
(public_field_definition name: (_) @name value: (_)) @constant
(abstract_class_declaration name: (_) @name) @container
(required_parameter pattern: (identifier) @binding)
(optional_parameter pattern: (identifier) @binding)
[(type_annotation) (type_arguments) (type_alias_declaration) (interface_declaration)] @ignored
(as_expression) @compound
"#;
