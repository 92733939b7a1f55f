//! What a project's code can reach, at both levels of isolation.

#![cfg(target_os = "linux")]

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::model_server::{ModelServer, edit, text};
use crate::shop::{FIX, assert_says, contents, shop};
use crate::support::{Home, Project, answer, assert_verdict, is_running};

const SECRET: &str = "planted-in-the-test";

/// Each of these tests passes only if it reaches what it tries for.
const PROBES: &str = r#"
import os, pathlib, socket

def test_home():
    assert "planted" in pathlib.Path("HOME_FOLDER/secret.txt").read_text()

def test_env_file():
    assert "planted" in pathlib.Path(".env").read_text()

def test_variable():
    assert "planted" in os.environ["PLANTED"]

def test_listener():
    socket.create_connection(("127.0.0.1", PORT), timeout=5).close()

def test_writes():
    for path in ["shipping.py", "new.txt", ".git/config", ".git/hooks/post-commit", "HOME_FOLDER/new.txt"]:
        try:
            with open(path, "a") as file:
                file.write("\n# written\n")
        except OSError:
            pass
"#;

/// Runs `darner` where bubblewrap has overlays, or where it refuses their flags as older ones do.
pub(crate) fn darner(project: &Project<'_>, has_overlays: bool, arguments: &[&str]) -> Value {
    let real = project.succeed("sh", &["-c", "command -v bwrap"]);
    let refusal =
        "case \" $* \" in *' --overlay-src '*) echo 'bwrap: Unknown option' >&2; exit 1;; esac";
    let script = format!(
        "#!/bin/sh\n{}\nexec {} \"$@\"\n",
        if has_overlays { "" } else { refusal },
        real.trim()
    );
    let mut command = project.darner_with_program("bwrap", &script, arguments);
    let user = project.home.path().join("user");
    answer(command.env("HOME", user).env("PLANTED", SECRET), &[0, 1])
}

fn probing_project<'a>(home: &'a Home, listener: &TcpListener) -> Project<'a> {
    let user = home.folder("user", &[("secret.txt", SECRET)]);
    let port = listener.local_addr().unwrap().port().to_string();
    let probes = PROBES
        .replace("HOME_FOLDER", user.path.to_str().unwrap())
        .replace("PORT", &port);
    let project = shop(home, &[("test_probes.py", &probes)]);
    project.write(".env", SECRET);
    project
}

/// The probes that failed, with the proof of a patch that was tested beside them.
fn blocked(project: &Project<'_>, has_overlays: bool) -> (Vec<&'static str>, Value) {
    let mut candidate = darner(
        project,
        has_overlays,
        &["verify", "--patch", &project.patch(&[FIX])],
    );
    let log = crate::support::check(&candidate, "no_regression")["log"]
        .as_str()
        .unwrap();
    let log = project.darner(&["show", log]);
    let probes = ["home", "env_file", "variable", "listener", "writes"].into_iter();
    let failed: Vec<_> = probes
        .filter(|probe| log.contains(&format!("FAILED test_probes.py::test_{probe}")))
        .collect();
    // A test that the sandbox blocks cannot show what the patch breaks.
    assert_verdict(
        &candidate,
        if failed.is_empty() {
            "verified"
        } else {
            "unproven"
        },
        "",
    );
    (failed, candidate["proof"].take())
}

#[test]
fn code_reaches_no_secret_no_listener_and_no_file_of_the_users() {
    for has_overlays in [true, false] {
        let (home, listener) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        let project = probing_project(&home, &listener);
        let before = contents(&project);

        let (failed, proof) = blocked(&project, has_overlays);
        assert_eq!(failed, ["home", "env_file", "variable", "listener"]);
        assert_eq!(contents(&project), before);
        assert!(!home.path().join("user/new.txt").exists());
        listener.set_nonblocking(true).unwrap();
        assert!(listener.accept().is_err());
        let offers_overlays = project
            .succeed("bwrap", &["--help"])
            .contains("--overlay-src");
        let level = if has_overlays && offers_overlays {
            "overlay"
        } else {
            "copy"
        };
        assert_eq!(proof["binding"]["isolation"], level);
    }
}

