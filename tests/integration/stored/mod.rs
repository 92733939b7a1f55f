//! What was stored in each format still opens, whole. The folders beside this file are never edited.
//!
//! Each has a small repository, a home that worked on it, that home's export and records, and what
//! some commands answered then, less `stale`, which depends on the machine.

use std::fs;

use serde_json::Value;

use crate::members::clone;
use crate::shop::id;
use crate::support::{Home, Project};

const FORMATS: [&str; 1] = ["format-9"];

fn stored(format: &str, file: &str) -> String {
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

#[test]
fn a_stored_home_answers_as_it_did_and_its_waiting_patch_lands() {
    for format in FORMATS {
        let home = Home::new();
        let project = clone(&home, &stored(format, "shop.bundle"), "author");
        home.settings("");
        project.succeed(
            "tar",
            &["-C", "../data", "-xzf", &stored(format, "home.tar.gz")],
        );

        let answers = fs::read_to_string(stored(format, "answers.json")).unwrap();
        for (command, then) in answers.parse::<Value>().unwrap().as_object().unwrap() {
            assert_holds(
                &project.json(&Vec::from_iter(command.split(' '))),
                then,
                command,
            );
        }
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
