//! The tests run the patched code, whatever other copies of it lie about.

use super::{BREAKS_ANOTHER, FIX, NO_FIX, PRICES, install, isolated, shop};
use crate::support::assert_verdict;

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
            crate::support::answer(command.env_remove("PYTHONDONTWRITEBYTECODE"), &[0, 1])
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
