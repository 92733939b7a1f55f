//! A kill or a full disk at any step leaves the checkout and the decisions in agreement.
//!
//! `DECISION_KILLS` sets how many kills come at random moments.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::{commits, hook, is_mended};
use crate::shop::{FIX, assert_says, quick_shop, verified_fix};
use crate::support::{Home, Project, answer, assert_cause};

/// Stands in for git. It counts the calls that write or push, and kills Darner at one step:
/// before the first call, after it, after the second, and so on.
pub(super) const KILLING_GIT: &str = r#"#!/bin/sh
PATH=${PATH#*:}
case "$GIT_INDEX_FILE: $* " in
*" --check "*) exec git "$@" ;;
:*" apply "* | :*" update-ref "* | :*" update-index "* | :*" branch --delete "* | :*" push "*) ;;
*) exec git "$@" ;;
esac
[ "$STEP" = 0 ] && kill -9 $PPID && exit 1
git "$@" || exit
echo >> ../writes
[ "$STEP" != "$(grep -c '' ../writes)" ] || kill -9 $PPID
"#;

/// A shop with staged work, a private file, and a flag in its index. None of that may be lost.
fn busy_shop(home: &Home) -> (Project<'_>, String) {
    let project = quick_shop(home, "shop", &[("notes.txt", "one\n")]);
    let id = verified_fix(&project);
    project.write("notes.txt", "staged\n");
    project.git(&["add", "notes.txt"]);
    project.succeed("chmod", &["600", FIX.0]);
    project.git(&["update-index", "--assume-unchanged", FIX.0]);
    (project, id)
}

/// All that a decision changes. Any command settles what was interrupted, so the export comes first.
fn state(project: &Project<'_>) -> String {
    let exported = project.darner(&["export"]);
    let case: Value = serde_json::from_str(&exported).unwrap_or_default();
    let script = "git for-each-ref --format='%(refname) %(tree)' refs/heads; git ls-files -sv; cksum *.py notes.txt";
    let mode = project.path.join(FIX.0).metadata().unwrap().permissions();
    format!(
        "{} {} {}, {} commits, mode {:o}\n{}",
        case["decision"],
        case["landing"]["kind"],
        case["superseded"].as_array().map_or(0, Vec::len),
        commits(project),
        mode.mode(),
        project.succeed("sh", &["-c", script])
    )
}

/// Kills `command` at each of its steps. `opposite` takes it back whenever it has taken effect.
fn kill_at_each_step(project: &Project<'_>, command: &[&str], opposite: &[&str]) -> usize {
    let before = state(project);
    answer(&mut project.darner_command(command), &[0]);
    let (after, mut is_done) = (state(project), true);
    assert_ne!(before, after);
    for step in 0.. {
        if is_done {
            answer(&mut project.darner_command(opposite), &[0]);
        }
        project.write("../writes", "");
        let mut killed = project.darner_with_program("git", KILLING_GIT, command);
        let status = killed
            .env("STEP", step.to_string())
            .output()
            .unwrap()
            .status;
        let now = state(project);
        is_done = now == after;
        assert!(
            is_done || now == before,
            "{command:?} at step {step}:\n{now}\n{before}\n{after}"
        );
        if status.signal().is_none() {
            assert!(status.success() && is_done);
            return step;
        }
    }
    unreachable!()
}

#[test]
fn a_commit_its_revert_and_their_undoing_survive_a_kill_at_each_step() {
    let home = Home::new();
    let (project, id) = busy_shop(&home);
    let (accept, undo) = (["accept", &id], ["undo", &id]);
    let revert = ["revert", &id, "--override"];
    // The working tree, the index, its flag and the branch are four writes.
    assert_eq!(kill_at_each_step(&project, &accept, &undo), 5);
    assert_eq!(kill_at_each_step(&project, &revert, &undo), 5);
    assert_eq!(kill_at_each_step(&project, &undo, &revert), 5);
    assert_eq!(kill_at_each_step(&project, &undo, &accept), 5);
}

