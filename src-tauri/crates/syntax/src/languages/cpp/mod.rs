//! C and C++. They are one family, since each calls the other and both read `.h` files.

mod macros;
mod masking;
mod patterns;
mod risk;
mod snippets;
#[cfg(test)]
mod tests;

use super::common::{C_LIKE, STEPS, UNIVERSAL};
use crate::language::{Compiled, Confusion, Language};

static COMPILED_C: Compiled = Compiled::new();
static COMPILED_CPP: Compiled = Compiled::new();

pub(super) const C: Language = Language {
    family: "c",
    comment: "//",
    quotes: "\"",
    not: "!",
    connectives: &["&&", "||"],
    slice_separator: None,
    exception_list: None,
    constructors: &[],
    describers: &[],
    formatters: &[],
    receivers: &[],
    sizes: &["strlen", "size", "length", "len", "count"],
    out_of_range: &["out_of_range", "_M_range_check", "buffer-overflow"],
    unknown_name: &[
        "undeclared",
        "not declared",
        "not been declared",
        "implicit declaration",
        "is not a member of",
        "no member named",
        "does not name a",
        "unknown type name",
    ],
    errors_in_code: &[],
    suppressions: r"\bNOLINT\w*|cppcheck-suppress|(#\s*pragma\s+|_Pragma\(.)(GCC|clang)\s+(diagnostic\s+(ignored|warning)|system_header)|#\s*pragma\s+warning\s*\(\s*(disable|suppress)",
    extensions: &["c"],
    grammar: || tree_sitter_c::LANGUAGE.into(),
    for_the_grammar: Some(macros::for_the_grammar),
    patterns: &[patterns::SHARED, patterns::C],
    risk_sites: &[risk::SHARED],
    needs_no_import: true,
    folder_is_module: false,
    indentation_has_meaning: false,
    build_files: "CMakePresets.json CMakeUserPresets.json *.cmake.in conanfile.* vcpkg.json configure.ac Makefile.am",
    export_files: &[],
    declaration: r"\b(class|struct|union|enum|using|define)[ \t]+NAME|[\w>)][ \t*&]+NAME *[(=\[]|::~?NAME *\(|^NAME *\(|^\} *NAME;",
    confusions: &[UNIVERSAL, C_LIKE, STEPS, CONFUSIONS],
    test_files: &["test_*.c", "*_test.c", "*_tests.c", "*_unittest.c"],
    test_files_outside_src: &["test.c", "tests.c"],
    masking: &masking::C,
    snippets: &snippets::C,
    calls: None,
    compiled: &COMPILED_C,
};

pub(super) const CPP: Language = Language {
    describers: &["PrintTo", "operator<<"],
    formatters: &[],
    receivers: &["this"],
    extensions: &["cpp", "cc", "cxx", "hpp", "hh", "hxx", "ipp", "tpp", "inl"],
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    patterns: &[patterns::SHARED, patterns::CPP],
    risk_sites: &[risk::SHARED, risk::CPP],
    test_files: &[
        "test_*.cpp",
        "test_*.cc",
        "*_test.cpp",
        "*_test.cc",
        "*_test.cxx",
        "*-test.cpp",
        "*-test.cc",
        "*_tests.cpp",
        "*_tests.cc",
        "*_unittest.cpp",
        "*_unittest.cc",
        "*.test.cpp",
        "*.tests.cpp",
    ],
    test_files_outside_src: &["test.cpp", "tests.cpp", "*Test.cpp", "*Tests.cpp"],
    masking: &masking::CPP,
    snippets: &snippets::CPP,
    compiled: &COMPILED_CPP,
    ..C
};

/// It may be in either language, so it is read as C++, and what is added to it is valid in both.
pub(super) const HEADER: Language = Language {
    extensions: &["h"],
    test_files: &["*_test.h", "*-test.h"],
    test_files_outside_src: &[],
    masking: &masking::HEADER,
    snippets: &snippets::C,
    ..CPP
};

impl Language {
    /// Whether it is C or C++. A linker can join such code to a program in any language, so names
    /// do not show which tests run it.
    pub fn is_native(&self) -> bool {
        self.family == C.family
    }
}

const CONFUSIONS: &[Confusion] = &[
    ("front", "back", 0.5),
    ("begin", "end", 0.2),
    ("first", "second", 0.4),
    ("size", "capacity", 0.1),
    ("push_back", "push_front", 0.3),
    ("pop_back", "pop_front", 0.3),
    ("find", "rfind", 0.5),
    ("find_first_of", "find_last_of", 0.5),
    ("find_first_not_of", "find_last_not_of", 0.5),
    ("lower_bound", "upper_bound", 0.7),
    ("min_element", "max_element", 0.8),
    ("any_of", "all_of", 0.8),
    ("starts_with", "ends_with", 0.5),
    ("strchr", "strrchr", 0.5),
    ("strcmp", "strcasecmp", 0.3),
    ("memcpy", "memmove", 0.4),
    ("tolower", "toupper", 0.4),
    ("isalpha", "isalnum", 0.4),
    ("abs", "fabs", 0.4),
    ("fmin", "fmax", 0.8),
];
