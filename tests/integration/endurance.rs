//! Kills and a lost checkout lose nothing. `KILLS` sets how many there are of each command.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use fastrand::Rng;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::members::{SHIPPING_FIX, STOCK_FIX, member, remote};
use crate::shop::{assert_says, id, quick_shop, verified_fix};
use crate::support::{Home, Project, is_running};

/// Stops the command at a random moment of the time that it `takes`. Gives whether it was still running.
fn stop(
    project: &Project<'_>,
    arguments: &[&str],
    signal: Signal,
    takes: Duration,
    rng: &mut Rng,
) -> bool {
    let mut command = project.darner_command(arguments);
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    std::thread::sleep(takes.mul_f64(rng.f64()));
    let was_running = child.try_wait().unwrap().is_none();
    if was_running {
        kill_process(Pid::from_child(&child), signal).unwrap();
    }
    child.wait().unwrap();
    let (folder, started) = (project.home.path().to_str().unwrap(), Instant::now());
    while is_running(folder) {
        assert!(
            started.elapsed().as_secs() < 60,
            "a process is left of {arguments:?}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
    was_running
}

/// Everything in the home, put back as it was at first.
fn restore(project: &Project<'_>, copy: &Home) {
    let script = r#"chmod -R u+rwX "$0" && find "$0" -mindepth 1 -delete && cp -a "$1"/. "$0""#;
    let mut shell = project.home.command("sh");
    shell.args(["-c", script]);
    shell.args([project.home.path(), copy.path()]);
    assert!(shell.status().unwrap().success());
}

#[test]
fn a_kill_at_any_moment_loses_nothing_and_work_resumes() {
    let kills = std::env::var("KILLS").map_or(2, |it| it.parse().unwrap());
    let (home, copy) = (Home::new(), Home::new());
    let project = member(&home, &remote(&home, &[("notes.txt", "one\n")]), "author");
    let rejection = project.json(&[
        "reject",
        id(&project.verify(&[SHIPPING_FIX], &[])),
        "--reason",
        "style",
    ]);
    let patch = project.verify(&[STOCK_FIX], &[]);
    project.write("notes.txt", "staged\n");
    project.git(&["add", "notes.txt"]);
    project.succeed("cp", &["-a", "../.", copy.path().to_str().unwrap()]);

    let accept = ["accept", id(&patch)];
    for arguments in [
        &["fix", "--budget", "2"][..],
        &accept,
        &["sync"],
        &["queue"],
    ] {
        let is_first_start = arguments == ["queue"];
        let make_ready = || {
            restore(&project, &copy);
            if is_first_start {
                project.succeed("sh", &["-c", "rm ../data/darner.db*"]);
            }
        };
        make_ready();
        let started = Instant::now();
        project.json(arguments);
        let (takes, mut hits) = (started.elapsed(), 0);
        for seed in 0..kills {
            make_ready();
            let signal = if seed % 6 == 1 {
                Signal::INT
            } else {
                Signal::KILL
            };
            hits += u32::from(stop(
                &project,
                arguments,
                signal,
                takes,
                &mut Rng::with_seed(seed),
            ));
            let resumed = project.json(arguments);
            let context = format!("{arguments:?}, seed {seed}: {resumed}");
            assert!(
                resumed["error"].is_null() || resumed["error"]["code"] == "already_decided",
                "{context}"
            );
            assert_eq!(
                project.git(&["status", "--porcelain"]),
                "M  notes.txt",
                "{context}"
            );
            assert_eq!(
                project.git(&["rev-list", "--count", "HEAD"]),
                if arguments == accept { "2" } else { "1" },
                "{context}"
            );
            project.git(&["fsck", "--no-dangling"]);
            let check = "import sqlite3; print(*sqlite3.connect('../data/darner.db').execute('PRAGMA integrity_check').fetchone())";
            assert_eq!(
                project.succeed("python3", &["-c", check]),
                "ok\n",
                "{context}"
            );
            if !is_first_start {
                let cases = project.darner(&["export"]);
                assert!(
                    cases.contains(rejection["candidate_id"].as_str().unwrap()),
                    "{context}"
                );
                assert_eq!(
                    cases.lines().count(),
                    1 + usize::from(arguments == accept),
                    "{context}"
                );
            }
        }
        println!("{arguments:?}: {hits} of {kills} were still running");
    }
}

#[test]
fn its_owner_can_read_all_that_a_proof_leaves_in_the_home() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    verified_fix(&project);
    assert_eq!(
        project.succeed("find", &["../data", "!", "-perm", "-u+r"]),
        ""
    );
}

#[test]
fn a_checkout_that_moved_keeps_its_queue() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let fix = verified_fix(&project);
    let moved = Project {
        home: &home,
        path: home.path().join("moved"),
    };
    fs::rename(&project.path, &moved.path).unwrap();
    let outside = home.folder("outside", &[]);

    assert_says(
        &outside.json(&["queue"])["defects"][0]["candidates"][0]["diff"],
        ">= FREE_FROM",
    );
    assert_says(
        &outside.error(&["accept", &fix]),
        project.path.to_str().unwrap(),
    );
    assert_eq!(
        outside.json(&["doctor"])["checks"][0]["topic"],
        "Repository"
    );
    assert_eq!(moved.json(&["accept", &fix])["decision"], "accepted");
    fs::remove_dir_all(&moved.path).unwrap();
    assert_eq!(outside.json(&["export"])["id"], Value::from(fix));
}
