//! Test commands and environments that a project declares to other tools.

use super::{FIX, PRICES, detected, shop};
use crate::support::{Home, assert_cause, assert_verdict, tool};

/// Plain pytest would report it.
const NEVER_RUN: (&str, &str) = ("examples/test_outdated.py", "raise SystemError\n");

#[test]
fn tox_gives_the_environment_the_command_and_the_threshold() {
    let settings = "\
[testenv]
deps =
    pytest
    coverage
setenv = SHOP = open
commands =
    coverage run -m pytest {posargs:tests}
    coverage report --fail-under 100
";
    let needs_variable = "import os\n\nassert os.environ['SHOP'] == 'open'\n";
    let home = Home::new();
    let files = [
        (".gitignore", ".tox/\n__pycache__/\n*.egg-info/\nbuild/\n"),
        ("tox.ini", settings),
        ("tests/conftest.py", needs_variable),
        NEVER_RUN,
    ];
    let project = shop(&home, &files);
    let mut tox = project.command(tool("runners/python/bin/tox"), &["-e", "py", "--notest"]);
    let made = tox
        .env("PIP_NO_INDEX", "1")
        .env("PIP_FIND_LINKS", tool("wheels"));
    let made = made.output().unwrap();
    assert!(made.status.success(), "{made:?}");

    assert_verdict(
        &project.verify(&[FIX], &[]),
        "verified",
        "test_tax_is_added",
    );
    let uncovered = (
        PRICES,
        "def total",
        "def unused():\n    return 1\n\n\ndef total",
    );
    assert_verdict(
        &project.verify(&[FIX, uncovered], &[]),
        "rejected",
        "Coverage failure",
    );
    let lowered = project.verify(&[FIX, ("tox.ini", "100", "50")], &[]);
    assert_cause(&lowered, "blind_spot", "`tox -e py3");
}

#[test]
fn a_noxfile_is_never_run_and_one_that_cannot_be_followed_is_named() {
    let home = Home::new();
    let mark = home.path().join("ran");
    let noxfile = format!(
        "open({mark:?}, 'w')\nimport nox\n\n@nox.session\ndef tests(session):\n    session.run(*COMMAND)\n"
    );
    // Settings for pytest do not make that a stand-in.
    let files = [("noxfile.py", &*noxfile), ("pytest.ini", "[pytest]\n")];
    let project = shop(&home, &files);
    let error = project.error(&["fix", "--no-model"]);
    assert!(
        error
            .to_string()
            .contains("cannot follow `session.run(*COMMAND)`"),
        "{error}"
    );
    assert!(!mark.exists());
}

#[test]
fn a_makefile_may_start_unittest_through_a_script_and_pyright_is_connected() {
    let script = "\
import sys
import unittest

result = unittest.TextTestRunner().run(unittest.defaultTestLoader.discover('tests'))
sys.exit(not result.wasSuccessful())
";
    let tests = "\
import unittest

from shop.prices import total


class Totals(unittest.TestCase):
    def test_tax(self):
        self.assertEqual(total(2, 2), 4)
";
    let home = Home::new();
    let files = [
        (".gitignore", ".venv\n"),
        ("Makefile", "test:\n\tpython runtests.py\n"),
        ("runtests.py", script),
        ("tests/test_prices.py", tests),
        ("pyrightconfig.json", "{}"),
        NEVER_RUN,
    ];
    let project = shop(&home, &files);
    std::os::unix::fs::symlink(tool("runners/python"), project.path.join(".venv")).unwrap();
    assert_eq!(detected(&project)["test_command"], "make test");

    let mistyped = project.verify(&[FIX, (PRICES, "-> int", "-> str")], &[]);
    assert_verdict(&mistyped, "rejected", "prices.py:2: reportReturnType");
}
