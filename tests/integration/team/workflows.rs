//! The GitHub Action and the GitLab jobs.

use std::fs;

use super::{defect, script};
use crate::members::{SHIPPING_FIX, STOCK_FIX, clone, member, remote};
use crate::shop::{assert_says, id};
use crate::support::{Edit, Home, Project, answer, tool};

const PIPELINES: [&str; 2] = ["github", "gitlab"];

/// Whether it passed on the project's last commit, and its summaries and logs.
fn run(project: &Project<'_>, host: &str, names: &[&str]) -> (bool, String) {
    let (work, url) = (Home::new(), project.git(&["remote", "get-url", "origin"]));
    let commit = project.git(&["rev-parse", "HEAD"]);
    let given = [
        &script("run_pipeline.py"),
        work.path().to_str().unwrap(),
        &url,
        &commit,
        host,
    ];
    let mut command = project.command(tool("agents/bin/python"), &[&given, names].concat());
    let darner = std::path::PathBuf::from(project.darner_command(&[]).get_program());
    let path = project.succeed("printenv", &["PATH"]);
    let output = command
        .env(
            "PATH",
            format!("{}:{}", darner.parent().unwrap().display(), path.trim_end()),
        )
        .output()
        .unwrap();
    let summary = fs::read(work.path().join("summary.md")).unwrap_or_default();
    (
        output.status.success(),
        String::from_utf8([summary, output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn the_workflows_pass_actionlint() {
    let home = Home::new();
    let read = |path: &str| fs::read_to_string(script(&format!("../../../{path}"))).unwrap();
    let project = home.repository("user", &[("darner/action.yml", &read("action.yml"))]);
    for file in fs::read_dir(script("../../../ci/github")).unwrap() {
        let name = file.unwrap().file_name().display().to_string();
        // By its path, the action's inputs are checked too.
        let workflow =
            read(&format!("ci/github/{name}")).replace("uses: OWNER/darner@main", "uses: ./darner");
        project.write(&format!(".github/workflows/{name}"), &workflow);
    }
    project.succeed(tool("bin/actionlint"), &["-shellcheck=", "-pyflakes="]);
}

#[test]
fn a_failed_build_is_repaired_in_shards_and_published() {
    for (host, names) in PIPELINES
        .into_iter()
        .zip([&["darner-fix.yml"][..], &["darner-fix", "darner-publish"]])
    {
        let home = Home::new();
        let lead = member(&home, &remote(&home, &[]), "lead");
        let (passed, said) = run(&lead, host, names);
        assert!(
            passed
                && said.contains("### Darner: 2 open defects")
                && said.contains("**verified**, says"),
            "{said}"
        );
        lead.json(&["sync"]);
        for test in ["test_shipping", "test_stock"] {
            let found = defect(&lead, test);
            let best = &found["candidates"][0];
            assert_eq!(found["sightings"][0]["occasion"]["on_default_branch"], true);
            assert_says(&best["proof"]["binding"]["elsewhere"], " 7");
            assert_eq!(
                (&best["verdict"], &best["proof"]["uncommitted"]),
                (&"verified".into(), &false.into())
            );
        }
    }
}

#[test]
fn the_check_passes_an_ordinary_change_and_fails_one_that_breaks_or_masks() {
    let home = Home::new();
    let author = clone(&home, &remote(&home, &[]), "author");
    let (feature, regression) = (
        ("stock.py", "def left", "LOW = 3\n\n\ndef left"),
        ("shipping.py", "else 5", "else 6"),
    );
    let passes = |edits: &[Edit<'_>]| {
        let mut command =
            author.darner_command(&["verify", "--check", "--patch", &author.patch(edits)]);
        command.output().unwrap().status.code() == Some(0)
    };
    // What fails on the base is not the change's fault.
    assert!(passes(&[feature]));
    assert!(!passes(&[("test_stock.py", "[3, 5]", "[7, 13]")]));
    author.edit(&[SHIPPING_FIX, STOCK_FIX]);
    author.commit("Mend both");
    author.git(&["push", "--quiet"]);
    assert!(passes(&[(
        "test_stock.py",
        "left(3, 0), 3",
        "left(4, 0), 4"
    )]));
    assert!(!passes(&[
        regression,
        ("test_shipping.py", "[5, 5, 0]", "[6, 6, 0]")
    ]));
    answer(
        &mut author.darner_command(&["verify", "--patch", &author.patch(&[feature])]),
        &[1],
    );
    let patch = author.patch(&[feature]);
    assert!(
        author
            .darner(&["verify", "--check", "--repro", "true", "--patch", &patch])
            .contains("The reproducer succeeds without the patch")
    );

    for (edit, is_harmless, words) in [
        (feature, true, "It mends no failure, and need not."),
        (regression, false, "test_others"),
    ] {
        author.git(&["switch", "--quiet", "--force-create", "request", "main"]);
        author.edit(&[edit]);
        author.commit("Change it");
        author.git(&["push", "--quiet", "--force", "origin", "request"]);
        for (host, name) in PIPELINES
            .into_iter()
            .zip(["darner-verify.yml", "darner-verify"])
        {
            let (passed, said) = run(&author, host, &[name]);
            assert!(passed == is_harmless && said.contains(words), "{said}");
        }
    }
}

#[test]
fn cases_are_run_in_shards_and_merged() {
    let home = Home::new();
    let author = clone(&home, &remote(&home, &[]), "author");
    for fix in [SHIPPING_FIX, STOCK_FIX] {
        author.json(&["accept", id(&author.verify(&[fix], &[]))]);
    }
    author.write("cases.jsonl", &author.darner(&["export"]));
    author.commit("Keep the cases");
    author.git(&["push", "--quiet"]);
    for (host, names) in PIPELINES
        .into_iter()
        .zip([&["darner-eval.yml"][..], &["darner-eval", "darner-merge"]])
    {
        let (passed, said) = run(&author, host, names);
        assert!(passed && said.contains("    2 of 2 trials"), "{said}");
    }
}
