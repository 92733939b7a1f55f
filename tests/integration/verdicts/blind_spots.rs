//! A test that does not pass on the base may not hide what a patch breaks.

use std::io::Write;
use std::net::TcpListener;

use super::{CART_FIX, cart, node_test};
use crate::shop::{FIX, assert_says, quick_shop};
use crate::support::{Home, answer, assert_cause, assert_verdict};

const LABELS: (&str, &str) = ("labels.py", "def label(name):\n    return name.title()\n");

fn label_test(steps: &[&str]) -> String {
    format!(
        "import os, socket, unittest\nfrom labels import label\n\n\
         class Labels(unittest.TestCase):\n    def test_label(self):\n        {}\n",
        steps.join("\n        ")
    )
}

const CHECK: &str = "self.assertEqual(label('tea'), 'Tea')";

#[test]
fn a_test_that_needs_an_ignored_file_can_reject_a_patch() {
    let home = Home::new();
    let test = node_test("assert.equal(cart.count(PRICES), 2)")
        + "const { PRICES } = require('../made/client');\n";
    let project = cart(
        &home,
        "node --test",
        &[(".gitignore", "made/\n"), ("test/count.test.js", &test)],
    );
    project.write("made/client.js", "exports.PRICES = [2, 2];\n");
    let harm = [
        CART_FIX,
        ("src/cart.js", "prices.length", "new Set(prices).size"),
    ];
    assert_verdict(&project.verify(&harm, &[]), "rejected", "count.test.js");
}

#[test]
fn a_test_that_needs_a_variable_blocks_only_patches_that_it_could_reach() {
    let home = Home::new();
    let skips = label_test(&[
        "if 'SHOP_LOCALE' not in os.environ: self.skipTest('')",
        CHECK,
    ]);
    let project = quick_shop(&home, "shop", &[LABELS, ("test_labels.py", &skips)]);
    let verify = |edits: &[_]| {
        let mut command = project.darner_command(&["verify", "--patch", &project.patch(edits)]);
        answer(command.env("SHOP_LOCALE", "en"), &[0, 1])
    };
    let harm = ("labels.py", "title", "upper");
    assert_verdict(&verify(&[FIX]), "verified", "threshold");
    assert_verdict(
        &verify(&[FIX, harm]),
        "unproven",
        "darner allow --env SHOP_LOCALE",
    );

    let fails = label_test(&["self.assertEqual(os.getenv('SHOP_LOCALE'), 'en')", CHECK]);
    project.write("test_labels.py", &fails);
    project.commit("Fail without the variable");
    assert_verdict(&verify(&[FIX]), "verified", "threshold");
    assert_verdict(
        &verify(&[FIX, harm]),
        "unproven",
        "darner allow --env SHOP_LOCALE",
    );
}

#[test]
fn an_ordinary_failure_blocks_nothing_unless_the_patch_makes_it_worse() {
    let home = Home::new();
    let test = label_test(&[CHECK, "self.assertEqual(label('a b'), 'A b')"]);
    let project = quick_shop(&home, "shop", &[LABELS, ("test_labels.py", &test)]);
    let harmless = ("labels.py", "name.title()", "str(name).title()");
    assert_verdict(
        &project.verify(&[FIX, harmless], &[]),
        "verified",
        "threshold",
    );
    let harm = ("labels.py", "title", "upper");
    assert_cause(
        &project.verify(&[FIX, harm], &[]),
        "test_fails_worse",
        "test_label",
    );
}

#[test]
fn a_test_may_not_fail_in_more_subtests() {
    let home = Home::new();
    let test = label_test(&[
        "for name, shown in [('tea', 'Tea'), ('a b', 'A b')]:",
        "    with self.subTest(name): self.assertEqual(label(name), shown)",
    ]);
    let project = quick_shop(&home, "shop", &[LABELS, ("test_labels.py", &test)]);
    let candidate = project.verify(&[FIX, ("labels.py", "title", "upper")], &[]);
    assert_cause(&candidate, "test_fails_worse", "");
}

/// A step that sets `turn` to `b'1'` at the turns that `is_unlucky` picks, and else to `b'0'`. So a
/// test is flaky without being left to chance.
fn asking_for_turn(is_unlucky: fn(usize) -> bool) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for (turn, caller) in listener.incoming().enumerate() {
            write!(caller.unwrap(), "{}", u8::from(is_unlucky(turn))).unwrap();
        }
    });
    format!("with socket.create_connection(('127.0.0.1', {port})) as it: turn = it.recv(1)")
}

#[test]
fn a_rare_failure_is_looked_for_on_the_base_before_it_rejects_a_patch() {
    let home = Home::new();
    // The first turn is the base's, and the second the patch's.
    let turn = asking_for_turn(|turn| turn == 1 || turn == 14);
    let test = label_test(&[&turn, "self.assertEqual(turn, b'0')"]);
    let project = quick_shop(&home, "shop", &[LABELS, ("test_labels.py", &test)]);
    project.darner(&["allow", "--network"]);
    let excused = project.verify(&[FIX], &[]);
    assert_verdict(&excused, "verified", "threshold");
    assert_says(&excused["proof"]["notes"], "flaky without the patch too");
}

#[test]
fn a_flaky_test_is_excused_only_if_it_can_still_pass() {
    let home = Home::with_all_repeats();
    let turn = asking_for_turn(|turn| turn % 2 == 1);
    let test = label_test(&[
        &turn,
        "self.assertEqual((label('tea'), turn), ('Tea', b'0'))",
    ]);
    let project = quick_shop(&home, "shop", &[LABELS, ("test_labels.py", &test)]);
    project.darner(&["allow", "--network"]);
    let only_threshold = ["--from", "../threshold.xml"];
    home.folder("", &[(
        "threshold.xml",
        r#"<testsuite><testcase classname="test_shipping.Shipping" name="test_threshold"><failure/></testcase></testsuite>"#,
    )]);

    let harmless = ("labels.py", "name.title()", "str(name).title()");
    let excused = project.verify(&[FIX, harmless], &only_threshold);
    assert_verdict(&excused, "verified", "threshold");
    assert_says(&excused["proof"]["notes"], "flaky without the patch too");
    for harm in ["upper", "titel"] {
        let candidate = project.verify(&[FIX, ("labels.py", "title", harm)], &only_threshold);
        assert_cause(&candidate, "test_fails", "test_label");
    }
}

#[test]
fn a_file_that_tests_would_find_by_a_pattern_is_a_blind_spot_until_it_is_included() {
    let home = Home::new();
    let test = label_test(&[
        "import glob",
        "for file in glob.glob('*.pem'): self.assertEqual(label(open(file).read()), 'Tea')",
    ]);
    let project = quick_shop(&home, "shop", &[LABELS, ("test_labels.py", &test)]);
    project.write("tea.pem", "tea");
    let harm = [FIX, ("labels.py", "title", "upper")];
    assert_verdict(
        &project.verify(&harm, &[]),
        "unproven",
        "darner allow --include tea.pem",
    );

    project.darner(&["allow", "--include", "tea.pem"]);
    assert_verdict(&project.verify(&harm, &[]), "rejected", "test_label");
}
