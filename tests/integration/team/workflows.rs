//! The GitHub Action and the GitLab jobs.

use serde_json::{Value, json};

use super::defect;
use super::pipelines::{
    Hosts, Outcome, RELEASES, TAG, gitlab, hosted_remote, shipped, with_only_loopback,
};
use super::suggestions::{Request, parsed, take_patches};
use crate::intake::service::Reply;
use crate::members::{SHIPPING_FIX, STOCK_FIX, clone, member, remote};
use crate::shop::{assert_says, id};
use crate::support::{Edit, Home, Project, answer, tool};

const WORKFLOWS: [&str; 3] = ["darner-fix.yml", "darner-verify.yml", "darner-eval.yml"];
const MERGE_REQUEST: [&str; 5] = [
    "CI_COMMIT_BRANCH=",
    "CI_MERGE_REQUEST_ID=70",
    "CI_MERGE_REQUEST_PROJECT_ID=5",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=request",
    "CI_MERGE_REQUEST_DIFF_BASE_SHA=origin/main",
];

#[track_caller]
fn passed((has_passed, said): Outcome) -> String {
    assert!(has_passed, "{said}");
    said
}

/// Pushes `edits` as the one commit of the branch `request`, and gives that commit.
fn propose(author: &Project<'_>, edits: &[Edit<'_>]) -> String {
    author.git(&["switch", "--quiet", "--force-create", "request", "main"]);
    author.edit(edits);
    author.commit("Change it");
    author.git(&["push", "--quiet", "--force", "origin", "request"]);
    author.git(&["rev-parse", "HEAD"])
}

fn finished_build(conclusion: &str, commit: &str, repository: &str) -> Value {
    json!({"workflow_run": {
        "conclusion": conclusion, "head_sha": commit, "head_branch": "request",
        "head_repository": {"full_name": repository}, "pull_requests": [{"number": 7}],
    }})
}

/// Both patches are in the team's queue, and in one comment from which git alone can take them. Gives that comment.
#[track_caller]
fn assert_repaired(lead: &Project<'_>, request: &Request<'_>) -> String {
    lead.json(&["sync"]);
    for test in ["test_shipping", "test_stock"] {
        let best = &defect(lead, test)["candidates"][0];
        assert_says(&best["proof"]["binding"]["elsewhere"], " 7");
        assert_eq!(
            [
                &best["verdict"],
                &best["proof"]["uncommitted"],
                &best["proof"]["branch"]
            ],
            [&json!("verified"), &json!(false), &json!("request")]
        );
    }
    let [comment] = &request.written()[..] else {
        panic!("not one comment: {:#?}", request.written())
    };
    assert!(request.server.heard("/user")[0].contains("bearer token-of-the-job"));
    assert!(
        comment.contains("Confidence: ") && comment.contains("` cost(50) `"),
        "{comment}"
    );
    assert!(!comment.contains("no verified patch"), "{comment}");
    assert_eq!(take_patches(lead, comment), 2);
    assert!(lead.tests_pass());
    comment.clone()
}

#[test]
fn the_workflows_pass_actionlint_and_give_the_projects_code_no_token() {
    let home = Home::new();
    let project = home.repository("user", &[("darner/action.yml", &shipped("action.yml"))]);
    let read = "import json, sys, yaml; print(json.dumps(yaml.safe_load(open(sys.argv[1]))))";
    let mut tasks = Vec::new();
    for name in WORKFLOWS {
        let path = format!(".github/workflows/{name}");
        // By its path, the action's inputs are checked too.
        let text = shipped(&format!("ci/github/{name}"));
        project.write(
            &path,
            &text.replace("uses: OWNER/darner@TAG", "uses: ./darner"),
        );
        let workflow = project.succeed(tool("rest-api/bin/python"), &["-c", read, &path]);
        let workflow: Value = workflow.parse().unwrap();
        // `act` does not enforce permissions.
        for job in workflow["jobs"].as_object().unwrap().values() {
            let steps = job["steps"].as_array().unwrap();
            let task = steps
                .iter()
                .find_map(|it| it["with"]["task"].as_str())
                .unwrap();
            let permissions = job.get("permissions").unwrap_or(&workflow["permissions"]);
            if ["fix", "verify", "eval"].contains(&task) {
                assert_eq!(*permissions, json!({"contents": "read"}));
                assert_eq!(steps[0]["with"]["persist-credentials"], false);
                tasks.push(task.to_owned());
            }
        }
    }
    assert_eq!(tasks, ["fix", "verify", "eval"]);
    project.succeed(tool("bin/actionlint"), &["-shellcheck=", "-pyflakes="]);
}

#[test]
fn a_release_is_installed_only_with_its_checksum() {
    let home = Home::new();
    let hosts = Hosts::new(&home, "");
    let installs = |releases: &str| {
        let url = format!("{}{releases}", hosts.server.url);
        let mut command = hosts
            .darner
            .command("bash", &["ci/install-darner", &url, "../bin"]);
        let output = command.env("no_proxy", "127.0.0.1").output().unwrap();
        let is_there = std::fs::remove_file(home.path().join("bin/darner")).is_ok();
        assert_eq!(output.status.success(), is_there, "{output:?}");
        is_there
    };
    assert!(installs(RELEASES));
    assert!(!installs("/no/releases"));
    let name = format!("darner-{}-unknown-linux-gnu.tar.gz", std::env::consts::ARCH);
    for sums in [String::new(), format!("{}  {name}\n", "0".repeat(64))] {
        hosts
            .server
            .script(&format!("{RELEASES}/{TAG}/SHA256SUMS"), [Reply::of(sums)]);
        assert!(!installs(RELEASES));
    }
}

