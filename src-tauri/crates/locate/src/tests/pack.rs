use darner_domain::{Pack, SuspectLine};
use darner_syntax::SyntaxCache;

use super::*;

const CHAIN: [(&str, &str); 4] = [
    (
        "cart.py",
        "from fees import fee\ndef total(n):\n    return n + fee(n)\ndef empty():\n    return 'cart body'\n",
    ),
    (
        "fees.py",
        "from rates import Rate\ndef fee(n):\n    return Rate(n).value - 1\n",
    ),
    (
        "rates.py",
        "class Rate:\n    def __init__(self, n):\n        self.value = n * 1234\n    def show(self) -> str:\n        return 'rate body'\n",
    ),
    (
        "test_cart.py",
        "def test_other():\n    pass\n\n\n\n\ndef test_sum():\n    assert total(1) == 2\n",
    ),
];

fn suspect(file: &str, start_line: u32, end_line: u32, line: u32) -> Suspect {
    Suspect {
        file: file.to_owned(),
        function: String::new(),
        start_line,
        end_line,
        score: 1.0,
        reasons: Vec::new(),
        lines: vec![SuspectLine { line, score: 1.0 }],
    }
}

fn pack(files: &[(&str, &str)], best: Suspect, withheld: &[&str], budget: u32) -> Pack {
    let tree = MemoryTree::of(files);
    let patterns: Vec<_> = withheld.iter().map(|it| (*it).to_owned()).collect();
    let withheld = Withheld::new(&tree, &patterns).unwrap();
    let failures = [Failure {
        message: "assert 1 == 2".into(),
        output: "rates.py:3: in __init__\n    self.value = n * 1234\n".into(),
        ..failure("test_cart.py::test_sum", &[])
    }];
    Packer::new(
        &withheld,
        &Default::default(),
        SyntaxCache::default(),
        &failures,
        &[best],
        &[],
    )
    .pack(budget)
}

fn all_text(pack: &Pack) -> String {
    pack.parts
        .iter()
        .fold(pack.defect.clone(), |text, part| text + "\n" + &part.text)
}

