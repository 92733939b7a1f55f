//! A history that is small enough to count on paper.

use serde_json::{Value, json};

use crate::shop::{FIX, assert_says, id, quick_shop, verified_fix};
use crate::support::{Home, assert_error};

fn fraction(rate: &Value) -> String {
    format!("{}/{}", rate["count"], rate["of"])
}

#[test]
fn the_figures_match_a_history_of_two_defects_and_four_patches() {
    let home = Home::new();
    let project = quick_shop(&home, "=SUM(1,2)", &[]);
    assert!(project.darner(&["metrics"]).contains("no data"));
    assert_eq!(
        project.json(&["metrics"])["adoption"],
        json!({ "count": 0, "of": 0, "rate": null, "low": null, "high": null })
    );

    // One does not build, one breaks a test, one is turned down, and one lands and is reverted.
    project.verify(&[(FIX.0, FIX.1, "total >")], &[]);
    project.verify(&[(FIX.0, FIX.1, "total > 40")], &[]);
    let wide = project.verify(&[FIX, (FIX.0, "(total)", "(total, zone=None)")], &[]);
    assert_says(&wide["risk"]["bars"], "public interface");
    project.json(&["reject", id(&wide), "--category", "too-broad"]);
    let right = &verified_fix(&project);
    project.json(&["accept", right]);
    assert_eq!(fraction(&project.json(&["metrics"])["revert_rate"]), "0/1");
    project.json(&["revert", right]);
    // The second defect is never worked on.
    project.write("../crash.log", "Traceback (most recent call last):\n  File \"/app/shipping.py\", line 6, in shipping_cost\nTypeError: no\n");
    project.json(&["import", "../crash.log"]);

    let metrics = project.json(&["metrics", "--by", "kind"]);
    let funnel: Vec<_> = metrics["funnel"]
        .as_array()
        .unwrap()
        .iter()
        .map(fraction)
        .collect();
    assert_eq!(
        funnel,
        ["2/2", "1/2", "1/2", "1/2", "1/2", "1/2", "0/2"],
        "{metrics:#}"
    );
    let rates = [
        "build_rate",
        "test_rate",
        "machine_pass",
        "adoption",
        "revert_rate",
        "auto_merged",
        "screening",
    ];
    assert_eq!(
        rates.map(|it| fraction(&metrics[it])),
        ["3/4", "2/3", "2/4", "1/2", "1/1", "0/1", "0/0"]
    );
    assert_eq!(
        [&metrics["adoption"]["low"], &metrics["adoption"]["high"]],
        [0.0945, 0.9055]
    );
    assert_eq!(
        ["auto", "confirm"].map(|it| fraction(&metrics["routes"][it])),
        ["1/2", "1/2"]
    );
    assert_eq!(metrics["rejections"][0]["category"], "too_broad");
    assert_eq!(
        [
            &metrics["time_to_verified"]["of"],
            &metrics["time_to_decision"]["of"]
        ],
        [1, 1]
    );
    let crashes = &metrics["groups"][0];
    assert_eq!(
        (&crashes["name"], &crashes["adoption"]["rate"]),
        (&json!("crash"), &Value::Null)
    );
    assert_eq!(
        project.json(&["metrics", "--since", "2999-01-01"])["funnel"],
        json!([])
    );
    assert_error(
        &project.error(&["metrics", "--since", "01/02/2026"]),
        "bad_input",
        "01/02/2026",
    );

    let behind = |flags: &[&str]| {
        project.json(&[&["metrics", "--behind"], flags].concat())["defects"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(
        [
            &["received"][..],
            &["too-broad"],
            &["kept"],
            &["received", "--by", "kind", "--group", "crash"]
        ]
        .map(behind),
        [2, 1, 0, 1]
    );

    let csv = project.darner(&["metrics", "--csv", "--by", "repository"]);
    assert!(
        csv.contains("\n\"'=SUM(1,2)\",adoption,0.5,1,2,0.0945,0.9055\n"),
        "{csv}"
    );
    assert!(csv.contains("\n,screening,,0,0,,\n"), "{csv}");
}
