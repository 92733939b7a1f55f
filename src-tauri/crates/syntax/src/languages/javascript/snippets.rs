use crate::snippets::Effect::{Case, Order, Other, Rounding, Sign, Space, Type};
use crate::snippets::Snippets;

pub(crate) static SNIPPETS: Snippets = Snippets {
    branch: "if («condition») {\n\t«body»\n}",
    end: ";",
    nothing: "",
    absences: &[
        ("«x» == null", "«x» != null"),
        ("«x».length === 0", "«x».length > 0"),
        ("!«x»", "«x»"),
    ],
    beyond: ("«i» >= «x».length", "«i» < «x».length"),
    is_instance: None,
    neutral: &["null", "false", "true", "0", "''", "[]", "undefined"],
    wrappers: &[
        ("«x».toLowerCase()", Case, 1.0),
        ("«x».toUpperCase()", Case, 0.4),
        ("«x».trim()", Space, 1.0),
        ("Math.abs(«x»)", Sign, 0.8),
        ("-«x»", Sign, 0.4),
        ("Math.max(«x», 0)", Sign, 0.6),
        ("«x».sort()", Order, 0.5),
        ("«x».reverse()", Order, 0.3),
        ("Math.round(«x»)", Rounding, 0.6),
        ("Math.floor(«x»)", Rounding, 0.8),
        ("Number(«x»)", Type, 1.0),
        ("String(«x»)", Type, 0.8),
        ("await «x»", Type, 1.0),
        ("«x»()", Type, 0.4),
        ("[...«x»]", Other, 0.6),
        ("«x».length", Other, 0.5),
    ],
    copies: &["«x» = { ...«x» };", "«x» = [...«x»];"],
    named_argument: None,
    openers: &[
        (
            &["openSync"],
            "«statement»\ntry {\n\t«rest»\n} finally {\n\tfs.closeSync(«name»);\n}",
        ),
        (
            &["open", "opendir"],
            "«statement»\ntry {\n\t«rest»\n} finally {\n\tawait «name».close();\n}",
        ),
    ],
    imports: &[
        (
            &["fs", "path", "os", "util", "assert", "crypto"],
            "import «name» from 'node:«name»';",
        ),
        (
            &["fs", "path", "os", "util", "assert", "crypto"],
            "const «name» = require('node:«name»');",
        ),
    ],
    switch: None,
};
