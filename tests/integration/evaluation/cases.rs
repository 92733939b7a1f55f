use serde_json::{Value, json};

use super::{clone, column, lines, run, score};
use crate::labels::{BROKEN, labels, reworded, right, settings, two_models, write_test};
use crate::shop::{assert_says, id};
use crate::support::{Home, Project, assert_error, tool};

const SECRET: &str = concat!("ghp", "_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");

fn verify(project: &Project<'_>, line: &str) -> String {
    id(&project.verify(&[("apple.py", BROKEN, line)], &[])).to_owned()
}

fn export(project: &Project<'_>, flags: &[&str]) -> Value {
    lines(&project.darner(&[&["export"], flags].concat()))
}

#[test]
fn smoke_decisions_become_cases_that_travel_unchanged_and_run_elsewhere() {
    let (home, elsewhere, server) = (Home::new(), Home::new(), two_models());
    let project = labels(&home, "labels");
    // Left uncommitted, so the case has to carry it.
    write_test(&project, "apple");
    let leaky = verify(
        &project,
        &format!("    token = '{SECRET}'\n{}", right("apple")),
    );
    project.json(&["reject", &leaky, "--reason", "=1+1, \"no\""]);
    let first = verify(&project, &reworded("apple"));
    let edited = project.json(&[
        "edit",
        &first,
        "--patch",
        &project.patch(&[("apple.py", BROKEN, &right("apple"))]),
    ]);
    assert_eq!(column(&export(&project, &[]), "decision"), ["rejected"]);
    assert_eq!(
        column(&export(&project, &["--decision", "edited"]), "actor"),
        ["Test <test@example.com>"]
    );
    project.json(&["reject", id(&edited), "--reason", "style"]);
    project.json(&["accept", id(&edited)]);

    let text = project.darner(&["export"]);
    let cases = lines(&text);
    assert!(!text.contains(SECRET));
    assert_eq!(column(&cases, "decision"), ["rejected", "accepted"]);
    assert_eq!(cases[0]["bug_id"], cases[1]["bug_id"]);
    assert_eq!(column(&cases[1]["superseded"], "reason"), ["style"]);
    assert_eq!(cases[1]["candidates"].as_array().unwrap().len(), 2);
    assert_says(&cases[1]["base_patch"], "test_apple.py");
    let manual = include_str!("../../../docs/evaluation.md");
    let pairs = export(&project, &["--format", "pairs"]);
    let instances = export(&project, &["--format", "swe-bench"]);
    for field in [&cases, &pairs, &instances]
        .iter()
        .flat_map(|it| it[0].as_object().unwrap().keys())
    {
        assert!(
            manual.contains(&format!("`{field}`")),
            "{field} is not documented"
        );
    }
    assert_eq!(
        (column(&pairs, "rejected_id"), &pairs[0]["chosen"]),
        (vec![json!(first)], &edited["diff"])
    );
    assert_eq!(
        column(
            &export(
                &project,
                &["--decision", "accepted", "--since", "2020-01-01"]
            ),
            "id"
        ),
        [id(&edited)]
    );
    assert_eq!(export(&project, &["--until", "2020-01-01"]), json!([]));
    assert_eq!(export(&project, &["--split", "blind"]), json!([]));

    for format in ["jsonl", "swe-bench", "pairs", "csv"] {
        project.write(
            &format!("../{format}.txt"),
            &project.darner(&["export", "--format", format]),
        );
    }
    let load = "import datasets, pandas\n\
        for name in 'jsonl', 'swe-bench', 'pairs', 'csv':\n    \
            kind, file = 'csv' if name == 'csv' else 'json', f'../{name}.txt'\n    \
            frame = pandas.read_csv(file) if kind == 'csv' else pandas.read_json(file, lines=True)\n    \
            print(len(frame), len(datasets.load_dataset(kind, data_files=file)['train']), end=' ')\n\
        print(frame.reason[0])";
    let loaded = project
        .command(tool("readers/bin/python"), &["-c", load])
        .env("HF_HUB_OFFLINE", "1")
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8_lossy(&loaded.stdout),
        "2 2 1 1 1 1 2 2 '=1+1, \"no\"\n",
        "{loaded:?}"
    );

    let other = clone(&project, &elsewhere);
    other.write(
        "../cases.jsonl",
        &format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")),
    );
    assert_eq!(
        other.json(&["eval", "import", "../cases.jsonl"]),
        json!({"added": 2, "superseding": 0, "known": 0})
    );
    assert_eq!(other.darner(&["export"]), text);
    elsewhere.settings(&settings(&server, &["good"]));
    assert_eq!(score(&run(&other, &[]), "agreement"), "1/1");
    other.json(&["allow", "--network"]);
    assert_says(&run(&other, &[])["skipped"], "--trust-imported");

    project.json(&["revert", id(&edited)]);
    other.write("../later.jsonl", &project.darner(&["export"]));
    assert_eq!(
        other.json(&["eval", "import", "../later.jsonl"])["superseding"],
        1
    );
    assert_eq!(
        other.json(&["eval", "import", "../cases.jsonl"])["known"],
        2
    );
    assert_eq!(
        column(&export(&other, &[]), "decision"),
        ["rejected", "reverted"]
    );

    let good = text
        .lines()
        .next()
        .unwrap()
        .replace(&leaky, "0123456789abcdef");
    for (bad, words) in [
        (
            "{\"schema\": 2}".to_owned(),
            "Line 2 has schema 2, from a newer Darner",
        ),
        (good[..50].to_owned(), "Line 2 is no case"),
        (pairs[0].to_string(), "missing field"),
        (
            good.replace(cases[0]["repository_id"].as_str().unwrap(), "../../etc"),
            "is not an id",
        ),
    ] {
        other.write("../bad.jsonl", &format!("{good}\n{bad}\n"));
        assert_says(&other.error(&["eval", "import", "../bad.jsonl"]), words);
    }
    assert_eq!(export(&other, &[]).as_array().unwrap().len(), 2);
}

