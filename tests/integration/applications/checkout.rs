//! Tests see the checkout as it is.

use serde_json::json;

use crate::sandbox::darner;
use crate::shop::{FIX, assert_says, contents, id, quick_shop};
use crate::support::{Home, answer, assert_cause, assert_verdict, check};

const LOOKS_AROUND: &str = r#"
import os, pathlib, shutil, subprocess, unittest
from generated.rates import RATE

def git(*words):
    return subprocess.check_output(["git", *words], text=True).strip()

class Checkout(unittest.TestCase):
    def test_small(self):
        self.assertEqual(RATE, 5)
        shutil.rmtree("generated")
        pathlib.Path("var/log/test.log").write_text("written")

    def test_large(self):
        self.assertEqual(os.path.getsize("models/weights.bin"), 1 << 32)
        self.assertEqual(pathlib.Path("models", ".e" + "nv").read_text(), "")
        try:
            pathlib.Path("models/new.txt").write_text("written")
        except OSError:
            self.assertFalse(HAS_OVERLAYS)

    def test_history(self):
        self.assertEqual([git("describe"), git("branch", "--show-current")], ["v1.0", "main"])
        git("rev-parse", "--verify", "release")
"#;

#[test]
fn ignored_files_empty_folders_and_tags_are_there_and_writes_to_them_are_thrown_away() {
    for has_overlays in [true, false] {
        let home = Home::new();
        let offered = home.folder("any", &[]).succeed("bwrap", &["--help"]);
        let is_writable = has_overlays && offered.contains("--overlay-src");
        let test = LOOKS_AROUND.replace("HAS_OVERLAYS", if is_writable { "True" } else { "False" });
        let ignored = "generated/\nmodels/\n*.log\n";
        let project = quick_shop(
            &home,
            "shop",
            &[(".gitignore", ignored), ("test_checkout.py", &test)],
        );
        project.git(&["tag", "--annotate", "--message=First", "v1.0"]);
        project.git(&["branch", "release"]);
        project.write("generated/rates.py", "RATE = 5  # only-in-the-checkout\n");
        project.write("models/.env", "private");
        let weights = std::fs::File::create(project.path.join("models/weights.bin"));
        weights.unwrap().set_len(1 << 32).unwrap();
        std::fs::create_dir_all(project.path.join("var/log")).unwrap();

        let candidate = darner(
            &project,
            has_overlays,
            &["verify", "--patch", &project.patch(&[FIX])],
        );
        assert_verdict(&candidate, "verified", "threshold");
        let log = project.darner(&[
            "show",
            check(&candidate, "no_regression")["log"].as_str().unwrap(),
        ]);
        assert!(log.contains("\nOK") && log.contains("Ran 5 tests"), "{log}");
        let left = project.git(&["ls-files", "--others"]);
        assert_eq!(left, "generated/rates.py\nmodels/.env\nmodels/weights.bin");
        let holders = project.run(
            "grep",
            &["-rl", "--exclude=weights.bin", "only-in-the-checkout", ".."],
        );
        assert_eq!(holders.stdout, b"../shop/generated/rates.py\n");
    }
}

#[test]
fn a_failure_for_lack_of_a_secret_file_is_environmental_and_asks_for_it() {
    let home = Home::new();
    let config = "import os\nLINES = open('.env').read().split() if os.path.exists('.env') else []\n\
                  NAME = dict(line.split('=') for line in LINES)['SHOP_NAME']\n";
    let test = "import config\n\ndef test_name():\n    assert config.NAME == 'demo'\n";
    let project = home.project(
        "shop",
        &[
            (".gitignore", ".env\n"),
            ("config.py", config),
            ("test_config.py", test),
        ],
    );
    project.write(".env", "SHOP_NAME=demo\n");
    let before = contents(&project);

    assert_says(
        &project.json(&["add"])["checks"],
        "darner allow --include .env",
    );
    let first = answer(&mut project.darner_command(&["doctor"]), &[1])["checks"][0].take();
    assert_says(&first["detail"], "the sandbox causes 1 failure");
    let defect = project.json(&["fix"])["defects"][0].take();
    assert_eq!(defect["reproduction"], "environmental");
    assert_eq!(defect["search"]["wanted"]["include"], json!([".env"]));

    project.json(&["allow", "--include", ".env"]);
    assert_says(
        &answer(&mut project.darner_command(&["doctor"]), &[0]),
        "1 test passed, 0 failed",
    );
    assert_eq!(contents(&project), before);
}

#[test]
fn a_product_that_is_older_than_the_patch_proves_nothing_until_it_is_made_anew() {
    let home = Home::new();
    let test = "import subprocess, unittest\n\nclass Built(unittest.TestCase):\n    def test_runs(self):\n        \
                subprocess.run(['python3', 'dist/bundle.py'], check=True)\n";
    let project = quick_shop(
        &home,
        "shop",
        &[(".gitignore", "dist/\n"), ("test_built.py", test)],
    );
    project.write("dist/bundle.py", &project.read("shipping.py"));
    assert_cause(&project.verify(&[FIX], &[]), "blind_spot", "--include dist");

    project.write(
        "test_built.py",
        &format!("import shutil\nshutil.copy('shipping.py', 'dist/bundle.py')\n{test}"),
    );
    project.commit("Build before testing");
    assert_verdict(&project.verify(&[FIX], &[]), "verified", "threshold");
}

#[test]
fn a_commit_and_its_revert_follow_the_repositorys_conventions() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    project.commit("feat(shipping): charge by weight");
    project.commit("docs: explain the threshold");
    let candidate = project.verify(&[FIX], &[]);
    project.json(&["accept", id(&candidate)]);
    let message = project.git(&["log", "-1", "--format=%B"]);
    assert!(message.starts_with("fix(shipping): correct "), "{message}");
    let is_wrapped = |line: &str| line.chars().count() <= 72 || !line.trim().contains(' ');
    assert!(message.lines().all(is_wrapped), "{message}");
    project.json(&["revert", id(&candidate)]);
    assert_says(
        &json!(project.git(&["log", "-1", "--format=%s"])),
        "revert: fix(shipping): ",
    );
}