#[test]
fn it_holds_the_test_the_suspect_its_caller_and_outlines_both_ways() {
    let pack = pack(&CHAIN, suspect("fees.py", 2, 3, 3), &[], 8000);
    let text = all_text(&pack);
    for part in [
        "assert 1 == 2",
        "def test_sum():\n    assert total(1) == 2",
        "from rates import Rate\ndef fee(n):\n    return Rate(n).value - 1",
        "def total(n):\n    return n + fee(n)",
        "def empty(): ...",
        "def __init__(self, n): ... sets value\n    def show(self) -> str: ...",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert!(!text.contains(" body") && !text.contains("test_other") && pack.dropped.is_empty());
}

#[test]
fn a_smaller_budget_drops_the_least_useful_and_says_so() {
    for budget in (130..260).step_by(10) {
        let pack = pack(&CHAIN, suspect("fees.py", 2, 3, 3), &[], budget);
        assert!(
            pack.tokens <= budget && !pack.dropped.is_empty(),
            "{pack:?}"
        );
        assert!(all_text(&pack).contains("def fee(n)") && all_text(&pack).contains("def test_sum"));
    }
}

#[test]
fn a_huge_suspect_is_shown_in_part_around_its_worst_line() {
    let steps: String = (2..=5000)
        .map(|line| format!("    step({line})\n"))
        .collect();
    let long = format!("def long():\n{steps}");
    let pack = pack(
        &[("long.py", &long), CHAIN[3]],
        suspect("long.py", 1, 5000, 3000),
        &[],
        2000,
    );
    assert!(
        pack.tokens <= 2000
            && pack
                .parts
                .iter()
                .any(|it| it.roles == ["suspect 1, in part"])
    );
    assert!(all_text(&pack).contains("step(3000)") && all_text(&pack).contains("def test_sum"));
}

#[test]
fn each_frame_is_shown_and_a_weak_suspect_is_only_named() {
    let padding = "    step()\n".repeat(300);
    let code =
        String::from_iter((0..7).map(|it| format!("def f{it}():\n{padding}    f{}()\n", it + 1)));
    let tree = MemoryTree::of(&[
        ("a.py", &code),
        ("b.py", &format!("def weak():\n{padding}")),
        CHAIN[1],
    ]);
    let mut frames = vec![("a.py", 302); 50];
    frames.extend((2..=7).map(|it| ("a.py", it * 302)));
    let weak = Suspect {
        function: "weak".to_owned(),
        score: 0.3,
        ..suspect("b.py", 1, 301, 9)
    };
    let (withheld, failures) = (Withheld::new(&tree, &[]).unwrap(), [failure("t", &frames)]);
    let (test_files, suspects) = (Default::default(), [suspect("fees.py", 2, 3, 3), weak]);
    let pack = Packer::new(
        &withheld,
        &test_files,
        SyntaxCache::default(),
        &failures,
        &suspects,
        &[],
    )
    .pack(8000);
    assert!(
        (1..=7).all(|it| all_text(&pack).contains(&format!("    f{it}()"))) && pack.tokens < 3000
    );
    assert!(pack.parts.iter().all(|it| it.path != "b.py"));
    assert!(
        pack.dropped
            .iter()
            .any(|it| it.name.as_deref() == Some("weak"))
    );
}

#[test]
fn code_that_a_reply_names_is_found_unless_it_is_shown_or_withheld() {
    let tree = MemoryTree::of(&CHAIN);
    let (withheld, test_files) = (
        Withheld::new(&tree, &["cart.py".to_owned()]).unwrap(),
        Default::default(),
    );
    let best = [suspect("fees.py", 2, 3, 3)];
    let packer = Packer::new(
        &withheld,
        &test_files,
        SyntaxCache::default(),
        &[],
        &best,
        &[],
    );
    let shown = packer.pack(8000);
    let given =
        |reply| String::from_iter(packer.named_in(reply, &shown).into_iter().map(|it| it.text));
    for reply in [
        "Need: Rate.show",
        "**Need:** `rates.py`",
        "- Need: the class Rate",
        "Need: rates.py::show",
        "I cannot tell without `Rate::show()`.",
    ] {
        assert!(given(reply).contains("'rate body'"), "{reply}");
    }
    for reply in ["Need: fee", "Need: cart.py", "Need: total", "I give up."] {
        assert_eq!(given(reply), "", "{reply}");
    }
}

#[test]
fn a_withheld_file_is_not_shown_nor_quoted_by_the_output() {
    let pack = pack(&CHAIN, suspect("fees.py", 2, 3, 3), &["rat*.py"], 8000);
    let text = all_text(&pack);
    assert!(
        !text.contains("1234") && !text.contains("def show"),
        "{text}"
    );
    assert!(
        pack.dropped
            .iter()
            .all(|it| it.withheld && it.path == "rates.py")
            && !pack.dropped.is_empty()
    );
}

#[test]
fn patterns_are_read_as_people_type_them() {
    let tree = MemoryTree::default();
    let covers =
        |pattern: &str, path| Withheld::new(&tree, &[pattern.to_owned()]).map(|it| it.covers(path));
    for pattern in [
        "billing",
        "src/billing/",
        "./src/billing",
        "/src",
        "src\\billing",
        " *.PY ",
        "src/billing/[id].py",
    ] {
        assert_eq!(
            covers(pattern, "src/billing/[id].py"),
            Ok(true),
            "{pattern}"
        );
    }
    for pattern in ["/billing", "bill", "src/*.py"] {
        assert_eq!(
            covers(pattern, "src/billing/[id].py"),
            Ok(false),
            "{pattern}"
        );
    }
    for pattern in ["", "!src", "../src", "a{b"] {
        assert!(covers(pattern, "").is_err(), "{pattern}");
    }
}
