mod crossing;
mod pack;

use std::sync::atomic::{AtomicUsize, Ordering};

use darner_domain::{
    Coverage, Failure, FailureKind, File, Frame, MemoryTree, SourceTree, Suspect, TestCoverage,
};

use super::*;

fn failure(test: &str, frames: &[(&str, u32)]) -> Failure {
    let frame = |(file, line): &(&str, u32)| Frame {
        file: (*file).to_owned(),
        line: *line,
        function: None,
    };
    Failure {
        test: Some(test.to_owned()),
        frames: frames.iter().map(frame).collect(),
        ..Failure::default()
    }
}

fn ran(passed: bool, lines: &[u32]) -> TestCoverage {
    TestCoverage {
        test: String::new(),
        passed,
        lines: [("shop.py".to_owned(), lines.to_vec())].into(),
    }
}

fn names(suspects: &[Suspect]) -> Vec<&str> {
    suspects.iter().map(|suspect| &*suspect.function).collect()
}

fn without_coverage(files: &[(&str, &str)], failure: Failure) -> Vec<Suspect> {
    suspects(&Clues::of(&MemoryTree::of(files), &[failure]))
}

fn covered<'a>(
    tree: &'a MemoryTree,
    failures: &'a [Failure],
    tests: Vec<TestCoverage>,
) -> Clues<'a> {
    let mut clues = Clues::of(tree, failures);
    clues.coverage = Coverage {
        tests,
        ..Coverage::default()
    };
    clues
}

const SHOP: [(&str, &str); 2] = [
    (
        "shop.py",
        "RATE = 3\n\
         def total(n):\n    return n + fee(n)\n\
         def fee(n):\n    if n > 9:\n        return n * RATE\n    return 0\n\
         def unused():\n    return 1\n",
    ),
    (
        "test_shop.py",
        "def test_big():\n    assert total(10) == 30\n",
    ),
];

fn shop_suspects(failing_lines: &[u32]) -> Vec<Suspect> {
    let tests = vec![
        ran(false, failing_lines),
        ran(true, &[3, 5, 7]),
        ran(true, &[3, 5, 7]),
    ];
    let failure = failure("test_shop.py::test_big[a-b]", &[("test_shop.py", 2)]);
    suspects(&covered(&MemoryTree::of(&SHOP), &[failure], tests))
}

#[test]
fn coverage_ranks_the_function_its_lines_and_the_constant_that_it_reads() {
    let found = shop_suspects(&[3, 5, 6]);
    assert_eq!(names(&found), ["fee", "RATE", "total"]);
    let lines: Vec<_> = found[0].lines.iter().map(|line| line.line).collect();
    assert_eq!(lines, [6, 5]);
    assert_eq!((found[0].start_line, found[0].end_line), (4, 7));
    assert!(found[0].reasons[0].contains("1 failing test and no passing test"));
    for suspect in found {
        assert!((0.0..=1.0).contains(&suspect.score) && !suspect.reasons.is_empty());
    }
}

#[test]
fn lines_that_ran_only_on_import_accuse_nothing() {
    assert_eq!(
        shop_suspects(&[1, 2, 3, 4, 5, 6, 8]),
        shop_suspects(&[3, 5, 6])
    );
}

#[test]
fn a_method_that_only_described_the_failure_does_not_lead() {
    let first = |assertion: &str| {
        let shop = "def __repr__(self):\n    return 'a'\ndef fee():\n    return 'b'\n";
        let test = format!("def test_a():\n    assert {assertion}\n");
        let tree = MemoryTree::of(&[("shop.py", shop), ("test_a.py", &test)]);
        let tests = vec![ran(false, &[2, 4]), ran(true, &[4]), ran(true, &[4])];
        let failures = [failure("test_a.py::test_a", &[])];
        suspects(&covered(&tree, &failures, tests))
            .remove(0)
            .function
    };
    assert_eq!(first("cart() == 1"), "fee");
    assert_eq!(first("repr(cart()) == 'b'"), "__repr__");
}

#[test]
fn a_describer_leads_when_the_failed_check_formats_a_value() {
    let first = |value: &str| {
        let shop = "fn fmt() -> u8 {\n    1 + 1\n}\nfn fee() -> u8 {\n    2 + 2\n}\n";
        let test = format!("#[test]\nfn a() {{\n    assert_eq!({value}, wanted());\n}}\n");
        let tree = MemoryTree::of(&[("shop.rs", shop), ("tests/a.rs", &test)]);
        let ran = |passed, lines: &[u32]| TestCoverage {
            lines: [("shop.rs".to_owned(), lines.to_vec())].into(),
            ..ran(passed, &[])
        };
        let tests = vec![ran(false, &[2, 5]), ran(true, &[5]), ran(true, &[5])];
        let failures = [failure("tests/a.rs::a", &[("tests/a.rs", 3)])];
        let mut found = suspects(&covered(&tree, &failures, tests));
        found.remove(0).function
    };
    assert_eq!(first("cart()"), "fee");
    assert_eq!(first("cart().to_string()"), "fmt");
}

#[test]
fn the_innermost_frame_leads_and_libraries_and_tests_are_left_out() {
    let files = [
        SHOP[0],
        SHOP[1],
        ("vendor/x.py", "def x():\n    return 1 / 0\n"),
    ];
    let frames = [
        ("/usr/lib/y.py", 1),
        ("vendor/x.py", 2),
        ("shop.py", 6),
        ("shop.py", 3),
        ("test_shop.py", 2),
    ];
    let found = without_coverage(&files, failure("test_shop.py::test_big", &frames));
    assert_eq!(names(&found), ["fee", "total", "RATE"]);
    assert_eq!(found[0].lines[0].line, 6);
}

