//! Damage in the home costs only what it hits, and `doctor` says how to recover.

use serde_json::Value;

use crate::shop::{FIX, assert_says, id, quick_shop, verified_fix};
use crate::support::{Home, Project, answer, assert_verdict};

fn first_problem(project: &Project<'_>) -> Value {
    answer(&mut project.darner_command(&["doctor"]), &[1])["checks"][0].take()
}

/// Overwrites the object that holds the candidate's version of the patched file.
fn spoil(project: &Project<'_>, candidate: &Value, content: &str) {
    let script = r#"cd ../data/vaults/* && id=$(git --git-dir . rev-parse "$0:shipping.py") &&
        file=objects/$(echo $id | sed 's|..|&/|') && rm -f $file && printf "$1" > $file"#;
    let tree = candidate["proof"]["patched_tree"].as_str().unwrap();
    project.succeed("sh", &["-c", script, tree, content]);
}

#[test]
fn a_damaged_object_costs_only_its_own_patch() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let edits = ["FREE_FROM <= total", "not total < FREE_FROM"].map(|it| (FIX.0, FIX.1, it));
    let [emptied, garbled] = edits.map(|edit| project.verify(&[edit], &[]));
    let sound = verified_fix(&project);
    project.json(&["reject", id(&garbled), "--reason", "style"]);
    spoil(&project, &emptied, "");
    spoil(&project, &garbled, "noise");

    let queue = project.json(&["queue"]);
    let candidates = queue["defects"][0]["candidates"].as_array().unwrap();
    for candidate in candidates {
        match id(candidate) == sound {
            true => assert_says(&candidate["diff"], FIX.2),
            false => assert_says(&candidate["stale"], "cannot be read"),
        }
    }
    assert_eq!(candidates.len(), 3);
    assert_says(&project.json(&["export"])["withheld"], "damaged");
    assert_says(&first_problem(&project), "darner disk --clean");

    assert_verdict(&project.verify(&edits[..1], &[]), "verified", "");
    project.json(&["disk", "--clean"]);
    answer(&mut project.darner_command(&["doctor"]), &[0]);
    assert_eq!(project.json(&["accept", &sound])["decision"], "accepted");
}

#[test]
fn a_damaged_database_comes_back_from_the_backup_with_what_has_landed_since() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let report = project.json(&["fix"]);
    let fix = id(&report["defects"][0]["candidates"][0]);
    project.json(&["accept", fix]);
    project.succeed("sh", &["-c", "cd ../data; rm -f darner.db-*; dd if=/dev/zero of=darner.db bs=100 count=1 conv=notrunc"]);

    assert_says(&project.error(&["queue"]), "is damaged");
    assert_says(&first_problem(&project)["next_step"], "backups");
    project.succeed(
        "sh",
        &[
            "-c",
            "cd ../data; mv darner.db ../aside; cp backups/darner-daily.db darner.db",
        ],
    );
    assert_eq!(
        project.json(&["landed"])["landed"][0]["acceptance"]["candidate_id"],
        fix
    );
}
