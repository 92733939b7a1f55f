//! The tests run the patched code, whatever other copies of it lie about.

use super::{BREAKS_ANOTHER, FIX, MANIFEST, NO_FIX, PRICES, install, isolated, shop};
use crate::support::{Home, Project, answer, assert_cause, assert_verdict};

const LEVELS: [&str; 2] = ["overlay", "copy"];

#[test]
fn an_editable_install_leads_to_the_patched_code() {
    for level in LEVELS {
        let home = isolated(level);
        let project = shop(&home, &[]);
        install(&project, &["--editable", "."]);

        assert_verdict(&project.verify(&[FIX], &[]), "verified", "");
        let broken = project.verify(&[BREAKS_ANOTHER], &[]);
        assert_verdict(&broken, "rejected", "test_no_tax");
        assert!(project.read(PRICES).contains("price - tax"));
        assert_eq!(project.git(&["status", "--porcelain"]), "");
    }
}

/// Python never compares this kind of bytecode with its source. That is what befalls any `.pyc`
/// after a same-size edit within a second, without depending on the clock.
const LEAVES_BYTECODE: &str = "\
import py_compile

import shop.prices

py_compile.compile(
    shop.prices.__file__,
    doraise=True,
    invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
)
";

#[test]
fn bytecode_of_the_checkout_or_of_an_earlier_run_is_never_used() {
    for level in LEVELS {
        let home = isolated(level);
        let project = shop(&home, &[("conftest.py", LEAVES_BYTECODE)]);
        let python = |code| {
            let mut command = project.command("python3", &["-c", code]);
            command.env("PYTHONPATH", "src").status().unwrap().success()
        };
        let verify = |edit| {
            let patch = project.patch(&[edit]);
            let mut command = project.darner_command(&["verify", "--patch", &patch]);
            answer(command.env_remove("PYTHONDONTWRITEBYTECODE"), &[0, 1])
        };

        // The checkout's bytecode holds the fix, and would hide the fault of the source.
        project.edit(&[FIX]);
        assert!(python(LEAVES_BYTECODE));
        project.git(&["checkout", PRICES]);
        assert!(python("from shop.prices import *; assert total(2, 2) == 4"));

        assert_verdict(&verify(FIX), "verified", "");
        assert_verdict(&verify(NO_FIX), "rejected", "test_tax_is_added");

        project.git(&["add", "--force", "src/shop/__pycache__"]);
        project.commit("Commit the bytecode");
        assert_verdict(&verify(FIX), "verified", "");
    }
}

/// The shop with its modules in `folder`, which setuptools is told of with `setting`.
fn moved_shop<'a>(home: &'a Home, folder: &str, setting: &str) -> Project<'a> {
    let manifest = format!("{MANIFEST}\n[tool.setuptools]\npackages = ['shop']\n{setting}\n");
    let project = shop(home, &[("pyproject.toml", &manifest)]);
    std::fs::create_dir(project.path.join("lib")).unwrap();
    project.git(&["mv", "src/shop", folder]);
    project.commit("Move the package");
    project
}

#[test]
fn an_installed_copy_lends_its_build_products_but_not_its_code() {
    let home = Home::new();
    let project = moved_shop(&home, "lib/shop", "package-dir = {'' = 'lib'}");
    project.write("lib/shop/__init__.py", "from shop import _version\n");
    project.commit("Use the version");
    project.write("lib/shop/_version.py", "VERSION = 1\n");
    install(&project, &["."]);
    project.edit(&[("lib/shop/_version.py", "", "")]);

    let fix = ("lib/shop/prices.py", FIX.1, FIX.2);
    assert_verdict(&project.verify(&[fix], &[]), "verified", "");
}

#[test]
fn tests_that_can_reach_only_an_installed_copy_prove_nothing() {
    let home = Home::new();
    let project = moved_shop(&home, "lib/code", "package-dir = {shop = 'lib/code'}");
    project.edit(&[("lib/code/prices.py", FIX.1, FIX.2)]);
    project.commit("Add the tax");
    install(&project, &[".", "pytest-xdist"]);

    let patch = project.patch(&[("lib/code/prices.py", "+", "*")]);
    for command in ["pytest", "pytest -n 1"] {
        let error = project.error(&["verify", "--patch", &patch, "--test", command]);
        assert!(error.to_string().contains("no patch reaches"), "{error}");
    }
}

#[test]
fn a_compiled_module_never_stands_in_for_a_patched_source() {
    let home = Home::new();
    let project = shop(
        &home,
        &[(".gitignore", "*.so\n"), ("src/fast.c", "int a;\n")],
    );
    // Importing either would fail.
    project.write("src/shop/prices.abi3.so", "what mypyc made of prices.py");
    project.write("src/shop/_fast.abi3.so", "what the compiler made of fast.c");

    assert_verdict(&project.verify(&[FIX], &[]), "verified", "");
    let candidate = project.verify(&[FIX, ("src/fast.c", "int a;", "int")], &[]);
    assert_cause(&candidate, "blind_spot", "");
}

#[test]
fn a_program_that_a_test_starts_may_not_import_an_installed_copy() {
    let home = Home::new();
    let test = "\
import subprocess
import sys


def test_in_a_clean_process():
    code = 'from shop.prices import total; assert total(3, 0) == 3'
    subprocess.run([sys.executable, '-I', '-c', code], check=True)
";
    let project = shop(&home, &[("tests/test_program.py", test)]);
    install(&project, &["."]);
    let error = project.error(&["verify", "--patch", &project.patch(&[FIX])]);
    assert!(error.to_string().contains("no patch reaches"), "{error}");
}