#[test]
fn a_build_error_outside_any_function_accuses_its_line() {
    let at = |line| Failure {
        kind: FailureKind::BuildError,
        file: Some("a.py".into()),
        line: Some(line),
        ..Failure::default()
    };
    let files = [("a.py", "import os\nprint(os.sepp)\n")];
    let found = without_coverage(&files, at(2));
    assert_eq!((&*found[0].function, found[0].start_line), ("<module>", 2));
    assert_eq!(without_coverage(&files, at(99)), []);
    assert_eq!(without_coverage(&[], at(2)), []);
}

#[test]
fn a_test_id_alone_leads_to_a_cause_in_another_file_in_each_language() {
    let projects: [(&str, [(&str, &str); 3]); 5] = [
        (
            "tests/test_a.py::TestCart::test_sum",
            [
                (
                    "tests/test_a.py",
                    "class TestCart:\n  def test_sum(self):\n    assert total(1) == 2",
                ),
                ("cart.py", "def total(n):\n  return fee(n)"),
                (
                    "fees.py",
                    "def fee(n):\n  return n - 1 if n > 0 else 0\ndef other(): pass",
                ),
            ],
        ),
        (
            "shop::cart::tests::sums",
            [
                (
                    "src/cart.rs",
                    "fn total(n: u8) -> u8 { fees::fee(n) }\n#[cfg(test)] mod tests { #[test] fn sums() { assert_eq!(total(1), 2); } }",
                ),
                (
                    "src/fees.rs",
                    "pub fn fee(n: u8) -> u8 { if n > 0 { n - 1 } else { 0 } }",
                ),
                (
                    "src/zoo.rs",
                    "fn other() {}\n#[cfg(test)] mod tests { #[test] fn sums() { other(); } }",
                ),
            ],
        ),
        (
            "cart.test.ts::cart > adds up",
            [
                (
                    "cart.test.ts",
                    "it('is other', () => other());\nit('adds up', () => { expect(total(1)).toBe(2); });",
                ),
                ("cart.tsx", "export const total = (n: number) => fee(n);"),
                (
                    "fees.js",
                    "export function fee(n) { return n > 0 ? n - 1 : 0; }\nfunction other() {}",
                ),
            ],
        ),
        (
            "shop.CartTest#sums",
            [
                (
                    "src/test/java/shop/CartTest.java",
                    "class CartTest { void sums() { assertEquals(2, total(1)); } }",
                ),
                (
                    "src/main/java/shop/Cart.java",
                    "class Cart { static int total(int n) { return Fees.fee(n); } }",
                ),
                (
                    "src/main/java/shop/Fees.java",
                    "class Fees { static int fee(int n) { return n > 0 ? n - 1 : 0; } }",
                ),
            ],
        ),
        (
            "example.com/shop::TestSum/small",
            [
                (
                    "cart_test.go",
                    "package shop\nfunc TestSum(t *testing.T) { check(t, total(1), 2) }",
                ),
                (
                    "cart.go",
                    "package shop\nfunc total(n int) int { return fee(n) }",
                ),
                (
                    "fees.go",
                    "package shop\nfunc fee(n int) int { if n > 0 { return n - 1 }; return 0 }\nfunc other() {}",
                ),
            ],
        ),
    ];
    for (id, files) in projects {
        let found = without_coverage(&files, failure(id, &[]));
        let short: Vec<_> = names(&found)
            .into_iter()
            .filter_map(|name| name.rsplit('.').next())
            .collect();
        assert_eq!(short, ["fee", "total"], "{id}");
    }
}

#[test]
fn the_failing_line_and_the_test_s_name_each_break_a_tie() {
    let files = [
        ("a.py", "def load(): pass\ndef save(): pass"),
        (
            "test_a.py",
            "def test_it():\n  load()\n  save()\ndef test_saves():\n  load(); save()",
        ),
    ];
    let first = |id, line| {
        let found = without_coverage(&files, failure(id, &[("test_a.py", line)]));
        found[0].function.clone()
    };
    assert_eq!(first("test_a.py::test_it", 2), "load");
    assert_eq!(first("test_a.py::test_it", 3), "save");
    assert_eq!(first("test_a.py::test_saves", 5), "save");
}

struct Counting(MemoryTree, AtomicUsize);

impl SourceTree for Counting {
    fn paths(&self) -> Vec<String> {
        self.0.paths()
    }

    fn file(&self, path: &str) -> Option<File> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.file(path)
    }
}

#[test]
fn most_of_a_large_repository_is_never_read() {
    let mut tree = MemoryTree::of(&[
        (
            "tests/test_a.py",
            "from zoo.fees import fee\ndef test_a():\n  assert fee(1)",
        ),
        ("zoo/fees.py", "def fee(n):\n  return n - 1"),
    ]);
    for number in 0..20_000 {
        let path = format!("part{}/file{number}.py", number % 200);
        tree.0.insert(path, File::regular("def filler(): pass"));
    }
    let tree = Counting(tree, AtomicUsize::new(0));
    let found = suspects(&Clues::of(
        &tree,
        &[failure("tests/test_a.py::test_a", &[])],
    ));
    assert_eq!(names(&found), ["fee"]);
    assert!(tree.1.into_inner() < 1000);
}
