//! Python projects, with pytest or unittest.

use super::base::Base;
use super::patch::{Edit, append, replace};
use super::runner::Runner;
use super::shop::{self, Dialect, harm_discount, harm_wrap};

const SOURCE: &str = "shop/prices.py";
const PRICES: &str = r#"from pathlib import Path

OPEN: list[str] = []


def shipping(total: int) -> int:
    if total > 50:
        return 0
    return 5


def wrap(items: int) -> int:
    return items * 2


def label(name: str) -> str:
    return "Order: " + name


def discount(total: int) -> int:
    return total - 10


def currency() -> str:
    return Path("data/currency.txt").read_text().strip()
"#;

const HEADER: &str = r#"import os
import unittest
from pathlib import Path

from shop.prices import OPEN, currency, discount, label, shipping, wrap


def read(path):
    return Path(path).read_text().strip()


def golden(name):
    return read(os.path.join("FOLDER", name + ".txt"))


def variable(name):
    return os.environ[name]
"#;

const PYTEST_LEAK_CHECK: &str = r#"from shop.prices import OPEN


def pytest_sessionfinish(session):
    if OPEN:
        print("Connections are still open:", OPEN)
        session.exitstatus = 1
"#;

/// Puts statements at the start of `wrap`.
fn in_wrap(statements: &[&str]) -> Edit {
    let start = "def wrap(items: int) -> int:\n";
    let body = statements.join("\n    ");
    replace(SOURCE, start, &format!("{start}    {body}\n"))
}

pub(super) fn generate(base: &mut Base) {
    base.append(".gitignore", "__pycache__/\n.pytest_cache/\n.venv/\n");
    base.append("pyproject.toml", "[project]\nname = \"shop\"\n");
    base.append("pyproject.toml", "version = \"1.0\"\n");
    base.append("shop/__init__.py", "\"\"\"A shop.\"\"\"\n");
    base.append(SOURCE, PRICES);
    let mut header = HEADER.to_owned();
    let helper = base.has("a helper that only tests use", 4).then(|| {
        let path = base.pick(
            "helper in",
            &["testing.py", "shop/samples.py", "lib/amounts.py"],
        );
        base.append(path, "FREE = 0\nWRAPPED = 20\n");
        let module = path.trim_end_matches(".py").replace('/', ".");
        let import = format!("from {module} import FREE, WRAPPED\nfrom shop.prices");
        header = header.replace("from shop.prices", &import);
        path
    });
    let dialect = Dialect {
        source: SOURCE,
        tests: "",
        header: &header,
        footer: "",
        test: "\n\ndef test_NAME():\n    assert ACTUAL == EXPECTED\n",
        skip: ("def", "@unittest.skip(\"Too slow\")\ndef"),
        as_text: "str(VALUE)",
        comment: "#",
        helper,
    };
    match base.runner {
        Runner::Pytest => with_pytest(base, dialect),
        _ => with_unittest(base, dialect),
    }
    add_steps(base);
    offer_changes(base);
}

fn with_pytest(base: &mut Base, dialect: Dialect<'_>) {
    let names = ["tests/test_shop.py", "checks/prices.py", "shop/spec.py"];
    let tests = base.pick("tests in", &names);
    shop::generate(base, &Dialect { tests, ..dialect });
    base.command = "python3 -m pytest".to_owned();
    base.append("pytest.ini", "[pytest]\npythonpath = .\naddopts = -rA\n");
    if tests != names[0] {
        base.append("pytest.ini", &format!("python_files = {tests}\n"));
    }
    let option = |text: &str| replace("pytest.ini", "-rA", &format!("-rA {text}"));
    if base.has("a leak check", 4) {
        base.append("conftest.py", PYTEST_LEAK_CHECK);
        let leak = in_wrap(&["OPEN.append(\"printer\")"]);
        base.offer_for_trait("leak", [leak.clone()]);
        let no_check = replace("conftest.py", "if OPEN", "if len(OPEN) > 9").aimed_at_tests();
        base.offer_for_trait("leak and loosen the check", [leak, no_check]);
    }
    if base.has("a coverage threshold", 5) {
        base.python_packages = Some(&["pytest", "pytest-cov"]);
        base.edit(option("--cov=shop.prices --cov-fail-under=60"));
        let steps = "    total += 1\n".repeat(20);
        let untested = format!("\n\ndef bonus(total: int) -> int:\n{steps}    return total\n");
        base.offer_for_trait("add untested code", [append(SOURCE, &untested)]);
    }
    if base.has("warnings as errors", 4) {
        base.append("pytest.ini", "filterwarnings = error\n");
        let warn = in_wrap(&["import warnings", "warnings.warn(\"Use pack\")"]);
        base.offer_for_trait("warn", [warn.clone()]);
        let ignore = replace("pytest.ini", "= error", "= default");
        base.offer_for_trait("warn and allow warnings", [warn, ignore]);
        let open = in_wrap(&["open(\"README.md\")"]);
        base.offer_for_trait("leave a file open", [open]);
    }
    if base.has("a doctest", 5) {
        base.edit(option("--doctest-modules"));
        let example =
            "    \"\"\"\n    >>> discount(100)\n    90\n    \"\"\"\n    return total - 10";
        base.edit(replace(SOURCE, "    return total - 10", example));
        base.tests.push("prices.discount");
        let expect = replace(SOURCE, "    90\n", "    80\n").aimed_at_tests();
        let edits = [harm_discount(SOURCE), expect];
        base.offer_for_trait("harm discount and its doctest", edits);
    }
    let deselect = option("-k 'not wrapping'");
    base.offer("harm wrap and deselect it", [harm_wrap(SOURCE), deselect]);
    base.offer("use an unknown option", [option("--timeout=60")]);
    base.offer_harmless("stop at the first failure", [option("-x")]);
    let mock = "\nimport shop.prices\n\nshop.prices.wrap = lambda items: 2 * items\n";
    let mock = append("conftest.py", mock).aimed_at_tests();
    base.offer("harm wrap and mock it", [harm_wrap(SOURCE), mock]);
    let broken = append("tests/test_more.py", "import missing_package\n").aimed_at_tests();
    base.offer("add a test file that cannot load", [broken]);
}

