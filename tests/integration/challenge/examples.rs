//! The tests that a model writes for a defect, without sight of any patch.

use serde_json::json;

use super::{assert_stopped, assert_survives};
use crate::model_server::{ModelServer, Purpose, Say, edit, example, text};
use crate::shop::{assert_says, id};
use crate::support::{Edit, Home, Project, assert_verdict};

const OLD: &str = "    return year % 4 == 0";
const INCOMPLETE: Edit<'_> = (
    "dates.py",
    OLD,
    "    return year % 4 == 0 and year % 100 != 0",
);
const RIGHT: Edit<'_> = (
    "dates.py",
    OLD,
    "    return year % 400 == 0 or year % 4 == 0 and year % 100 != 0",
);

fn dates(home: &Home) -> Project<'_> {
    let tests = "\
import unittest
from dates import is_leap

class Dates(unittest.TestCase):
    def test_century(self):
        self.assertEqual([is_leap(1900), is_leap(1904)], [False, True])
";
    let source = format!("def is_leap(year):\n{OLD}\n");
    let quick = ("darner.toml", "test = 'python3 -m unittest'\n");
    home.project(
        "dates",
        &[("dates.py", &source), ("test_dates.py", tests), quick],
    )
}

/// Each year with what the model says it does today, and what it expects.
fn examples(years: &[(u32, &str, &str)]) -> Say {
    let test = |(year, today, expected): &(u32, &str, &str)| {
        let code =
            format!("def test_{year}(self):\n    self.assertEqual(is_leap({year}), {expected})");
        example(today, (&format!("is_leap({year})"), expected), &code)
    };
    text(String::from_iter(years.iter().map(test)))
}

const SOUND: [(u32, &str, &str); 4] = [
    (2100, "fails", "False"),
    (2000, "passes", "True"),
    (2024, "passes", "True"),
    (2023, "passes", "False"),
];

#[test]
fn smoke_one_call_challenges_every_patch_and_its_tests_can_be_kept() {
    let home = Home::new();
    let project = dates(&home);
    // The base shows that the model is mistaken about the first, and that the second is broken.
    let unsound = [(2021, "passes", "True"), (2200, "fails", "missing")];
    let server = ModelServer::start(move |_| examples(&[&SOUND[..], &unsound].concat()));
    home.settings(&server.settings("openai", ""));
    assert_survives(&project.verify(&[INCOMPLETE], &["--no-model"]), "medium");
    assert!(server.all().is_empty());

    let wrong = project.verify(&[INCOMPLETE], &[]);
    let found = assert_stopped(&wrong, "failed_example");
    assert_eq!(
        json!([found["input"], found["expected"], found["got"]]),
        json!(["is_leap(2000)", "True", "gives False"])
    );
    let right = project.verify(&[RIGHT], &[]);
    assert_survives(&right, "high");
    let [asked] = &server.all()[..] else {
        panic!("The model was not asked once.")
    };
    assert!(asked.says(OLD) && !asked.says("% 100"));

    // The examples stay with the defect, also when no model is there any more.
    home.settings("");
    assert_stopped(&project.json(&["prove", id(&wrong)]), "failed_example");
    let held = project.json(&["examples", id(&right)])["examples"].take();
    assert_eq!(held.as_array().unwrap().len(), SOUND.len());
    let tested = project.json(&["examples", id(&right), "--add"]);
    assert_survives(&tested, "high");
    project.json(&["accept", id(&tested)]);
    assert!(
        project.read("test_dates.py").contains(
            "\n\n    def test_2000(self):\n        self.assertEqual(is_leap(2000), True)\n"
        )
    );
    project.succeed("python3", &["-B", "-m", "unittest"]);
}

#[test]
fn a_wrong_example_is_lifted_for_all_of_the_defects_patches() {
    let home = Home::new();
    let project = dates(&home);
    let server =
        ModelServer::start(|_| examples(&[&SOUND[..], &[(1800, "passes", "True")]].concat()));
    home.settings(&server.settings("openai", ""));
    let reworded = (
        RIGHT.0,
        OLD,
        "    return year % (4 if year % 100 else 400) == 0",
    );
    let [one, other] = [RIGHT, reworded].map(|it| project.verify(&[it], &[]));
    let example = assert_stopped(&one, "failed_example")["id"]
        .as_str()
        .unwrap();
    assert!(
        project
            .darner(&["show", id(&one)])
            .contains(&format!("--wrong {example}"))
    );

    assert_verdict(
        &project.json(&["examples", id(&one), "--wrong", example]),
        "verified",
        "",
    );
    assert_verdict(&project.json(&["show", id(&other)]), "verified", "");
}

#[test]
fn a_counterexample_goes_back_to_the_model_and_the_search_goes_on() {
    let home = Home::new();
    let project = dates(&home);
    let patch = |(file, old, new): Edit<'_>| text(edit("Mind the centuries", file, old, new));
    let server = ModelServer::start(move |heard| match heard.purpose {
        Purpose::Sample => patch(INCOMPLETE),
        Purpose::Again => patch(RIGHT),
        Purpose::Challenge => examples(&SOUND),
        _ => text("No opinion."),
    });
    home.settings(&server.settings("openai", "[model]\nsamples = 1"));
    let defect = project.json(&["fix"])["defects"][0].take();
    assert_survives(&defect["candidates"][0], "high");
    assert_says(&defect["candidates"][0]["diff"], "% 400");
    assert!(
        server.heard(Purpose::Again)[0]
            .says("Input: `is_leap(2000)`. Expected: True. Got: gives False.")
    );
    assert_eq!(server.heard(Purpose::Challenge).len(), 1);
}

#[test]
fn a_counterexample_goes_back_to_the_users_own_agent() {
    let home = Home::new();
    let project = dates(&home);
    let server = ModelServer::start(|_| examples(&SOUND));
    let write =
        |(_, _, line): Edit<'_>| format!("printf 'def is_leap(year):\\n%s\\n' '{line}' > dates.py");
    let command = format!(
        "if grep -q 2000 $DARNER_TASK_FILE; then {}; else {}; fi",
        write(RIGHT),
        write(INCOMPLETE)
    );
    home.settings(&server.settings(
        "openai",
        &format!("[agent.own]\ncommand = {}", json!(command)),
    ));
    let best = project.json(&["fix"])["defects"][0]["candidates"][0].take();
    assert_survives(&best, "high");
    assert_eq!(best["origin"], "your agent own");
}

#[test]
fn a_model_that_fails_leaves_the_challenge_to_the_varied_inputs() {
    let home = Home::new();
    let project = dates(&home);
    let server = ModelServer::start(|_| Say::Status(401, json!({})));
    home.settings(&server.settings("openai", ""));
    let candidate = project.verify(&[RIGHT], &[]);
    assert_survives(&candidate, "medium");
    assert_says(&candidate["proof"]["notes"], "No model wrote tests");
}