#[test]
fn the_other_destinations_survive_a_kill_at_each_step() {
    let home = Home::new();
    let (project, id) = busy_shop(&home);
    let undo = ["undo", &id];
    let both_ways = |accept: &[&str]| {
        assert_eq!(kill_at_each_step(&project, accept, &undo), 2);
        assert_eq!(kill_at_each_step(&project, &undo, accept), 2);
    };
    both_ways(&["accept", &id, "--branch", "mend"]);
    both_ways(&["accept", &id, "--working-tree"]);
    project.git(&["reset", "--hard"]);
    project.json(&["prove", &id]);
    project.git(&["switch", "--create", "other"]);
    both_ways(&["accept", &id]);
}

#[test]
fn random_kills_lose_and_invent_no_decision() {
    let kills = std::env::var("DECISION_KILLS").map_or(6, |it| it.parse().unwrap());
    let home = Home::new();
    let (project, id) = busy_shop(&home);
    // Each leads to the next state, and the last to the first.
    let cycle = [
        &["accept", &id][..],
        &["revert", &id, "--override"],
        &["undo", &id],
        &["undo", &id],
    ];
    let (mut states, mut times) = (Vec::new(), Vec::new());
    for command in cycle.iter().chain(&cycle[..1]) {
        states.push(state(&project));
        let started = Instant::now();
        answer(&mut project.darner_command(command), &[0]);
        times.push(started.elapsed());
    }
    // The first accept proved the patch again, which the later ones need not do.
    times.swap_remove(0);
    let (mut random, mut at, mut hits, mut finished) = (fastrand::Rng::with_seed(1), 1, 0, 0);
    while hits < kills {
        let mut command = project.darner_command(cycle[at]);
        let mut child = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        // The writes come last, so later moments are likelier.
        let (started, moment) = (Instant::now(), times[at].mul_f64(1.1 * random.f64().sqrt()));
        while started.elapsed() < moment && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        // The machine's load changes, so the estimate follows.
        times[at] = match child.try_wait().unwrap() {
            Some(_) => started.elapsed(),
            None => times[at].mul_f64(1.01),
        };
        child.kill().unwrap();
        let (status, next) = (child.wait().unwrap(), (at + 1) % cycle.len());
        let (was_killed, now) = (status.signal().is_some(), state(&project));
        hits += u32::from(was_killed);
        if now == states[next] {
            finished += u32::from(was_killed);
            at = next;
        } else {
            assert!(
                was_killed && now == states[at],
                "{:?}, {status}:\n{now}",
                cycle[at]
            );
        }
    }
    println!("Of {hits} killed commands, {finished} had taken effect.");
}

#[test]
fn work_that_is_done_after_a_kill_is_left_alone() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = &verified_fix(&project);
    let kill_after = |step: &str| {
        project.write("../writes", "");
        let mut accept = project.darner_with_program("git", KILLING_GIT, &["accept", id]);
        assert_eq!(
            accept.env("STEP", step).output().unwrap().status.signal(),
            Some(9)
        );
    };
    kill_after("1");
    project.edit(&[(FIX.0, "FREE_FROM = 50", "# Mine.\nFREE_FROM = 50")]);
    assert_eq!(project.darner(&["export"]), "");
    assert!(!is_mended(&project) && project.read(FIX.0).starts_with("# Mine."));

    kill_after("3");
    project.git(&[
        "commit",
        "--amend",
        "--all",
        "--message",
        "Mend it in my own words",
    ]);
    assert_says(&project.json(&["export"])["decision"], "accepted");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_edit_that_was_complete_counts_even_if_its_lines_have_changed_since() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let candidate = project.verify(&[FIX, ("news.txt", "", "Free from 50.\n")], &[]);
    project.write("../writes", "");
    let accept = ["accept", crate::shop::id(&candidate), "--working-tree"];
    let mut killed = project.darner_with_program("git", KILLING_GIT, &accept);
    assert_eq!(
        killed.env("STEP", "1").output().unwrap().status.signal(),
        Some(9)
    );
    project.edit(&[(FIX.0, ">= FREE_FROM:", ">= FREE_FROM:  # Mine.")]);

    assert_eq!(project.json(&["export"])["decision"], "accepted");
    assert_eq!(project.read("news.txt"), "Free from 50.\n");
}

