use crate::snippets::Effect::{Case, Other, Rounding, Sign, Type};
use crate::snippets::{Snippets, Switch};

pub(crate) static C: Snippets = Snippets {
    branch: "if («condition») {\n\t«body»\n}",
    end: ";",
    nothing: "",
    absences: &[("«x» == NULL", "«x» != NULL"), ("«x» == 0", "«x» != 0")],
    beyond: (
        "«i» >= sizeof «x» / sizeof «x»[0]",
        "«i» < sizeof «x» / sizeof «x»[0]",
    ),
    is_instance: None,
    neutral: &["NULL", "0", "1", "-1"],
    wrappers: &[
        ("tolower(«x»)", Case, 0.8),
        ("abs(«x»)", Sign, 0.6),
        ("fabs(«x»)", Sign, 0.5),
        ("-«x»", Sign, 0.4),
        ("round(«x»)", Rounding, 0.5),
        ("(double) «x»", Rounding, 0.8),
        ("(long long) «x»", Type, 0.4),
        ("(unsigned char) «x»", Type, 0.3),
    ],
    copies: &[],
    named_argument: None,
    openers: &[],
    imports: &[
        (
            &["printf", "fprintf", "snprintf", "FILE", "fopen", "stderr"],
            "#include <stdio.h>",
        ),
        (
            &["malloc", "calloc", "realloc", "free", "abs", "strtol"],
            "#include <stdlib.h>",
        ),
        (
            &["strlen", "strcmp", "strncmp", "strchr", "memcpy", "memset"],
            "#include <string.h>",
        ),
        (
            &["uint8_t", "uint16_t", "uint32_t", "uint64_t", "int64_t"],
            "#include <stdint.h>",
        ),
        (&["size_t", "NULL"], "#include <stddef.h>"),
        (&["bool"], "#include <stdbool.h>"),
        (&["INT_MAX", "INT_MIN", "UINT_MAX"], "#include <limits.h>"),
        (&["isdigit", "isspace", "tolower"], "#include <ctype.h>"),
        (&["fabs", "floor", "sqrt", "pow"], "#include <math.h>"),
        (&["assert", "errno"], "#include <«name».h>"),
    ],
    switch: Some(SWITCH),
};

pub(crate) static CPP: Snippets = Snippets {
    branch: "if («condition») {\n\t«body»\n}",
    end: ";",
    nothing: "",
    absences: &[
        ("«x» == nullptr", "«x» != nullptr"),
        ("«x».empty()", "!«x».empty()"),
        ("«x» == 0", "«x» != 0"),
    ],
    beyond: ("«i» >= «x».size()", "«i» < «x».size()"),
    is_instance: None,
    neutral: &["nullptr", "0", "false", "true", "{}"],
    wrappers: &[
        ("std::tolower(«x»)", Case, 0.8),
        ("std::abs(«x»)", Sign, 0.8),
        ("-«x»", Sign, 0.4),
        ("std::max(«x», 0)", Sign, 0.5),
        ("std::round(«x»)", Rounding, 0.5),
        ("static_cast<double>(«x»)", Rounding, 0.8),
        ("static_cast<long long>(«x»)", Type, 0.4),
        ("«x».size()", Other, 0.2),
    ],
    copies: &[],
    named_argument: None,
    openers: &[],
    imports: &[
        (
            &[
                "array",
                "atomic",
                "deque",
                "list",
                "map",
                "mutex",
                "optional",
                "set",
                "string",
                "string_view",
                "thread",
                "tuple",
                "unordered_map",
                "unordered_set",
                "variant",
                "vector",
            ],
            "#include <«name»>",
        ),
        (
            &["sort", "find", "find_if", "min", "max", "clamp", "reverse"],
            "#include <algorithm>",
        ),
        (
            &["unique_ptr", "shared_ptr", "make_unique", "make_shared"],
            "#include <memory>",
        ),
        (
            &["runtime_error", "invalid_argument", "out_of_range"],
            "#include <stdexcept>",
        ),
        (
            &["uint8_t", "uint16_t", "uint32_t", "uint64_t", "int64_t"],
            "#include <cstdint>",
        ),
        (&["strlen", "strcmp", "memcpy"], "#include <cstring>"),
        (&["accumulate", "iota"], "#include <numeric>"),
        (&["numeric_limits"], "#include <limits>"),
        (&["function"], "#include <functional>"),
        (&["cout", "cerr"], "#include <iostream>"),
        (&["floor", "round", "sqrt", "pow"], "#include <cmath>"),
        (&["assert"], "#include <cassert>"),
    ],
    switch: Some(SWITCH),
};

const SWITCH: Switch = Switch {
    opening: "if (darner_is_candidate(\"«number»\")) ",
    // It includes no header, since the file may have to define macros before its first. It
    // reads its own macro, which `-Wunused-macros` would object to otherwise.
    preamble: r#"#ifndef DARNER_SWITCH
#define DARNER_SWITCH
#if defined(DARNER_SWITCH) && defined(__APPLE__)
extern char *darner_getenv(const char *) __asm__("_getenv");
#else
extern char *darner_getenv(const char *) __asm__("getenv");
#endif
static __inline__ __attribute__((unused)) int darner_is_candidate(const char *darner_number) {
    static const char *darner_chosen;
    if (!darner_chosen) { darner_chosen = darner_getenv("«variable»"); }
    return darner_chosen && __builtin_strcmp(darner_chosen, darner_number) == 0;
}
#endif
"#,
    helper: None,
    obstacles: &["constexpr", "consteval", "CONSTEXPR"],
    runs_in_the_build: &[],
};
