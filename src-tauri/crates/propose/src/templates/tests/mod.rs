mod additions;

use darner_domain::{Frame, MemoryTree, SuspectLine};

use super::*;

fn whole_file(path: &str, code: &[u8]) -> Suspect {
    let end_line = code.split(|byte| *byte == b'\n').count() as u32;
    Suspect {
        file: path.to_owned(),
        function: "f".to_owned(),
        start_line: 1,
        end_line,
        score: 1.0,
        reasons: Vec::new(),
        lines: (1..=end_line)
            .map(|line| SuspectLine { line, score: 1.0 })
            .collect(),
    }
}

fn raised(error_type: &str, message: &str, path: &str, line: u32) -> Failure {
    Failure {
        error_type: Some(error_type.to_owned()),
        message: message.to_owned(),
        frames: vec![Frame {
            file: path.to_owned(),
            line,
            function: None,
        }],
        ..Failure::default()
    }
}

fn proposals_for(tree: &MemoryTree, failures: &[Failure], suspects: &[Suspect]) -> Vec<Proposal> {
    let typing = &Typing::default();
    template_proposals(TemplateClues {
        tree,
        test_files: &Default::default(),
        failures,
        other_failures: &[],
        suspects,
        typing,
    })
    .collect()
}

fn patched(proposal: &Proposal) -> &File {
    proposal.patch.files.values().flatten().next().unwrap()
}

fn proposals(path: &str, code: &str, failure: Failure) -> Vec<Proposal> {
    let tree = MemoryTree::of(&[(path, code)]);
    proposals_for(&tree, &[failure], &[whole_file(path, code.as_bytes())])
}

/// What `template` makes of `fragment`, which stands for the `@` of `frame`.
fn rewrites_after(
    failure: Failure,
    template: &str,
    (path, frame): (&str, &str),
    fragment: &str,
) -> Vec<String> {
    let (before, after) = frame.split_once('@').unwrap();
    let all = proposals(path, &frame.replace('@', fragment), failure);
    all.iter()
        .filter(|proposal| proposal.origin == template)
        .filter_map(|proposal| {
            let code = str::from_utf8(&patched(proposal).bytes).unwrap();
            Some(code.strip_prefix(before)?.strip_suffix(after)?.to_owned())
        })
        .collect()
}

fn rewrites(template: &str, frame: (&str, &str), fragment: &str) -> Vec<String> {
    rewrites_after(Failure::default(), template, frame, fragment)
}

const PYTHON: (&str, &str) = ("a.py", "def f(a, b):\n    return @\n");
const PYTHON_IF: (&str, &str) = ("a.py", "def f(a, b):\n    if @:\n        pass\n");
const RUST: (&str, &str) = ("a.rs", "fn f(a: T, b: T) -> T {\n    g(@)\n}\n");
const NOTHING: [&str; 0] = [];

#[test]
fn operators_give_way_to_their_likeliest_neighbour_first() {
    assert_eq!(
        rewrites("operator", PYTHON, "a <= b")[..2],
        ["a < b", "a >= b"]
    );
    assert_eq!(rewrites("operator", PYTHON, "a not in b")[0], "a in b");
    assert_eq!(rewrites("operator", PYTHON, "a and b"), ["a or b"]);
    assert!(rewrites("operator", PYTHON, "a==b").contains(&"a in b".into()));
    assert_eq!(rewrites("operator", RUST, "a..b"), ["a..=b"]);
    assert_eq!(rewrites("operator", RUST, "Vec::<u8>::new()"), NOTHING);
    assert_eq!(rewrites("operator", PYTHON, "'a < b'  # a < b"), NOTHING);
}

#[test]
fn operands_swap_only_where_order_matters() {
    assert_eq!(rewrites("swapped-operands", RUST, "a - b"), ["b - a"]);
    assert_eq!(rewrites("swapped-operands", RUST, "a + b"), NOTHING);
    assert_eq!(rewrites("swapped-operands", PYTHON, "'%d' % a"), NOTHING);
}