#[test]
fn the_blind_set_gives_totals_only_and_counts_each_use() {
    let (home, server) = (Home::new(), two_models());
    let project = labels(&home, "labels");
    home.settings(&settings(&server, &["good"]));
    write_test(&project, "apple");
    project.commit("Test the apple");
    let add = |line: &str| {
        project.json(&[
            "eval",
            "add",
            "--split",
            "blind",
            "--patch",
            &project.patch(&[("apple.py", BROKEN, line)]),
        ])
    };
    assert_error(&add("    return name.title()")["error"], "not_verified", "");
    let fixes = ["", "  # Or so"].map(|it| add(&(right("apple") + it)));
    assert_ne!(fixes[0]["id"], fixes[1]["id"]);
    assert_eq!(fixes[0]["bug_id"], fixes[1]["bug_id"]);
    assert_says(&project.error(&["eval", "run"]), "No case that can be run");

    let estimate = project.json(&[
        "eval",
        "run",
        "--split",
        "blind",
        "--repeats",
        "3",
        "--dry-run",
    ]);
    assert_eq!(estimate["trials"], 3);
    assert_eq!(project.json(&["eval", "splits"])["blind_uses"], 0);

    let report = run(&project, &["--split", "blind", "--out", "../blind.json"]);
    assert_eq!(score(&report, "verified"), "1/1");
    assert!(!report.to_string().contains("apple"), "{report:#}");
    let trial =
        serde_json::from_str::<Value>(&project.read("../blind.json")).unwrap()["trials"][0].take();
    assert_eq!((&trial[0]["diff"], &trial[1]), (&Value::Null, &json!([])));
    for arguments in [
        ["eval", "grid", id(&report["run"])],
        ["eval", "grid", "../blind.json"],
        ["eval", "show", id(&trial[0])],
    ] {
        assert_says(&project.error(&arguments), "totals only");
    }
    let call = project.json(&["calls"])["calls"][0].take();
    assert!(!project.darner(&["show", id(&call)]).contains("apple"));
    project.json(&["eval", "compare", id(&report["run"]), id(&report["run"])]);
    let said = |flags| String::from_utf8(project.darner_command(flags).output().unwrap().stderr);
    assert_eq!(project.darner(&["export"]), "");
    assert!(
        said(&["export", "--split", "blind"])
            .unwrap()
            .contains("use of the blind set")
    );
    let of_none = said(&["export", "--decision", "reverted"]).unwrap();
    assert!(of_none.contains("no such case"), "{of_none}");
    assert_eq!(project.json(&["eval", "splits"])["blind_uses"], 3);
}

#[test]
fn an_imported_case_says_what_this_machine_lacks_to_run_it() {
    let (home, elsewhere) = (Home::new(), Home::new());
    let project = super::mined(&home, 2);
    let outside = elsewhere.folder("outside", &[("cases.jsonl", &project.darner(&["export"]))]);
    outside.json(&["eval", "import", "cases.jsonl"]);
    let obstacles = || {
        let mut all = column(&outside.json(&["eval", "cases"])["cases"], "obstacle");
        all.retain(|it| !it.is_null());
        all
    };
    assert_eq!(obstacles().len(), 2);
    assert_says(&obstacles()[0], "No clone of");

    let first = project.git(&["rev-list", "--max-parents=0", "HEAD"]);
    project.git(&["branch", "first", &first]);
    let url = format!("file://{}", project.path.display());
    outside.git(&["clone", "--single-branch", "--branch", "first", &url, "old"]);
    outside.json(&["add", "--repo", "old"]);
    assert_eq!(obstacles().len(), 1);
    assert_says(&obstacles()[0], "lacks the commit");

    outside.git(&["-C", "old", "fetch", "origin", "HEAD"]);
    assert!(obstacles().is_empty());
}
