use crate::snippets::Effect::{Case, Other, Rounding, Sign, Space, Type};
use crate::snippets::{Snippets, Switch};

pub(crate) static SNIPPETS: Snippets = Snippets {
    branch: "if «condition» {\n\t«body»\n}",
    end: "",
    nothing: "",
    absences: &[
        ("«x» == nil", "«x» != nil"),
        ("len(«x») == 0", "len(«x») > 0"),
        ("«x» == 0", "«x» != 0"),
    ],
    beyond: ("«i» >= len(«x»)", "«i» < len(«x»)"),
    is_instance: None,
    neutral: &["nil", "false", "true", "0", "\"\""],
    wrappers: &[
        ("strings.ToLower(«x»)", Case, 1.0),
        ("strings.TrimSpace(«x»)", Space, 1.0),
        ("math.Abs(«x»)", Sign, 0.6),
        ("-«x»", Sign, 0.4),
        ("max(«x», 0)", Sign, 0.5),
        ("math.Round(«x»)", Rounding, 0.6),
        ("float64(«x»)", Type, 0.5),
        ("int(«x»)", Type, 0.4),
        ("len(«x»)", Other, 0.2),
    ],
    copies: &["«x» = append(«x»[:0:0], «x»...)"],
    named_argument: None,
    openers: &[(
        &["Open", "Create", "OpenFile", "Dial", "Listen", "Query"],
        "«statement»\ndefer «name».Close()\n«rest»",
    )],
    imports: &[(
        &[
            "fmt", "strings", "strconv", "errors", "math", "os", "io", "sort", "time", "bytes",
            "slices", "regexp", "sync",
        ],
        "import \"«name»\"",
    )],
    switch: Some(Switch {
        opening: "if darnerCandidate == \"«number»\" ",
        preamble: "",
        helper: Some((
            "darner_candidate.go",
            "«package»\n\nimport \"os\"\n\nvar darnerCandidate = os.Getenv(\"«variable»\")\n",
        )),
        obstacles: &["goto ", "continue ", "break "],
        runs_in_the_build: &[],
    }),
};
