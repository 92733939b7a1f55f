//! The templates that add or remove code, in each language.

use darner_domain::TypedFunction;

use super::*;

/// Some proposal of `template` turns `code` into `code` with `old` replaced by `new`.
#[track_caller]
fn offers(template: &str, (path, code): (&str, &str), failure: Failure, old: &str, new: &str) {
    let wanted = code.replacen(old, new, 1);
    assert_ne!(wanted, code);
    let all = proposals(path, code, failure);
    let own: Vec<_> = all
        .iter()
        .filter(|it| it.origin == template)
        .map(|it| String::from_utf8_lossy(&patched(it).bytes))
        .collect();
    assert!(
        own.iter().any(|it| *it == wanted),
        "{template} does not give\n{wanted}\nbut {:#?}",
        &own[..own.len().min(12)]
    );
}

fn none() -> Failure {
    Failure::default()
}

const PROGRAMS: [(&str, &str); 5] = [
    (
        "a.py",
        "def f(xs, n):\n    log(n)\n    tick()\n    if n > 1:\n        use(xs[n])\n    return n\n",
    ),
    (
        "a.js",
        "function f(xs, n) {\n  log(n);\n  tick();\n  if (n > 1) {\n    use(xs[n]);\n  }\n  return n;\n}\n",
    ),
    (
        "a.rs",
        "fn f(xs: T, n: T) -> T {\n    log(n);\n    tick();\n    if n > 1 {\n        take(xs[n]);\n    }\n    return n;\n}\n",
    ),
    (
        "a.go",
        "func f(xs T, n T) T {\n\tlog(n)\n\ttick()\n\tif n > 1 {\n\t\tuse(xs[n])\n\t}\n\treturn n\n}\n",
    ),
    (
        "A.java",
        "class A { int f(T[] xs, int n) {\n  log(n);\n  tick();\n  if (n > 1) {\n    use(xs[n]);\n  }\n  return n;\n} }\n",
    ),
];

#[test]
fn statements_and_expressions_change_in_every_language() {
    for program @ (path, code) in PROGRAMS {
        let line = |number: usize| code.split_inclusive('\n').nth(number - 1).unwrap();
        offers("deletion", program, none(), line(3), "");
        offers(
            "moved-statement",
            program,
            none(),
            &format!("{}{}", line(2), line(3)),
            &format!("{}{}", line(3), line(2)),
        );
        let indent = &line(5)[..line(5).len() - line(5).trim_start().len()];
        offers(
            "missing-statement",
            program,
            none(),
            line(5),
            &format!("{}{indent}{}", line(5), line(3).trim_start()),
        );
        offers("missing-argument", program, none(), "log(n)", "log(n, xs)");
        offers("missing-operand", program, none(), "log(n)", "log(n - xs)");
        offers("missing-call", program, none(), "log(n)", "log(-n)");
        offers("operand", program, none(), "n > 1", "n > xs");
        offers("return-value", program, none(), "return n", "return 0");

        let guards = proposals(path, code, raised("IndexError", "", path, 5));
        let guarded = guards
            .iter()
            .filter(|it| it.origin == "guard")
            .map(|it| String::from_utf8_lossy(&patched(it).bytes));
        assert!(
            guarded
                .filter(|it| it.contains("n >= ") && it.contains("return 0") && !it.contains("0.0"))
                .count()
                == 1,
            "{path}"
        );
    }
}

#[test]
fn new_lines_follow_the_file_s_indent_and_line_ends() {
    let code = ("a.py", "def f(a):\r\n\tif a:\r\n\t\treturn a.b\r\n");
    let failure = raised("AttributeError", "", "a.py", 3);
    offers(
        "guard",
        code,
        failure,
        "return a.b",
        "if a is None:\r\n\t\t\treturn None\r\n\t\treturn a.b",
    );
}

#[test]
fn clauses_come_from_the_file_and_from_the_types_that_a_run_showed() {
    let code = "def f(a, b):\n    if a.ready or b:\n        go()\ndef g(a):\n    if a.size < 9:\n        go()\n";
    offers(
        "missing-clause",
        ("a.py", code),
        none(),
        "a.ready or b",
        "(a.ready or b) and a.size >= 9",
    );

    let pairs = |pairs: &[(&str, &str)]| {
        pairs
            .iter()
            .map(|(one, other)| ((*one).to_owned(), (*other).to_owned()))
            .collect()
    };
    let typing = Typing {
        functions: vec![TypedFunction {
            file: "a.py".into(),
            line: 1,
            variables: pairs(&[("a", "Job")]),
        }],
        members: [(
            "Job".to_owned(),
            pairs(&[("ready", "bool"), ("paused", "bool"), ("size", "int")]),
        )]
        .into(),
    };
    let (tree, suspects) = (
        &MemoryTree::of(&[("a.py", code)]),
        &[whole_file("a.py", code.as_bytes())],
    );
    let test_files = &Default::default();
    let all = template_proposals(TemplateClues {
        tree,
        test_files,
        failures: &[],
        other_failures: &[],
        suspects,
        typing: &typing,
    });
    let summaries: Vec<_> = all.map(|it| it.summary).collect();
    for summary in [
        "Add the clause `and not a.paused` in f",
        "Replace `ready` with `paused` in f",
    ] {
        assert!(summaries.iter().any(|it| it == summary), "{summary}");
    }
}