#[test]
fn negations_are_added_and_removed() {
    assert_eq!(rewrites("negation", PYTHON_IF, "not a"), ["a"]);
    assert_eq!(
        rewrites("negation", PYTHON_IF, "a or b"),
        ["not a or b", "a or not b", "not (a or b)"]
    );
    assert_eq!(rewrites("negation", PYTHON_IF, "a < b"), NOTHING);
    let rust = ("a.rs", "fn f() { if @ {} }");
    assert_eq!(
        rewrites("negation", rust, "a.is_empty()"),
        ["!a.is_empty()"]
    );
    assert_eq!(rewrites("negation", rust, "let Some(a) = b"), NOTHING);
}

#[test]
fn either_clause_is_dropped() {
    assert_eq!(
        rewrites("extra-clause", RUST, "a || (b && a)"),
        ["a", "(b && a)", "a || (b)", "a || (a)"]
    );
    assert_eq!(rewrites("extra-clause", RUST, "a | b"), NOTHING);
}

#[test]
fn literals_and_bounds_shift_by_one() {
    assert_eq!(rewrites("off-by-one", RUST, "7usize"), ["8usize", "6usize"]);
    assert_eq!(
        rewrites("off-by-one", PYTHON, "len(a) - 1"),
        ["len(a)", "len(a) - 2"]
    );
    assert_eq!(
        rewrites("off-by-one", PYTHON, "a[:b]"),
        ["a[:b + 1]", "a[:b - 1]"]
    );
    assert_eq!(
        rewrites("off-by-one", PYTHON, "range(b)"),
        ["range(b + 1)", "range(b - 1)"]
    );
    assert_eq!(
        rewrites("off-by-one", RUST, "a.len()"),
        ["a.len() + 1", "a.len() - 1"]
    );
    assert_eq!(
        rewrites("off-by-one", PYTHON, "a['k'], 0x10, 2.5, 1_000, a + 's'"),
        NOTHING
    );
}

#[test]
fn an_index_out_of_range_is_first_tried_as_a_slice() {
    let code = "def f(a):\n    return a[0] if a < 3 else 1\n";
    let first = |failure| proposals("a.py", code, failure).remove(0).summary;
    assert_eq!(
        first(raised("IndexError", "", "a.py", 2)),
        "Replace `a[0]` with `a[:1]` in f"
    );
    assert_eq!(first(Failure::default()), "Replace `<` with `<=` in f");
    assert_eq!(rewrites("index-to-slice", PYTHON, "a[-1]"), ["a[-1:]"]);
    assert_eq!(rewrites("index-to-slice", PYTHON, "a['k'], a[1:]"), NOTHING);
    assert_eq!(rewrites("index-to-slice", RUST, "a[0]"), NOTHING);
}

#[test]
fn keywords_flip() {
    assert_eq!(rewrites("keyword", PYTHON, "True"), ["False"]);
    assert_eq!(
        rewrites("keyword", RUST, "loop { break }"),
        ["loop { continue }"]
    );
    assert_eq!(rewrites("keyword", PYTHON, "'True'"), NOTHING);
}

#[test]
fn a_literal_in_a_failed_comparison_becomes_the_other_side() {
    let after = |message, frame, fragment| {
        rewrites_after(
            raised("AssertionError", message, "", 0),
            "expected-literal",
            frame,
            fragment,
        )
    };
    assert_eq!(
        after("assert 360 == 3600\n + where 360 = f(2)", PYTHON, "360"),
        ["3600"]
    );
    assert_eq!(
        after("failed\n left: \"kb\"\n right: \"kB\"", RUST, "\"kb\""),
        ["\"kB\""]
    );
    assert_eq!(after("assert 360 == 3600", PYTHON, "36"), NOTHING);
    assert_eq!(
        after("assert 'kb' == \"' + g() + '\"", PYTHON, "'kb'"),
        NOTHING
    );
}