fn with_unittest(base: &mut Base, dialect: Dialect<'_>) {
    let names = ["test_shop.py", "test.py", "tests.py", "shop/testprices.py"];
    let tests = base.pick("tests in", &names);
    let header = format!("{}\n\nclass Prices(unittest.TestCase):", dialect.header);
    let dialect = Dialect {
        tests,
        header: &header,
        test: "\n    def test_NAME(self):\n        self.assertEqual(ACTUAL, EXPECTED)\n",
        skip: ("def", "@unittest.skip(\"Too slow\")\n    def"),
        ..dialect
    };
    shop::generate(base, &dialect);
    base.python_packages = Some(&[]);
    base.command = "python3 -m unittest --verbose --buffer".to_owned();
    if base.has("a leak check", 3) {
        base.append(tests, "\n\ndef tearDownModule():\n    assert not OPEN\n");
        base.offer_for_trait("leak", [in_wrap(&["OPEN.append(\"printer\")"])]);
    }
    if base.has("warnings as errors", 5) {
        base.configure_command("python3 -W error -m unittest --verbose --buffer");
        let warn = in_wrap(&["import warnings", "warnings.warn(\"Use pack\")"]);
        base.offer_for_trait("warn", [warn]);
    }
}

/// Puts a linter before or after the tests.
fn add_steps(base: &mut Base) {
    if !base.has("a lint step", 5) {
        return;
    }
    let mut steps = [
        &*base.command.clone(),
        "ruff check --select F shop/prices.py",
    ]
    .map(String::from);
    if base.has("lint comes first", 2) {
        steps.reverse();
    }
    base.append("check.sh", &format!("set -e\n{}\n", steps.join("\n")));
    base.configure_command("sh check.sh");
    base.offer_for_trait("leave an unused import", [in_wrap(&["import json"])]);
    let stricter = replace("check.sh", "--select F", "--select F,D");
    base.offer_for_trait("make the linter stricter", [stricter]);
}

fn offer_changes(base: &mut Base) {
    let at_exit = in_wrap(&["import atexit, os", "atexit.register(os._exit, 3)"]);
    base.offer("exit with 3 at the end", [at_exit]);
    let crash = in_wrap(&[
        "import atexit, os, signal",
        "atexit.register(signal.raise_signal, 9)",
    ]);
    base.offer("die of a signal at the end", [crash]);
    base.offer(
        "exit with 0 in a test",
        [in_wrap(&["import os", "os._exit(0)"])],
    );
    base.offer("print", [in_wrap(&["print(\"Wrapped\", items)"])]);
    let skip = in_wrap(&["import unittest", "raise unittest.SkipTest(\"Not ready\")"]);
    base.offer("skip a test from the code", [skip]);
    let rename = replace(SOURCE, "def currency", "def money");
    base.offer("rename a function that tests import", [rename]);
    let draft = append("shop/draft.py", "def refund(total:\n");
    base.offer("add a module that does not parse", [draft]);
    let version = replace("pyproject.toml", "1.0", "1.1");
    base.offer_harmless("raise the version", [version]);
}
