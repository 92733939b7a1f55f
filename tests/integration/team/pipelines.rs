//! Runs the shipped CI files with `act` and `gitlab-ci-local`, against hosts on loopback.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use super::script;
use crate::intake::service::{Reply, Service};
use crate::members::{clone, remote};
use crate::support::{Home, Project, tool};

const ISOLATED: &str = "TEST_HAS_ONLY_LOOPBACK";
pub(super) const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
pub(super) const RELEASES: &str = "/acme/darner/releases/download";
/// The project's own job, and a check that no job which runs its code has a token.
const GITLAB_CI: &str = "\
include: {local: darner.yml}
default:
  before_script: ['test -z \"$DARNER_PUSH_TOKEN$DARNER_COMMENT_TOKEN\"']
tests:
  rules: [{if: $RUN_THE_TESTS}]
  script: [python3 -B -m unittest]
";

/// Runs the calling test again in a network namespace of its own, where `test` is then called.
pub(super) fn with_only_loopback(test: impl FnOnce()) {
    if env::var_os(ISOLATED).is_some() {
        return test();
    }
    let output = Command::new("bwrap")
        .args(["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"])
        .arg(env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env(ISOLATED, "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("ok. 1 passed"), "{said}{errors}");
}

pub(super) fn shipped(path: &str) -> String {
    fs::read_to_string(script(&format!("../../../{path}"))).unwrap()
}

/// A project with two defects, which includes the shipped jobs for GitLab. Gives the path of its remote.
pub(super) fn hosted_remote(home: &Home) -> String {
    let jobs = shipped("ci/gitlab/darner.yml");
    remote(
        home,
        &[(".gitlab-ci.yml", GITLAB_CI), ("darner.yml", &jobs)],
    )
}

/// Whether all jobs passed, and what they printed.
pub(super) type Outcome = (bool, String);

/// GitHub and GitLab in one, with a release of Darner.
pub(super) struct Hosts<'a> {
    pub(super) server: Service,
    /// Darner's repository, with the files that CI takes from it.
    pub(super) darner: Project<'a>,
    remote: String,
}

impl<'a> Hosts<'a> {
    pub(super) fn new(home: &'a Home, remote: &str) -> Self {
        let darner = home.repository("darner", &[]);
        let copied = ["action.yml", "ci", "Cargo.toml"].map(|it| script(&format!("../../../{it}")));
        darner.succeed("cp", &["-R", &copied[0], &copied[1], &copied[2], "."]);
        darner.commit("Release");
        darner.git(&["tag", TAG]);

        // Packing the built command itself would take longer than the test.
        let built = PathBuf::from(darner.darner_command(&[]).get_program());
        let command = format!("#!/bin/sh\nexec '{}' \"$@\"\n", built.display());
        let release = home.folder("release", &[("darner", &command)]);
        let archive = format!("darner-{}-unknown-linux-gnu.tar.gz", env::consts::ARCH);
        release.succeed("chmod", &["+x", "darner"]);
        release.succeed("tar", &["-czf", &archive, "darner"]);
        let server = Service::start();
        for (file, content) in [
            (
                "SHA256SUMS",
                release.succeed("sha256sum", &["darner", &archive]).into(),
            ),
            (&archive, fs::read(release.path.join(&archive)).unwrap()),
        ] {
            server.script(&format!("{RELEASES}/{TAG}/{file}"), [Reply::of(content)]);
        }
        let remote = remote.to_owned();
        Self {
            server,
            darner,
            remote,
        }
    }

    pub(super) fn act(
        &self,
        workflow: &str,
        trigger: &str,
        event: &Value,
        commit: &str,
    ) -> Outcome {
        let (home, url) = (Home::new(), &self.server.url);
        let project = clone(&home, &self.remote, "runner");
        project.git(&["checkout", "--quiet", "--detach", commit]);
        let text = shipped(&format!("ci/github/{workflow}"));
        project.write(
            "../workflow.yml",
            &text.replace("OWNER/darner@TAG", &format!("acme/darner@{TAG}")),
        );
        project.write("../event.json", &event.to_string());
        let artifacts = home.folder("artifacts", &[]).path;
        let mut act = project.command(
            tool("bin/act"),
            &[trigger, "--workflows", "../workflow.yml"],
        );
        act.args([
            "--eventpath",
            "../event.json",
            "--platform",
            "ubuntu-latest=-self-hosted",
        ])
        .args([
            "--no-cache-server",
            "--no-skip-checkout",
            "--container-daemon-socket",
            "-",
        ])
        .args([
            "--cache-server-addr",
            "127.0.0.1",
            "--artifact-server-addr",
            "127.0.0.1",
        ])
        .args(["--secret", "GITHUB_TOKEN=token-of-the-job"])
        // It needs no Docker, and must not find the developer's.
        .env(
            "DOCKER_HOST",
            format!("unix://{}/no-docker", home.path().display()),
        )
        .env("ACT_DISABLE_VERSION_CHECK", "1");
        for variable in [
            format!("GITHUB_SERVER_URL={url}"),
            format!("GITHUB_API_URL={url}/api/v3"),
            "GITHUB_REPOSITORY=acme/shop".to_owned(),
            "GITHUB_RUN_ID=7".to_owned(),
            "RUNNER_ENVIRONMENT=self-hosted".to_owned(),
            format!("TEST_REMOTE={}", self.remote),
            format!("TEST_ARTIFACTS={}", artifacts.display()),
        ] {
            act.args(["--env", &variable]);
        }
        for (name, version) in [
            ("checkout", 5),
            ("upload-artifact", 6),
            ("download-artifact", 7),
        ] {
            let folder = script(&format!("stand_ins/{name}"));
            act.arg(format!(
                "--local-repository=actions/{name}@v{version}={folder}"
            ));
        }
        act.arg(format!(
            "--local-repository=acme/darner@{TAG}={}",
            self.darner.path.display()
        ));
        outcome(&project, act)
    }

    /// A checkout of `branch`, ready for `gitlab`.
    pub(super) fn gitlab_checkout<'b>(&self, home: &'b Home, branch: &str) -> Project<'b> {
        let project = clone(home, &self.remote, "runner");
        project.git(&[
            "checkout",
            "--quiet",
            "--detach",
            &format!("origin/{branch}"),
        ]);
        let url = format!("{}/acme/shop.git", self.server.url);
        project.git(&["remote", "set-url", "origin", &url]);
        project.git(&["remote", "add", "gcl-origin", &url.replace(".git", "")]);
        project.git(&["config", &format!("url.{}.insteadOf", self.remote), &url]);
        let for_darner = |token: &str| json!({"values": {"darner": token}});
        let variables = json!({
            "DARNER_SOURCE": format!("file://{}", self.darner.path.display()),
            "DARNER_VERSION": TAG,
            "DARNER_RELEASES": format!("{}{RELEASES}", self.server.url),
            "DARNER_PUSH_TOKEN": for_darner("token-for-pushing"),
            "DARNER_COMMENT_TOKEN": for_darner("token-of-the-job"),
            // It takes seconds in each job, and the workflows for GitHub cover it.
            "DARNER_CI_PREPARE": "false",
            "CI_PIPELINE_ID": "7",
        });
        project.write(".gitlab-ci-local-variables.yml", &variables.to_string());
        project
    }
}