#[test]
fn on_github_a_red_request_gets_its_patches() {
    with_only_loopback(|| {
        let home = Home::new();
        let remote = hosted_remote(&home);
        let (lead, hosts) = (member(&home, &remote, "lead"), Hosts::new(&home, &remote));
        let request = Request {
            server: &hosts.server,
            host: "github",
        };
        let after =
            |build: Value| passed(hosts.act("darner-fix.yml", "workflow_run", &build, "main"));
        let red = propose(&lead, &[]);
        request.stands(&red, &red, None);
        after(finished_build("failure", &red, "guest/shop"));
        assert_eq!(hosts.server.heard("/"), [""; 0]);

        after(finished_build("failure", &red, "acme/shop"));
        let comment = assert_repaired(&lead, &request);

        let green = propose(&lead, &[]);
        request.stands(&green, &green, Some(&comment));
        after(finished_build("success", &green, "acme/shop"));
        assert!(parsed(&lead, &request.written()[1]).0.is_empty());
    });
}

#[test]
fn on_gitlab_a_red_request_gets_its_patches() {
    with_only_loopback(|| {
        let (home, runner) = (Home::new(), Home::new());
        let remote = hosted_remote(&home);
        let (lead, hosts) = (member(&home, &remote, "lead"), Hosts::new(&home, &remote));
        let request = Request {
            server: &hosts.server,
            host: "gitlab",
        };
        let red = propose(&lead, &[]);
        request.stands(&red, &red, None);
        let checkout = hosts.gitlab_checkout(&runner, "request");
        let of_a_fork = [
            &MERGE_REQUEST[..],
            &["CI_MERGE_REQUEST_SOURCE_PROJECT_ID=6"],
        ]
        .concat();
        let jobs = passed(gitlab(&checkout, &of_a_fork, &["--list-csv"]));
        assert!(
            jobs.contains("darner-verify")
                && !jobs.contains("darner-fix")
                && !jobs.contains("darner-withdraw"),
            "{jobs}"
        );

        let own = [
            &MERGE_REQUEST[..],
            &["CI_MERGE_REQUEST_SOURCE_PROJECT_ID=5", "RUN_THE_TESTS=1"],
        ]
        .concat();
        let (has_passed, said) = gitlab(&checkout, &own, &["tests", "darner-install"]);
        assert!(
            !has_passed && said.contains("PASS  darner-install"),
            "{said}"
        );
        // Unlike GitLab, gitlab-ci-local starts no job that a failure precedes through another job.
        let said = passed(gitlab(
            &checkout,
            &own,
            &["darner-fix", "darner-publish", "darner-comment"],
        ));
        assert!(said.contains("### Darner: 2 open defects"), "{said}");
        let comment = assert_repaired(&lead, &request);

        let (green, runner) = (propose(&lead, &[]), Home::new());
        request.stands(&green, &green, Some(&comment));
        passed(gitlab(
            &hosts.gitlab_checkout(&runner, "request"),
            &own,
            &["darner-withdraw"],
        ));
        assert!(parsed(&lead, &request.written()[1]).0.is_empty());
    });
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
}

#[test]
fn both_hosts_check_a_request() {
    with_only_loopback(|| {
        let home = Home::new();
        let remote = hosted_remote(&home);
        let (author, hosts) = (clone(&home, &remote, "author"), Hosts::new(&home, &remote));
        for (edit, is_harmless, words) in [
            (
                ("stock.py", "def left", "LOW = 3\n\n\ndef left"),
                true,
                "The check passes",
            ),
            (("shipping.py", "else 5", "else 6"), false, "test_others"),
        ] {
            let (head, runner) = (propose(&author, &[edit]), Home::new());
            let variables = [
                &MERGE_REQUEST[..],
                &["CI_MERGE_REQUEST_SOURCE_PROJECT_ID=6"],
            ]
            .concat();
            for (has_passed, said) in [
                hosts.act("darner-verify.yml", "pull_request", &json!({}), &head),
                gitlab(&hosts.gitlab_checkout(&runner, "request"), &variables, &[]),
            ] {
                assert!(has_passed == is_harmless && said.contains(words), "{said}");
            }
        }
    });
}

#[test]
fn cases_are_run_in_shards_and_merged() {
    with_only_loopback(|| {
        let (home, runner) = (Home::new(), Home::new());
        let remote = hosted_remote(&home);
        let (author, hosts) = (clone(&home, &remote, "author"), Hosts::new(&home, &remote));
        for fix in [SHIPPING_FIX, STOCK_FIX] {
            author.json(&["accept", id(&author.verify(&[fix], &[]))]);
        }
        author.write("cases.jsonl", &author.darner(&["export"]));
        author.commit("Keep the cases");
        author.git(&["push", "--quiet"]);
        let variables = ["CI_COMMIT_BRANCH=main", "DARNER_CI_CASES=cases.jsonl"];
        for outcome in [
            hosts.act("darner-eval.yml", "workflow_dispatch", &json!({}), "main"),
            gitlab(&hosts.gitlab_checkout(&runner, "main"), &variables, &[]),
        ] {
            let said = passed(outcome);
            assert!(said.contains("2 of 2 trials"), "{said}");
        }
    });
}