#[test]
fn a_variable_becomes_one_in_scope_and_an_unused_one_first() {
    let frame = (
        "a.py",
        "def f(self, rate, width, height):\n    g(rate)\n    area = @\n    later = area\n",
    );
    assert_eq!(rewrites("variable", frame, "width"), ["height", "rate"]);
    assert_eq!(rewrites("variable", frame, "self.g(math.pi)"), NOTHING);
    let constants = ("a.py", "MIN_AGE = 1\nMAX_AGE = 9\ndef f():\n    return @\n");
    let code = constants.1.replace('@', "MIN_AGE");
    let suspect = Suspect {
        start_line: 3,
        ..whole_file("a.py", code.as_bytes())
    };
    let tree = MemoryTree::of(&[("a.py", &code)]);
    let found: Vec<_> = proposals_for(&tree, &[], &[suspect])
        .into_iter()
        .filter(|found| found.origin == "variable")
        .map(|found| found.summary)
        .collect();
    assert_eq!(found, ["Replace `MIN_AGE` with `MAX_AGE` in f"]);
}

#[test]
fn an_attribute_becomes_another_of_the_same_object() {
    let frame = (
        "a.rs",
        "fn f() { g(a.name, a.max_x, b.min_y, a.run()); g(@) }",
    );
    assert_eq!(
        rewrites("attribute", frame, "a.min_x"),
        ["a.max_x", "a.name"]
    );
    assert_eq!(rewrites("attribute", frame, "c.min_x"), NOTHING);
}

#[test]
fn a_callee_becomes_its_standard_twin_or_one_called_alike() {
    assert_eq!(rewrites("callee", PYTHON, "min(a, b)"), ["max(a, b)"]);
    let frame = ("a.py", "def f(a):\n    a.add_row(1); a.close()\n    @\n");
    assert_eq!(
        rewrites("callee", frame, "a.add_column(2)"),
        ["a.add_row(2)"]
    );
    assert_eq!(rewrites("callee", frame, "b.add_column(2)"), NOTHING);
}

#[test]
fn a_name_that_does_not_exist_is_respelt_before_anything_else() {
    let code = "def f(length, count):\n    return count < lenght\n";
    let failure = raised("NameError", "name 'lenght' is not defined", "a.py", 2);
    assert_eq!(
        proposals("a.py", code, failure)[0].summary,
        "Replace `lenght` with `length` in f"
    );
    let other = proposals("a.py", code, raised("ValueError", "lenght", "a.py", 2));
    assert!(
        other
            .iter()
            .all(|proposal| proposal.origin != "unknown-name")
    );
}

#[test]
fn arguments_are_swapped_and_dropped_and_calls_unwrapped() {
    assert_eq!(
        rewrites("swapped-arguments", PYTHON, "g(a, b, k=1)"),
        ["g(b, a, k=1)"]
    );
    assert_eq!(rewrites("swapped-arguments", PYTHON, "g(a, a)"), NOTHING);
    assert_eq!(rewrites("swapped-arguments", PYTHON, "g(a, **b)"), NOTHING);
    assert_eq!(
        rewrites("extra-argument", PYTHON, "g(a, b, k=1)"),
        ["g(a, b)"]
    );
    assert_eq!(rewrites("extra-argument", PYTHON, "g(a)"), NOTHING);
    assert_eq!(
        rewrites("extra-call", PYTHON, "abs(a).lower()"),
        ["abs(a)", "a.lower()"]
    );
    assert_eq!(
        rewrites("extra-call", ("a.py", "def f(a):\n    @\n"), "check(a)"),
        NOTHING
    );
}