#[test]
fn what_was_left_undone_is_done() {
    let python = |code| ("a.py", code);
    offers(
        "unused-result",
        python("def f(a):\n    a.strip()\n    go(a)\n"),
        none(),
        "a.strip",
        "a = a.strip",
    );
    offers(
        "unused-result",
        python("def f(a, b):\n    a == b\n    go(a)\n"),
        none(),
        "a == b",
        "if a != b:\n        return False",
    );
    offers(
        "missing-copy",
        python("def f(a):\n    if a:\n        a[1] = 2\n"),
        none(),
        "if a:",
        "a = dict(a)\n    if a:",
    );
    offers(
        "unclosed-resource",
        python("def f(p):\n    h = open(p)\n    go(h)\n\n    end(h)\n"),
        none(),
        "h = open(p)\n    go(h)\n\n    end",
        "with open(p) as h:\n        go(h)\n\n        end",
    );
    let go =
        "func f(p T) {\n\th, err := os.Open(p)\n\tif err != nil {\n\t\treturn\n\t}\n\tuse(h)\n}\n";
    offers(
        "unclosed-resource",
        ("a.go", go),
        none(),
        "use(h)",
        "defer h.Close()\n\tuse(h)",
    );
    let java = "class A { void f() {\n  Reader r = new FileReader(p);\n  use(r);\n} }\n";
    offers(
        "unclosed-resource",
        ("A.java", java),
        none(),
        "Reader r = new FileReader(p);\n  use(r);",
        "try (Reader r = new FileReader(p)) {\n    use(r);\n  }",
    );
}

#[test]
fn characters_follow_the_failure_and_the_ways_of_patterns() {
    let failure = raised("AssertionError", "assert 'a;b' == 'a, b'", "a.py", 2);
    offers(
        "characters",
        ("a.py", "def f(a):\n    return ';'.join(a)\n"),
        failure,
        "';'",
        "', '",
    );
    let pattern = ("a.py", "def f(a):\n    return re.match(r'[a-z]+\\d', a)\n");
    for (old, new) in [("]+", "]*"), ("\\d", "\\w"), ("\\d", "\\d$"), ("z]", "z_]")] {
        offers("characters", pattern, none(), old, new);
    }
}

#[test]
fn a_missing_import_is_standard_or_as_another_file_has_it() {
    let unknown = |name: &str| {
        raised(
            "NameError",
            &format!("name '{name}' is not defined"),
            "a.py",
            3,
        )
    };
    offers(
        "missing-import",
        ("a.py", "'Doc.'\ndef f(a):\n    return math.floor(a)\n"),
        unknown("math"),
        "def f",
        "import math\ndef f",
    );
    offers(
        "missing-import",
        (
            "a.go",
            "package a\n\nimport (\n\t\"fmt\"\n\t\"strings\"\n)\n\nfunc f(a int) string { return strconv.Itoa(a) }\n",
        ),
        raised("", "undefined: strconv", "a.go", 8),
        "\t\"strings",
        "\t\"strconv\"\n\t\"strings",
    );
    let code = "import os\ndef f(a):\n    return fee(a)\n";
    let tree = MemoryTree::of(&[
        ("a.py", code),
        ("b.py", "from shop.fees import (rate,\n  fee)\n"),
    ]);
    let best = &proposals_for(
        &tree,
        &[unknown("fee")],
        &[whole_file("a.py", code.as_bytes())],
    )[0];
    assert_eq!(
        patched(best).bytes,
        code.replace("os\n", "os\nfrom shop.fees import fee\n")
            .as_bytes()
    );
}

#[test]
fn a_copied_mistake_is_mended_everywhere_at_once() {
    let code = "def f(a):\n    go(a < LIMIT)\n    stop()\n    go(a < LIMIT)\n";
    offers(
        "operator",
        ("a.py", code),
        none(),
        code,
        &code.replace('<', "<="),
    );
}

#[test]
fn a_missing_operand_is_not_one_that_is_there_already() {
    let code = "def is_senior(age, bonus):\n    return age > 65\n";
    offers(
        "missing-operand",
        ("a.py", code),
        none(),
        "age > 65",
        "age + bonus > 65",
    );
    for proposal in proposals("a.py", code, none()) {
        let new = String::from_utf8(patched(&proposal).bytes.clone()).unwrap();
        assert!(
            !new.contains("age + age") && !new.contains("65 - age"),
            "{new}"
        );
    }
}