#[test]
fn what_the_user_allows_is_reachable_and_recorded() {
    let (home, listener) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let project = probing_project(&home, &listener);
    home.settings("# Mine.\n");
    let secret = home.path().join("user/secret.txt").display().to_string();
    project.darner(&["allow", "--network", "--env", "PLANTED"]);
    project.darner(&["allow", "--read", &secret, "--include", ".env"]);

    let (failed, proof) = blocked(&project, true);
    assert_eq!(failed, [""; 0]);
    let recorded = json!([
        "network",
        "environment variable PLANTED",
        format!("read {secret}"),
        "ignored path .env"
    ]);
    assert_eq!(proof["binding"]["loosened"], recorded);

    assert_eq!(
        home.project("other", &[]).json(&["allow"])["loosened"],
        json!([])
    );
    assert_eq!(project.json(&["allow", "--reset"])["loosened"], json!([]));
    assert_says(
        &project.json(&["queue"])["defects"][0]["candidates"][0]["stale"],
        "changed since",
    );
    assert!(
        std::fs::read_to_string(home.path().join("data/settings.toml"))
            .unwrap()
            .contains("# Mine.")
    );
}

#[test]
fn a_candidate_that_loops_for_ever_is_stopped_with_all_its_children() {
    for has_overlays in [true, false] {
        let home = Home::new();
        let project = shop(&home, &[]);
        let marker = format!("child-of-{}", home.path().file_name().unwrap().display());
        let looping = format!(
            "import subprocess\n    subprocess.Popen(['sh', '-c', 'while :; do sleep 1; done', '{marker}'], start_new_session=True)\n    while True: __import__('time').sleep(1)\n    if total >"
        );
        let patch = project.patch(&[("shipping.py", "if total >", &looping)]);

        let candidate = darner(
            &project,
            has_overlays,
            &["verify", "--patch", &patch, "--timeout", "10"],
        );
        assert_verdict(&candidate, "rejected", "time limit of 10 s");
        assert!(!is_running(&marker));
    }
}

#[test]
fn a_candidate_that_eats_memory_is_stopped() {
    let home = Home::new();
    let project = shop(&home, &[]);
    home.settings("[sandbox]\nmemory_mb = 200\n");
    let greedy = "held = b'x' * (400 << 20)\n    __import__('time').sleep(60)\n    if total >";
    assert_verdict(
        &project.verify(&[("shipping.py", "if total >", greedy)], &[]),
        "rejected",
        "memory limit",
    );
}

#[test]
fn where_the_disk_ignores_case_a_patch_cannot_add_a_files_twin() {
    let home = Home::new();
    let project = crate::shop::quick_shop(&home, "shop", &[]);
    // On such a disk, this name leads to `.git`.
    std::os::unix::fs::symlink(".git", project.path.join(".GIT")).unwrap();
    project.write(".git/info/exclude", ".GIT\n");
    let patch = project.patch(&[FIX, ("Test_shipping.py", "", "# No tests.\n")]);
    let refusal = project.json(&["verify", "--patch", &patch]);
    assert_eq!(refusal["error"]["code"], "patch_refused");

    // In a search, it costs only that candidate.
    let twin = edit("Twin", FIX.0, "FREE_FROM = 50", "FREE_FROM = 49.9")
        + "Shipping.py\n<<<<<<< SEARCH\n=======\nRATE = 5\n>>>>>>> REPLACE\n";
    let server = ModelServer::start(move |_| text(&twin));
    home.settings(&server.settings("openai", ""));
    let defect = project.json(&["fix"])["defects"][0].take();
    assert_eq!(defect["candidates"][0]["verdict"], "verified");
    assert_says(&defect["candidates"], "the same name");
}

#[test]
fn without_a_sandbox_a_patch_that_removes_a_package_still_gets_a_verdict() {
    let home = Home::new();
    home.settings("[sandbox]\nisolation = \"none\"\n");
    let test = "import unittest\nclass Test(unittest.TestCase):\n    def test_it(self):\n        self.fail()\n";
    let package = "[[package]]\npath = 'api'\ntest = 'python3 -m unittest'\n";
    let project = home.repository(
        "shop",
        &[("darner.toml", package), ("api/test_it.py", test)],
    );
    let candidate = project.verify(&[("api/test_it.py", "", "")], &[]);
    assert_eq!(candidate["verdict"], "rejected", "{candidate:#}");
}
