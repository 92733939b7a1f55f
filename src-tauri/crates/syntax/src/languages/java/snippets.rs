use crate::snippets::Effect::{Case, Other, Rounding, Sign, Space, Type};
use crate::snippets::{Snippets, Switch};

pub(crate) static SNIPPETS: Snippets = Snippets {
    branch: "if («condition») {\n\t«body»\n}",
    end: ";",
    nothing: "",
    absences: &[
        ("«x» == null", "«x» != null"),
        ("«x».isEmpty()", "!«x».isEmpty()"),
        ("«x» == 0", "«x» != 0"),
    ],
    beyond: ("«i» >= «x».length", "«i» < «x».length"),
    is_instance: None,
    neutral: &["null", "false", "true", "0", "\"\""],
    wrappers: &[
        ("«x».toLowerCase()", Case, 1.0),
        ("«x».trim()", Space, 1.0),
        ("Math.abs(«x»)", Sign, 0.8),
        ("-«x»", Sign, 0.4),
        ("Math.max(«x», 0)", Sign, 0.5),
        ("Math.round(«x»)", Rounding, 0.5),
        ("(double) «x»", Rounding, 0.8),
        ("(long) «x»", Type, 0.5),
        ("new ArrayList<>(«x»)", Other, 0.4),
    ],
    copies: &[
        "«x» = new java.util.ArrayList<>(«x»);",
        "«x» = «x».clone();",
    ],
    named_argument: None,
    openers: &[(
        &[
            "FileReader",
            "FileWriter",
            "FileInputStream",
            "FileOutputStream",
            "BufferedReader",
            "BufferedWriter",
            "PrintWriter",
            "newBufferedReader",
            "newBufferedWriter",
            "newInputStream",
            "newOutputStream",
        ],
        "try («declaration») {\n\t«rest»\n}",
    )],
    imports: &[
        (
            &[
                "List",
                "ArrayList",
                "Map",
                "HashMap",
                "Set",
                "HashSet",
                "Optional",
                "Objects",
                "Arrays",
                "Collections",
            ],
            "import java.util.«name»;",
        ),
        (
            &["File", "IOException", "InputStream", "Reader", "Writer"],
            "import java.io.«name»;",
        ),
    ],
    switch: Some(Switch {
        // One JVM can run many candidates, and it cannot change its own variables.
        opening: "if (\"«number»\".equals(java.lang.System.getProperty(\"«variable»\", java.lang.System.getenv(\"«variable»\")))) ",
        preamble: "",
        helper: None,
        runs_in_the_build: &["javax.annotation.processing"],
        obstacles: &["super(", "this("],
    }),
};
