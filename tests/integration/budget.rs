//! What a repair shows before it ends, and how `--budget` ends it.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::model_server::ModelServer;
use crate::shop::{FIX, assert_says, shop};
use crate::support::{Home, SHIPPING, assert_verdict, is_running};

#[test]
fn a_patch_can_be_read_and_accepted_while_its_search_goes_on() {
    let home = Home::new();
    let files = [
        ("rate.py", "def rate():\n    return 4\n"),
        (
            "test_it.py",
            "from rate import rate\n\ndef test_rate():\n    assert rate() == 5\n",
        ),
    ];
    let project = home.project("rate", &files);
    let (_server, hold) = ModelServer::holding(&home);
    let mut fix = project.darner_command(&["fix"]);
    let mut fix = (fix.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()).unwrap();
    let mut progress = BufReader::new(fix.stderr.take().unwrap()).lines();
    let news = progress.find_map(|line| Some(line.ok()?.split_once("`darner show ")?.1.to_owned()));
    let id = &news.unwrap()[..8];

    let defect = project.json(&["queue"])["defects"][0].take();
    assert_eq!(defect["status"], "running");
    assert_verdict(&defect["candidates"][0], "verified", "test_rate");
    assert_says(&defect["candidates"][0]["confidence"], "has not ended");
    project.json(&["accept", id]);
    drop(hold);
    progress.for_each(drop);
    fix.wait().unwrap();

    let defect = project.json(&["queue", "--all"])["defects"][0].take();
    assert_eq!(defect["status"], "fixed");
    assert!(
        defect["candidates"][0]["id"]
            .as_str()
            .unwrap()
            .starts_with(id)
    );
    assert_says(&defect["candidates"][0]["decision"], "accepted");
    assert!(project.tests_pass());
}

#[test]
fn a_budget_that_cannot_hold_a_proof_says_so_and_still_gives_the_defect() {
    let home = Home::new();
    let slow = "import time\n\ndef test_waits():\n    time.sleep(1)\n";
    let project = shop(&home, &[("test_waits.py", slow)]);
    let output = project.darner_command(&["fix", "--budget", "2"]).output();
    let progress = String::from_utf8(output.unwrap().stderr).unwrap();
    let [refusal, cause] = ["cannot hold", "likeliest cause"].map(|it| progress.find(it).unwrap());
    assert!(refusal < cause, "{progress}");
    let report = project.json(&["fix", "--fresh", "--budget", "2"]);
    assert_eq!(report["tried"], 0);
    let defect = &report["defects"][0];
    assert_eq!(defect["reproduction"], "real");
    assert_says(&defect["search"]["notes"], "cannot hold one candidate");
}

#[test]
fn the_budget_ends_a_proof_that_has_begun() {
    let home = Home::new();
    // It runs none of the code, so screening leaves it out and only a proof meets it.
    let waits = "import time\n\ndef test_waits():\n    if open('shipping.py').read() != open('original.txt').read():\n        time.sleep(3600)\n";
    let files = [
        ("test_waits.py", waits),
        ("original.txt", SHIPPING.1),
        ("darner.toml", "timeout = 3600\n"),
    ];
    let report = shop(&home, &files).json(&["fix", "--budget", "15"]);
    let defect = &report["defects"][0];
    assert_eq!(defect["status"], "no_fix");
    assert_says(&defect["search"]["notes"], "The budget ended");
}

#[test]
fn more_failures_than_get_a_full_traceback_are_one_defect_with_one_patch() {
    let test = |it| {
        format!(
            "def test_{it}():\n    assert total({it}, 3) == {}\n",
            it + 3
        )
    };
    let tests = String::from("from sums import total\n") + &String::from_iter((1..=30).map(test));
    let home = Home::new();
    let files = [
        ("sums.py", "def total(a, b):\n    return a - b\n"),
        ("test_it.py", &tests),
    ];
    let report = home.project("sums", &files).json(&["fix"]);
    assert_says(&report["summary"], "1 of 1 defect with a verified patch");
    let candidate = &report["defects"][0]["candidates"][0];
    assert_verdict(candidate, "verified", "30 tests");
    assert!(candidate["merit"]["early"].is_null(), "{candidate:#}");
}

#[test]
fn a_proof_runs_the_suite_once_for_each_tree() {
    let home = Home::new();
    let project = shop(&home, &[]);
    for suites in [2, 3] {
        assert_verdict(&project.verify(&[FIX], &[]), "verified", "");
        assert_eq!(home.starts_of(" -m pytest"), suites);
    }
}

#[test]
fn sigterm_ends_a_run_and_its_test() {
    let home = Home::new();
    let marker = format!("{}-waits", home.path().display());
    let waits = format!(
        "import subprocess\n\ndef test_waits():\n    subprocess.run(['sh', '-c', 'sleep 3600; :', '{marker}'])\n"
    );
    let project = shop(&home, &[("test_waits.py", &waits)]);
    let mut fix = project.darner_command(&["fix"]);
    let mut fix = fix.stderr(Stdio::null()).spawn().unwrap();
    while !is_running(&marker) {
        assert!(fix.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    project.succeed("sh", &["-c", &format!("kill -TERM {}", fix.id())]);
    assert_eq!(fix.wait().unwrap().code(), Some(2));
    assert!(!is_running(&marker));
}
