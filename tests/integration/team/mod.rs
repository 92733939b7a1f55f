//! One queue on several machines, in CI, and for other agents.

mod agents;
mod order;
#[cfg(target_os = "linux")]
mod pipelines;
mod records;
mod suggestions;
mod syncing;
#[cfg(target_os = "linux")]
mod workflows;

use serde_json::Value;

use crate::support::Project;

/// The one whose title holds `word`.
fn defect(project: &Project<'_>, word: &str) -> Value {
    let queue = project.json(&["queue", "--all"]);
    let mut all = queue["defects"].as_array().unwrap().iter();
    let found = all.find(|it| it["title"].as_str().unwrap().contains(word));
    found
        .unwrap_or_else(|| panic!("no {word} in {queue:#}"))
        .clone()
}

/// The project's records, as a bundle holds them.
pub(crate) fn records(project: &Project<'_>) -> Vec<Value> {
    project.json(&["bundle", "write", "../written.bundle"]);
    let record = |line: &str| serde_json::from_str(&line[41..]).unwrap();
    project
        .read("../written.bundle")
        .lines()
        .map(record)
        .collect()
}

fn bundle<'a>(records: impl IntoIterator<Item = &'a Value>) -> String {
    let line = |it: &Value| format!("{} {it}\n", darner_git::name_for(it.to_string().as_bytes()));
    records.into_iter().map(line).collect()
}

fn take_in(project: &Project<'_>, bundle: &str) -> Value {
    project.write("../taken.bundle", bundle);
    project.json(&["bundle", "read", "../taken.bundle"])
}

fn of_kind(records: &[Value], kind: &str) -> Value {
    records
        .iter()
        .find(|it| it["kind"] == kind)
        .unwrap()
        .clone()
}

/// A file beside the tests.
fn script(name: &str) -> String {
    format!(
        "{}/../../../tests/integration/team/{name}",
        env!("CARGO_MANIFEST_DIR")
    )
}

/// The path of a log in which only `module` fails.
fn failure_of(project: &Project<'_>, module: &str) -> String {
    let log = project
        .run("python3", &["-B", "-m", "unittest", module])
        .stderr;
    project.write("../failure.log", &String::from_utf8(log).unwrap());
    "../failure.log".to_owned()
}
