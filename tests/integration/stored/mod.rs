//! What was stored in each format still opens, whole. The files of a released format are never edited.
//!
//! Each has a small repository, a home that worked on it, that home's export and records, an
//! evaluation's results, and what some commands answered then. The answers lack `stale`, which
//! depends on the machine.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::members::clone;
use crate::shop::{assert_says, id};
use crate::support::{Home, Project};

const FORMATS: [&str; 2] = ["format-9", "format-12"];

pub(crate) fn stored(format: &str, file: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/integration");
    format!("{folder}/stored/{format}/{file}")
}

/// A later version may add fields, and nothing else.
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match then {
        Value::Object(fields) => {
            for (name, field) in fields {
                assert!(now.get(name).is_some(), "{place}/{name} is gone");
                assert_holds(&now[name], field, &format!("{place}/{name}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{place}");
            for (index, item) in items.iter().enumerate() {
                assert_holds(&now[index], item, &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

fn assert_exports_the_same(project: &Project<'_>, format: &str) {
    let cases =
        |text: String| Value::from_iter(text.lines().map(|it| it.parse::<Value>().unwrap()));
    let then = fs::read_to_string(stored(format, "cases.jsonl")).unwrap();
    assert_holds(&cases(project.darner(&["export"])), &cases(then), format);
}

fn with_stored_home<'a>(home: &'a Home, format: &str) -> Project<'a> {
    let project = clone(home, &stored(format, "shop.bundle"), "author");
    home.settings("");
    project.succeed(
        "tar",
        &["-C", "../data", "-xzf", &stored(format, "home.tar.gz")],
    );
    project
}

/// A waiting patch that was never challenged is not merged unread, whatever its route was.
fn with_todays_routes(then: &mut Value) {
    let is_waiting = then["verdict"] == "verified" && then["decision"].is_null();
    if is_waiting && then["risk"].is_object() && then.get("confidence").is_none() {
        then["risk"]["route"] = "confirm".into();
        then["risk"]["bars"] = ["Its confidence is not high."].into();
    }
    match then {
        Value::Object(fields) => fields.values_mut().for_each(with_todays_routes),
        Value::Array(items) => items.iter_mut().for_each(with_todays_routes),
        _ => {}
    }
}

/// `expected` may change the text of the stored answers.
fn assert_answers(project: &Project<'_>, format: &str, expected: impl Fn(String) -> String) {
    let answers = expected(fs::read_to_string(stored(format, "answers.json")).unwrap());
    let mut answers: Value = answers.parse().unwrap();
    with_todays_routes(&mut answers);
    for (command, then) in answers.as_object().unwrap() {
        assert_holds(
            &project.json(&Vec::from_iter(command.split(' '))),
            then,
            command,
        );
    }
}

#[test]
fn smoke_a_stored_home_answers_as_it_did_and_its_waiting_patch_lands() {
    for format in FORMATS {
        let home = Home::new();
        let project = with_stored_home(&home, format);
        assert_answers(&project, format, |it| it);
        assert_exports_the_same(&project, format);
        project.json(&["disk", "--clean"]);
        assert_exports_the_same(&project, format);
        let queue = project.json(&["queue"]);
        project.json(&["accept", id(&queue["defects"][0]["candidates"][0])]);
        assert!(project.read("tax.py").contains("net + tax"));
    }
}

#[test]
fn a_stored_export_and_stored_records_are_read() {
    for format in FORMATS {
        let home = Home::new();
        let project = clone(&home, &stored(format, "shop.bundle"), "lead");
        project.json(&["eval", "import", &stored(format, "cases.jsonl")]);
        assert_exports_the_same(&project, format);

        let records = stored(format, "records.bundle");
        let read = project.json(&["bundle", "read", &records]);
        assert_eq!(
            read["received"],
            fs::read_to_string(records).unwrap().lines().count()
        );
        assert_eq!(read["waiting"], 0);
    }
}

#[test]
fn stored_results_of_an_evaluation_are_compared() {
    let home = Home::new();
    let [first, last] = FORMATS.map(|it| stored(it, "baseline.json"));
    for file in [first, last] {
        let compared = (home.folder("anywhere", &[])).json(&["eval", "compare", &file, &file]);
        assert_eq!(
            compared["baseline"]["plan"]["subjects"]
                .as_array()
                .unwrap()
                .len(),
            2
        );
        assert_eq!(compared["is_regression"], false);
    }
}

#[test]
fn the_first_releases_settings_still_hold() {
    let home = Home::new();
    let project = with_stored_home(&home, "format-9");
    let settings = fs::read_to_string(stored("format-9", "settings.toml")).unwrap();
    home.settings(&settings.replace("/srv/shop", project.path.to_str().unwrap()));
    let listed = project.json(&["settings"])["settings"].take();
    let changed = listed.as_array().unwrap().iter();
    let changed = changed.filter_map(|it| Some((it["key"].as_str()?, it["value"].as_str()?)));
    let changed = std::collections::BTreeMap::from_iter(changed);
    for (key, value) in [
        ("watch.jobs", "3"),
        ("risk.auto_below", "0.2"),
        ("model.samples", "4"),
    ] {
        assert_eq!(changed.get(key), Some(&value), "{changed:?}");
    }
    assert_eq!(project.json(&["auto-merge"])["branch"], "main");
    assert_says(&project.json(&["allow"]), "SHOP_RATE");
    assert_says(&project.json(&["models"])["profiles"], "qwen2.5-coder");
}

#[test]
fn a_stored_models_examples_and_a_prompts_label_are_used() {
    let home = Home::new();
    let project = with_stored_home(&home, "format-12");
    let queue = project.json(&["queue"]);
    let waiting = &queue["defects"][0]["candidates"][0];
    project.json(&["accept", id(waiting)]);
    let proven = project.json(&["show", id(waiting)]);
    assert_ne!(proven["proof"]["id"], waiting["proof"]["id"]);
    let examples = proven["proof"]["challenge"]["examples"].as_array();
    assert_eq!(examples.unwrap().len(), 4);
    assert_says(
        &project.json(&["eval", "prompts"])["prompts"],
        "\"label\":\"first\"",
    );
}

#[test]
fn the_secrets_of_the_first_release_are_masked_however_often_the_upgrade_is_killed() {
    let (home, format) = (Home::new(), "format-9");
    let project = with_stored_home(&home, format);
    let (words, secret) = ("Lists differ", "DB_PASS=old0planted9 and");
    project.succeed(
        "python3",
        &[&stored(".", "plant.py"), "../data", words, secret],
    );
    assert_eq!(home.files_with("old0planted9").lines().count(), 5);

    for wait in (0..).map(|step| Duration::from_millis(10 * step)) {
        let mut command = project.darner_command(&["jobs"]);
        let mut upgrade = command.stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(wait);
        upgrade.kill().unwrap();
        if let Some(status) = upgrade.wait().unwrap().code() {
            assert_eq!(status, 0);
            break;
        }
    }
    assert_eq!(home.files_with("old0planted9"), "");

    let queue = project.json(&["queue"]).to_string();
    let start = queue.find("[REDACTED-").unwrap();
    let placeholder = queue[start..].split_inclusive(']').next().unwrap();
    let masked = |text: String| text.replace(words, &format!("{words} DB_PASS={placeholder} and"));
    assert_answers(&project, format, masked);
    // A masked record would be a second one for teammates who have the first.
    let bundle = project.json(&["bundle", "write", "../records"]);
    assert_says(&bundle["notes"], "Not sent");
    assert!(!project.read("../records").contains(words));

    // The backup is still whole, and in its own format.
    let inspect = "import sqlite3\n\
        old = sqlite3.connect('../data/backups/darner-9.db')\n\
        print(*old.execute('SELECT max(version) FROM _sqlx_migrations').fetchone())\n\
        try: sqlite3.connect('../data/darner.db').execute('UPDATE decisions SET reason = NULL')\n\
        except sqlite3.Error as refusal: print(refusal)";
    assert_eq!(
        project.succeed("python3", &["-c", inspect]),
        "9\ndecisions are append-only\n"
    );
    project.succeed(
        "sh",
        &[
            "-c",
            "cd ../data; rm darner.db*; cp backups/darner-9.db darner.db",
        ],
    );
    assert_answers(&project, format, masked);
    let queue = project.json(&["queue"]);
    project.json(&["accept", id(&queue["defects"][0]["candidates"][0])]);
    assert!(project.read("tax.py").contains("net + tax"));
}