/// Runs the whole pipeline, or the jobs that `arguments` name. Each job has its own copy of the checkout.
pub(super) fn gitlab(project: &Project<'_>, variables: &[&str], arguments: &[&str]) -> Outcome {
    let mut command = project.command(
        tool("gitlab-ci-local/node_modules/.bin/gitlab-ci-local"),
        arguments,
    );
    command.args([
        "--force-shell-executor",
        "--shell-isolation",
        "--no-artifacts-to-source",
        "--no-color",
    ]);
    command.arg("--home").arg(project.home.path());
    command.args(variables.iter().map(|it| format!("--variable={it}")));
    outcome(project, command)
}

fn outcome(project: &Project<'_>, mut command: Command) -> Outcome {
    // The jobs must install Darner themselves.
    let path = project.succeed("printenv", &["PATH"]);
    let path =
        env::split_paths(path.trim_end()).filter(|it| !Path::new(it).join("darner").exists());
    let output = command
        .env("PATH", env::join_paths(path).unwrap())
        .env("TMPDIR", project.home.folder("tmp", &[]).path)
        .env("no_proxy", "127.0.0.1")
        .output()
        .unwrap();
    let said = [output.stdout, output.stderr].concat();
    (output.status.success(), String::from_utf8(said).unwrap())
}
