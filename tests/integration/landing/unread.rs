//! Patches that a person must read, whoever made them.

use super::commits;
use crate::shop::{FIX, assert_says, quick_shop};
use crate::support::{Home, assert_verdict};

#[test]
fn a_patch_that_undoes_a_recent_commit_is_not_merged() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    project.edit(&[FIX]);
    project.commit("Ship 50 free");
    project.edit(&[(FIX.0, FIX.2, FIX.1)]);
    project.commit("Charge for an order of exactly 50");
    project.edit(&[(FIX.0, "FLAT_RATE = 5", "FLAT_RATE = 5\nCURRENCY = 'EUR'")]);
    project.commit("Name the currency");
    project.json(&["auto-merge", "on"]);

    let best = project.json(&["fix", "--no-model", "--budget", "120"])["defects"][0]["candidates"]
        [0]
    .take();
    assert_verdict(&best, "verified", "");
    assert_says(&best["risk"]["bars"], "Charge for an order of exactly 50");
    assert_eq!(commits(&project), "4");

    let url = format!("file://{}", project.path.display());
    project.git(&["clone", "--quiet", "--depth=1", &url, "../shallow"]);
    let shallow = home.folder("shallow", &[]);
    let patch = shallow.json(&["verify", "--patch", &project.patch(&[FIX])]);
    assert_says(&patch["risk"]["bars"], "lacks part of the history");
}

#[test]
fn a_patch_that_writes_the_expected_value_needs_a_person() {
    let home = Home::new();
    let test = "const { test } = require('node:test');\ntest('leap year', () => require('node:assert').equal(require('./days')(2024), 29));\n";
    let project = home.repository(
        "days",
        &[
            (
                "package.json",
                r#"{ "scripts": { "test": "node --test" } }"#,
            ),
            (
                "days.js",
                "module.exports = (year) => {\n  return 28;\n};\n",
            ),
            ("days.test.js", test),
        ],
    );
    let patch = project.verify(&[("days.js", "28", "28 + 1")], &[]);
    assert_ne!(patch["risk"]["route"], "auto");
    assert_says(&patch["confidence"]["reasons"], "the fixed value `28 + 1`");
    assert_says(
        &project.json(&["accept", "--all"])["left_out"],
        "the fixed value",
    );
}
