//! Records that are damaged, early, or not what they say.

use serde_json::{Value, json};

use super::{bundle, defect, of_kind, records, take_in};
use crate::members::{STOCK_FIX, clone, member, remote, shared_view};
use crate::shop::{assert_says, id};
use crate::support::{Home, assert_error};

fn with(record: &Value, pointer: &str, value: Value) -> Value {
    let mut changed = record.clone();
    *changed.pointer_mut(pointer).unwrap() = value;
    changed
}

#[test]
fn a_bad_record_is_set_aside_or_waits_and_the_rest_is_read() {
    let homes = [Home::new(), Home::new()];
    let url = remote(&homes[0], &[]);
    let (author, lead) = (
        member(&homes[0], &url, "author"),
        member(&homes[1], &url, "lead"),
    );
    let patch = author.verify(&[STOCK_FIX], &[]);
    let sound = records(&author);
    let (seen, proof) = (of_kind(&sound, "defect"), of_kind(&sound, "proof"));

    let cut_off = bundle([&seen]).replace("\"kind\"", "");
    let bad = [
        with(&seen, "/version", json!(3)),
        with(&seen, "/repository_id", json!("0".repeat(16))),
        with(&seen, "/defect_id", json!("../../x")),
        with(&seen, "/at", json!(i64::MAX)),
        with(&proof, "/proof/base_commit", json!("--output=x")),
        json!([]),
    ];
    let taken = take_in(&lead, &(cut_off + &bundle(bad.iter().chain([&proof]))));
    assert_eq!(
        (&taken["received"], &taken["waiting"]),
        (&json!(1), &json!(1))
    );
    assert_eq!(taken["notes"].as_array().unwrap().len(), 7);
    for words in [
        "newer Darner",
        "another repository",
        "does not fit its name",
        "cannot be",
    ] {
        assert_says(&lead.json(&["sync", "--status"])["set_aside"], words);
    }
    let nameless = take_in(&lead, &(bundle([&proof]) + "{}\n"));
    assert_says(&nameless["notes"], "The record 9e26dfee is set aside");
    lead.write("../notes.txt", "Not a bundle\n");
    assert_error(
        &lead.error(&["bundle", "read", "../notes.txt"]),
        "bad_input",
        "notes.txt",
    );

    // As Windows saves it.
    let taken = take_in(
        &lead,
        &format!("\u{feff}{}", bundle([&seen]).replace('\n', "\r\n")),
    );
    assert_eq!(taken["waiting"], 0);
    assert_eq!(shared_view(&lead), shared_view(&author));

    // Another change under the id of the one that the lead is reading, and commands that must not run.
    let other =
        std::fs::read_to_string(lead.patch(&[("stock.py", "have + sold", "abs(have - sold)")]))
            .unwrap();
    let mut later = with(&proof, "/at", json!(proof["at"].as_i64().unwrap() + 1));
    later["proof"]["id"] = json!("1".repeat(16));
    let marker = homes[1].path().join("ran");
    let mut commanding = with(
        &later,
        "/proof/binding/commands",
        json!([format!("touch {}", marker.display())]),
    );
    commanding["proof"]["id"] = json!("2".repeat(16));
    let from_the_future = with(&seen, "/at", json!(4_000_000_000_000_i64));
    let taken = take_in(
        &lead,
        &bundle([
            &with(&later, "/diff", json!(other)),
            &commanding,
            &from_the_future,
        ]),
    );
    assert_eq!(taken["waiting"], 2);
    assert_eq!(lead.json(&["sync", "--status"])["waiting"], 2);
    assert_eq!(
        defect(&lead, "test_stock")["candidates"][0]["diff"],
        patch["diff"]
    );
    lead.json(&["accept", id(&patch)]);
    assert!(lead.read("stock.py").contains("return have - sold") && !marker.exists());
}

#[test]
fn a_damaged_file_on_the_remote_is_reported_and_mended() {
    let homes: [_; 3] = std::array::from_fn(|_| Home::new());
    let url = remote(&homes[0], &[]);
    let author = clone(&homes[0], &url, "author");
    author.verify(&[STOCK_FIX], &[]);
    author.json(&["sync", "--enable", "--ref", "refs/heads/team"]);
    let careless = clone(&homes[1], &url, "careless");
    careless.git(&["switch", "--quiet", "team"]);
    careless.write(careless.git(&["ls-files"]).lines().next().unwrap(), "{");
    careless.commit("Tidy up");
    careless.git(&["push", "--quiet"]);

    let lead = clone(&homes[2], &url, "lead");
    assert_says(
        &lead.json(&["sync", "--enable", "--ref", "refs/heads/team"])["notes"],
        "damaged",
    );
    assert_eq!(author.json(&["sync"])["sent"], 1);
    assert_eq!(lead.json(&["sync"])["notes"], json!([]));
    assert_eq!(shared_view(&lead), shared_view(&author));
}

#[test]
fn a_record_with_a_secret_is_read_masked_and_never_passed_on() {
    let homes = [Home::new(), Home::new()];
    let url = remote(&homes[0], &[]);
    let (author, lead) = (
        member(&homes[0], &url, "author"),
        member(&homes[1], &url, "lead"),
    );
    author.verify(&[STOCK_FIX], &[]);
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    let leaky = with(
        &of_kind(&records(&author), "defect"),
        "/title",
        json!(secret),
    );
    assert_eq!(take_in(&lead, &bundle([&leaky]))["received"], 1);

    assert_says(&lead.json(&["queue"])["defects"][0]["title"], "[REDACTED-");
    let exchanged = lead.json(&["sync"]);
    assert_eq!(exchanged["sent"], 0);
    assert_says(&exchanged["notes"], "Not sent");
}
