use crate::snippets::Effect::{Case, Order, Other, Rounding, Sign, Space, Type};
use crate::snippets::{Snippets, Switch};

pub(crate) static SNIPPETS: Snippets = Snippets {
    branch: "if «condition» {\n\t«body»\n}",
    end: ";",
    nothing: "",
    absences: &[
        ("«x».is_empty()", "!«x».is_empty()"),
        ("«x».is_none()", "«x».is_some()"),
        ("«x» == 0", "«x» != 0"),
    ],
    beyond: ("«i» >= «x».len()", "«i» < «x».len()"),
    is_instance: None,
    neutral: &["None", "false", "true", "0", "0.0", "Default::default()"],
    wrappers: &[
        ("«x».to_lowercase()", Case, 0.8),
        ("«x».trim()", Space, 1.0),
        ("«x».abs()", Sign, 0.8),
        ("-«x»", Sign, 0.3),
        ("«x».max(0)", Sign, 0.4),
        ("«x».rev()", Order, 0.4),
        ("«x».round()", Rounding, 0.6),
        ("«x».floor()", Rounding, 0.4),
        ("Some(«x»)", Type, 0.3),
        ("«x».len()", Other, 0.2),
    ],
    copies: &[],
    named_argument: None,
    openers: &[(&["BufWriter"], "«statement»\n«rest»\n«name».flush()?;")],
    imports: &[(
        &["HashMap", "HashSet", "BTreeMap", "BTreeSet", "VecDeque"],
        "use std::collections::«name»;",
    )],
    switch: Some(Switch {
        opening: "if { extern crate std as darner_std; darner_std::env::var_os(\"«variable»\").is_some_and(|it| it == \"«number»\") } ",
        preamble: "",
        helper: None,
        obstacles: &["const fn", "-> impl"],
        runs_in_the_build: &["proc_macro", "syn::", "cargo:rerun-if"],
    }),
};
