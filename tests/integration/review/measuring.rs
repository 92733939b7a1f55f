use serde_json::{Value, json};

use super::review;
use crate::cart::{HARMLESS, HIDDEN_BUG, SHOWS_THE_BUG, cart, claim, test_with, true_claim};
use crate::model_server::{ModelServer, Purpose, text};
use crate::shop::{assert_says, id};
use crate::support::{Home, assert_error};

/// Precision, recall, F1 and hallucination.
fn figures(accuracy: &Value) -> [f64; 4] {
    [
        &accuracy["precision"]["rate"],
        &accuracy["recall"]["rate"],
        &accuracy["f1"],
        &accuracy["hallucination"]["rate"],
    ]
    .map(|it| it.as_f64().unwrap())
}

#[test]
fn marks_become_cases_on_which_a_prompt_is_measured_with_and_without_the_check() {
    let server = ModelServer::start(|heard| {
        let mut order = claim(15, "percent * total", "other", "The order reads badly.");
        order["category"] = "style".into();
        let claims = match heard.says("Look twice.") {
            true => json!([
                true_claim(),
                claim(
                    15,
                    "percent * total",
                    "other",
                    "A percentage over 100 gives a negative total."
                )
            ]),
            false => json!([
                true_claim(),
                order,
                claim(40, "tax", "other", "Invented."),
                claim(50, "fee", "other", "Invented too.")
            ]),
        };
        match heard.purpose {
            Purpose::Detect => text(claims.to_string()),
            Purpose::Check => test_with(SHOWS_THE_BUG.1),
            _ => text(""),
        }
    });
    let home = Home::new();
    home.settings(&server.settings("openai", ""));
    let project = cart(&home, &[]);
    let found = review(&project, &[HIDDEN_BUG, HARMLESS], &[]);
    project.json(&["findings", "mark", id(&found["issues"][0]), "--right"]);
    project.json(&["findings", "mark", id(&found["issues"][1]), "--wrong"]);
    assert_error(
        &project.error(&["findings", "add", id(&found), "cart.py:99", "Nothing"]),
        "bad_input",
        "99",
    );
    project.json(&[
        "findings",
        "add",
        id(&found),
        "cart.py:15",
        "It can go below zero.",
    ]);
    let exported = project.darner(&["export", "--reviews", "--set", "marks"]);
    let case: Value = serde_json::from_str(&exported).unwrap();
    assert_eq!(
        (
            &case["label_source"],
            case["expected"].as_array().unwrap().len()
        ),
        (&json!("person"), 2)
    );

    let before = project.json(&["eval", "run", "--set", "marks", "--name", "before"]);
    let scores = &before["reviews"][0];
    assert_eq!(figures(&scores["rows"][0]["checked"]), [0.5, 0.5, 0.5, 0.0]);
    assert_eq!(
        figures(&scores["rows"][0]["unchecked"]),
        [0.25, 0.5, 1.0 / 3.0, 0.5]
    );
    let by_category: Vec<_> = (1..=4)
        .map(|at| figures(&scores["rows"][at]["checked"])[0])
        .collect();
    assert_eq!(by_category, [1.0, 1.0, 1.0, 0.0]);
    assert_eq!(
        (
            &scores["false_hidden"]["count"],
            &scores["false_hidden"]["of"]
        ),
        (&json!(2), &json!(3))
    );
    project.write(
        "../detect.jinja",
        &(project.darner(&["eval", "prompt", "detect"]) + "Look twice.\n"),
    );
    project.json(&[
        "eval",
        "run",
        "--set",
        "marks",
        "--name",
        "after",
        "--prompt",
        "detect=../detect.jinja",
    ]);
    let comparison = project.json(&["eval", "compare", "before", "after"]);
    assert_eq!(comparison["standing"], "strictly_better");
    assert_says(&comparison["summary"], "Too few cases");
    assert_eq!(
        project.json(&["eval", "compare", "after", "before"])["is_regression"],
        true
    );

    let elsewhere = Home::new();
    let other = elsewhere.folder("empty", &[("cases.jsonl", &exported)]);
    assert_eq!(other.json(&["eval", "import", "cases.jsonl"])["added"], 1);
    assert_eq!(
        other.darner(&["export", "--reviews", "--set", "marks"]),
        exported
    );
}

#[test]
fn the_starter_set_runs_outside_any_repository_and_is_reported_as_a_model_s() {
    let home = Home::new();
    let anywhere = home.folder("empty", &[]);
    let report = anywhere.json(&["eval", "run", "--set", "starter", "--shard", "1/16"]);
    assert_eq!(
        (&report["skipped"], &report["done"], &report["planned"]),
        (&json!([]), &json!(4), &json!(64))
    );
    let [scores] = &report["reviews"].as_array().unwrap()[..] else {
        panic!("{report:#}")
    };
    assert_eq!(
        (&scores["label_source"], &scores["classified"]["count"]),
        (&json!("model"), &json!(4))
    );

    let case = anywhere
        .darner(&["export", "--reviews"])
        .lines()
        .next()
        .unwrap()
        .replace("\"README.md\"", "\"../README.md\"");
    anywhere.write("case.jsonl", &case);
    assert_says(
        &anywhere.error(&["eval", "import", "case.jsonl"]),
        "no path inside a project",
    );
}