#[test]
fn the_raised_exception_joins_a_handler_that_it_passed() {
    let frame = (
        "a.py",
        "from x import Own\ndef f():\n  try:\n    g()\n  except @:\n    h()\n",
    );
    let after = |error_type, line, caught| {
        rewrites_after(
            raised(error_type, "", "a.py", line),
            "missing-exception",
            frame,
            caught,
        )
    };
    assert_eq!(after("KeyError", 4, "OSError"), ["(OSError, KeyError)"]);
    assert_eq!(after("KeyError", 4, "a.B as e"), ["(a.B, KeyError) as e"]);
    assert_eq!(after("x.Own", 4, "(A, B) as e"), ["(A, B, Own) as e"]);
    assert_eq!(after("KeyError", 6, "OSError"), NOTHING);
    assert_eq!(after("KeyError", 4, "(KeyError, A)"), NOTHING);
    assert_eq!(after("AssertionError", 4, "OSError"), NOTHING);
    assert_eq!(after("g(), KeyError", 4, "OSError"), NOTHING);

    let java = (
        "A.java",
        "class A { void f() { try { g(); } catch (@ e) {} } }",
    );
    let failure = raised("java.lang.ArithmeticException", "", "A.java", 1);
    assert_eq!(
        rewrites_after(failure, "missing-exception", java, "B"),
        ["B | ArithmeticException"]
    );
}

#[test]
fn the_same_mistakes_are_mended_in_every_language() {
    let frames = [
        ("a.js", "function f(a, b) { return @; }"),
        ("a.ts", "function f(a: T, b: T): T { return @; }"),
        ("a.tsx", "const f = (a: T, b: T) => <p>{@}</p>;"),
        ("A.java", "class A { T f(T a, T b) { return @; } }"),
        ("a.go", "package a\nfunc f(a, b T) T { return @ }"),
    ];
    for frame in frames {
        assert_eq!(
            rewrites("operator", frame, "a < b")[0],
            "a <= b",
            "{frame:?}"
        );
        assert_eq!(
            rewrites("off-by-one", frame, "a[b + 1]")[0],
            "a[b]",
            "{frame:?}"
        );
        assert_eq!(rewrites("negation", frame, "!a"), ["a"], "{frame:?}");
        assert_eq!(rewrites("variable", frame, "a"), ["b"], "{frame:?}");
    }
}

#[test]
fn suspicious_lines_come_first_and_nothing_comes_twice() {
    let code = "def f(a):\n    g(a < 5)\n    g(a > 5)\n";
    let mut suspect = whole_file("a.py", code.as_bytes());
    suspect.lines[1].score = 0.4;
    let tree = MemoryTree::of(&[("a.py", code)]);
    let all: Vec<_> = proposals_for(&tree, &[], &[suspect.clone(), suspect]);
    assert_eq!(all[0].summary, "Replace `>` with `>=` in f");
    let distinct: HashSet<_> = all.iter().map(|proposal| &proposal.patch).collect();
    assert_eq!(distinct.len(), all.len());
}

#[test]
fn tests_libraries_and_unknown_languages_are_never_edited() {
    for path in ["tests/a.py", "vendor/a.py", "a.rb"] {
        assert_eq!(
            proposals(path, "x = 1 < 2", Failure::default()),
            [],
            "{path}"
        );
    }
    let inline = "#[test]\nfn f() { g(1 < 2) }";
    assert_eq!(proposals("a.rs", inline, Failure::default()), []);
}

#[test]
fn a_patch_keeps_the_file_s_mode_and_every_other_byte() {
    let file = |operator: &str| File {
        bytes: [
            b"\xef\xbb\xbf# \xe9\r\ndef f(\xc3\xa9):\r\n\treturn \xc3\xa9 ",
            operator.as_bytes(),
            b" '\xff'",
        ]
        .concat(),
        mode: FileMode::Executable,
    };
    let tree = MemoryTree([("a.py".to_owned(), file("<"))].into());
    let suspects = [whole_file("a.py", &file("<").bytes)];
    let all = proposals_for(&tree, &[], &suspects);
    assert_eq!(*patched(&all[0]), file("<="));
    assert!(all.iter().all(|it| {
        !patched(it)
            .bytes
            .windows(3)
            .any(|bytes| bytes == "\u{fffd}".as_bytes())
    }));
}
