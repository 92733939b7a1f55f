//! Snoozing, settings, disk use and removing a repository.

use serde_json::{Value, json};

use crate::shop::{assert_says, contents, quick_shop, verified_fix};
use crate::support::Home;

#[test]
fn a_snoozed_defect_or_a_removed_repository_leaves_the_queue_and_comes_back() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = &verified_fix(&project);
    let listed = || {
        project.json(&["queue"])["defects"]
            .as_array()
            .unwrap()
            .len()
    };
    project.json(&["snooze", id, "--for", "2 Days"]);
    assert_eq!(listed(), 0);
    assert!(project.darner(&["queue", "--all"]).contains("snoozed"));
    assert_says(
        &project.error(&["snooze", id, "--for", "99w"]),
        "a year at most",
    );
    project.json(&["snooze", id, "--for", "0h"]);
    assert_eq!(listed(), 1);

    project.json(&["connect", "commits"]);
    project.json(&["auto-merge", "on"]);
    project.json(&["remove"]);
    assert!(
        !std::fs::read_to_string(home.path().join("data/settings.toml"))
            .unwrap()
            .contains("branch")
    );
    assert_eq!(
        (listed(), &project.json(&["sources"])["sources"]),
        (0, &json!([]))
    );
    project.json(&["add"]);
    assert_eq!(listed(), 1);

    project.json(&["snooze", id]);
    project.json(&["accept", id]);
    assert_says(&project.error(&["snooze", id]), "is closed");
    assert_eq!(
        project.json(&["queue", "--all"])["defects"][0]["snoozed_until"],
        Value::Null
    );
}

#[test]
fn a_setting_is_checked_before_it_is_written_and_comments_stay() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    home.settings("# Mine.\n[caps]\nday_cost = 9 # euros\n");
    let (before, file) = (contents(&project), || {
        std::fs::read_to_string(home.path().join("data/settings.toml")).unwrap()
    });
    assert_eq!(
        project.json(&["settings", "caps.day_cost", "12,5"])["settings"][0]["value"],
        "12.5"
    );
    assert_eq!(file(), "# Mine.\n[caps]\nday_cost = 12.5 # euros\n");
    for (key, value, cause) in [
        ("caps.day_cost", "1,000", "cannot be read"),
        ("watch.jobs", "0", "nonzero"),
        ("risk.review_above", "0.1", "limits"),
        ("sandbox.network", "true", "no setting"),
    ] {
        assert_says(&project.error(&["settings", key, value]), cause);
    }
    assert_eq!(file(), "# Mine.\n[caps]\nday_cost = 12.5 # euros\n");

    assert_eq!(
        project.json(&["settings", "model.samples", "4"])["settings"][0]["default"],
        "8"
    );

    let notify = "curl -H 'Authorization: Bearer 8f2kq9x7m3v1b6n4z5c0' chat.example";
    let shown =
        project.json(&["settings", "landing.notify", notify])["settings"][0]["value"].take();
    assert_says(&shown, "Bearer [REDACTED-");
    assert_says(
        &project.error(&["settings", "landing.notify", shown.as_str().unwrap()]),
        "secret again",
    );

    let command = || project.json(&["add"])["detection"]["packages"][0]["test_command"].take();
    project.json(&["settings", "commands.test", "python3 -m unittest -b"]);
    assert_says(&command(), "unittest -b");
    project.json(&["settings", "commands.test", "--reset"]);
    assert_eq!(command(), "python3 -m unittest");
    assert_eq!(contents(&project), before);
}

#[test]
fn a_patch_still_lands_after_the_caches_are_deleted() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = &verified_fix(&project);
    let cleaned = project.json(&["disk", "--clean"]);
    assert!(cleaned["freed"].as_u64() > Some(0) && cleaned["parts"][0]["bytes"] == 0);
    assert_eq!(project.json(&["accept", id])["decision"], "accepted");
}

#[test]
fn a_written_file_has_the_usual_mode_and_what_stood_there_keeps_its_kind() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let id = &verified_fix(&project);
    let script = r#"umask 022 && cd .. && touch old && chmod 640 old && mkfifo pipe && cd shop
        "$0" accept "$1" --output ../patch >&2
        cat ../pipe >../piped &
        for file in new old pipe; do "$0" bundle write ../$file >&2; done
        test -p ../pipe && wait || kill $!
        cd .. && cmp new piped && stat -c %A patch new old pipe"#;
    let darner = project.darner_command(&[]);
    let darner = darner.get_program().to_str().unwrap();
    assert_eq!(
        project.succeed("sh", &["-c", script, darner, id]),
        "-rw-r--r--\n-rw-r--r--\n-rw-r-----\nprw-r--r--\n"
    );
}

#[test]
fn a_jobs_patch_is_announced() {
    let home = Home::new();
    let (project, told) = (quick_shop(&home, "shop", &[]), home.path().join("told"));
    project.json(&[
        "settings",
        "landing.notify",
        &format!("echo $DARNER_MESSAGE >> {}", told.display()),
    ]);
    project.json(&["connect", "commits"]);
    project.json(&["watch", "--once"]);
    let news = std::fs::read_to_string(told).unwrap();
    assert!(
        news.lines().count() == 1 && news.contains("waits"),
        "{news}"
    );
}