#[test]
fn the_next_command_waits_for_a_git_that_outlives_the_kill() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = &verified_fix(&project);
    let kill = "[ $1 != prepared ] || { kill -9 $(ps -o ppid= -p $PPID); sleep 1; }";
    hook(&project, "reference-transaction", kill);
    let mut accept = project.darner_command(&["accept", id]);
    assert_eq!(
        accept.stderr(Stdio::null()).status().unwrap().signal(),
        Some(9)
    );

    assert_eq!(
        project.json(&["reject", id, "--reason", "style"])["error"]["code"],
        "already_decided"
    );
    assert!(is_mended(&project) && commits(&project) == "2");
}

#[test]
fn a_commit_with_the_trailer_is_a_decision_if_it_is_the_users_own_and_holds_the_patch() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = &verified_fix(&project);
    let message = format!("Mend\n\nDarner-Candidate: {id}");
    let is_recognised = |edit, author: &str| {
        project.edit(&[edit]);
        let author = format!("user.email={author}");
        project.git(&["-c", &author, "commit", "--all", "--message", &message]);
        let landed = project.json(&["landed"])["landed"].take();
        let commit = project.git(&["rev-parse", "HEAD"]);
        project.git(&["reset", "--hard", "HEAD^"]);
        landed[0]["acceptance"]["landing"]["commit"] == commit
    };
    assert!(!is_recognised(FIX, "teammate@example.com"));
    assert!(!is_recognised(
        (FIX.0, FIX.1, "total > 49"),
        "test@example.com"
    ));
    assert!(is_recognised(FIX, "test@example.com"));
}

/// Runs `script` with the home on a disk of 20 MB, where `fill` takes all the room that is left.
#[cfg(target_os = "linux")]
fn on_a_small_disk(project: &Project<'_>, script: &str) -> String {
    let small = project.home.folder("small", &[]).path.display().to_string();
    let darner = project
        .darner_command(&[])
        .get_program()
        .display()
        .to_string();
    let script = format!(
        "cp -a ../data {small}/; export DARNER_HOME={small}/data
         darner() {{ {darner} \"$@\"; echo \"status $?\"; }}
         fill() {{ cat /dev/zero >> {small}/filler; }}
         {{ {script}; }} 2>&1"
    );
    let disk = [
        "--dev-bind",
        "/",
        "/",
        "--size",
        "20000000",
        "--tmpfs",
        &small,
    ];
    project.succeed("bwrap", &[&disk[..], &["sh", "-c", &script]].concat())
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_fills_after_the_commit_loses_no_decision() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = verified_fix(&project);
    hook(
        &project,
        "reference-transaction",
        "[ $1 != committed ] || cat /dev/zero > ../small/filler; true",
    );
    let said = on_a_small_disk(
        &project,
        &format!("darner accept {id}; rm ../small/filler; darner export"),
    );
    assert_eq!(said.matches("status 0").count(), 2, "{said}");
    assert!(
        said.contains(r#""decision":"accepted""#) && commits(&project) == "2",
        "{said}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_named_changes_nothing_and_is_not_blamed_on_the_patch() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = verified_fix(&project);
    let patch = project.patch(&[(FIX.0, FIX.1, "FREE_FROM <= total")]);
    let (accept, verify) = (format!("accept {id}"), format!("verify --patch {patch}"));
    // With no room at all, and with room for the first few writes.
    let script = [
        ("0", "fix"),
        ("0", &accept),
        ("0", &verify),
        ("300K", "fix"),
        ("300K", &verify),
    ]
    .map(|(room, command)| format!("fill; truncate -s -{room} ../small/filler; darner {command}; "))
    .concat();
    let said = on_a_small_disk(
        &project,
        &format!("{script} rm ../small/filler; darner accept {id}; darner doctor"),
    );
    let counts = ["status 2", "disk space", "status 0"].map(|it| said.matches(it).count());
    assert_eq!(counts, [5, 5, 2], "{said}");
    assert_eq!(commits(&project), "2");
}

#[test]
#[cfg(target_os = "linux")]
fn a_test_that_runs_out_of_room_leaves_the_patch_unproven() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let logging = "    if total == 50:\n        with open('/dev/full', 'w') as log:\n            log.write('free')\n    if total >= FREE_FROM";
    let candidate = project.verify(&[(FIX.0, "    if total > FREE_FROM", logging)], &[]);
    assert_cause(&candidate, "disk_full", "");
}
