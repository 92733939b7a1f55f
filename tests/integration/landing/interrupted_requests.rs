//! A kill at any step leaves the host's pull requests and the decisions in agreement.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tiny_http::{Method, Request, Response, Server};

use super::interrupted::KILLING_GIT;
use super::shop_with_a_fix;
use crate::intake::requests::connect;
use crate::support::{Home, Project, answer};

#[derive(Default)]
struct State {
    /// Of each request, from number 1.
    requests: Vec<&'static str>,
    /// The Darner to kill, and at which step.
    victim: Option<(Pid, usize)>,
}

/// A GitHub that remembers its requests. Like `KILLING_GIT` it counts steps in `writes`: one before
/// a call has any effect, and one before the answer to a write.
struct Host {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl Host {
    fn start(writes: PathBuf) -> Self {
        let host = Self {
            server: Arc::new(Server::http("127.0.0.1:0").unwrap()),
            state: Arc::default(),
        };
        let (server, state) = (Arc::clone(&host.server), Arc::clone(&host.state));
        std::thread::spawn(move || {
            for call in server.incoming_requests() {
                let mut state = state.lock().unwrap();
                if state.kills_now(&writes) {
                    continue;
                }
                let reply = state.answer(&call);
                if *call.method() == Method::Get || !state.kills_now(&writes) {
                    drop(call.respond(Response::from_string(reply.to_string())));
                }
            }
        });
        host
    }

    /// Runs `command`, and tells whether it got as far as `step` and was killed.
    fn kill_at(&self, project: &Project<'_>, command: &[&str], step: usize) -> bool {
        project.write("../writes", "");
        let mut command = project.darner_with_program("git", KILLING_GIT, command);
        command.env("STEP", step.to_string());
        let mut state = self.state.lock().unwrap();
        let silent = command.stdout(Stdio::null()).stderr(Stdio::null());
        let mut darner = silent.spawn().unwrap();
        state.victim = Some((Pid::from_child(&darner), step));
        drop(state);
        let status = darner.wait().unwrap();
        self.state.lock().unwrap().victim = None;
        assert!(status.success() || status.signal().is_some(), "{status}");
        !status.success()
    }

    fn requests(&self) -> Vec<&'static str> {
        self.state.lock().unwrap().requests.clone()
    }

    /// Whether a request is open. The one decision in force must be its acceptance, or else there is none.
    #[track_caller]
    fn agrees_with(&self, project: &Project<'_>) -> bool {
        let recorded = recorded_request(project);
        let open = (1..).zip(self.requests()).filter(|it| it.1 == "open");
        assert_eq!(Vec::from_iter(open.map(|it| it.0)), recorded.as_slice());
        recorded.is_some()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl State {
    fn kills_now(&self, writes: &std::path::Path) -> bool {
        let Some((darner, step)) = self.victim else {
            return false;
        };
        let steps = std::fs::read_to_string(writes).unwrap() + "\n";
        std::fs::write(writes, &steps).unwrap();
        steps.len() == step && kill_process(darner, Signal::KILL).is_ok()
    }

    fn answer(&mut self, call: &Request) -> Value {
        let shown = |number: usize, state: &str| json!({ "number": number, "html_url": "https://git.example/pull", "state": state });
        let Some((_, rest)) = call.url().split_once("/pulls") else {
            return json!({ "default_branch": "main", "workflow_runs": [] });
        };
        let number = match (call.method(), rest.strip_prefix('/')) {
            (Method::Get, None) => {
                let is_asked_for = |state| rest.contains("state=all") || state == "open";
                let all = self.requests.iter().enumerate().rev();
                let listed = all.filter(|it| is_asked_for(*it.1));
                return listed.map(|(at, state)| shown(at + 1, state)).collect();
            }
            (_, None) => {
                self.requests.push("open");
                self.requests.len()
            }
            (_, Some(number)) => number.parse().unwrap(),
        };
        if *call.method() == Method::Patch {
            self.requests[number - 1] = "closed";
        }
        shown(number, self.requests[number - 1])
    }
}

/// Any command first settles what was interrupted.
fn recorded_request(project: &Project<'_>) -> Option<u64> {
    let exported = project.darner(&["export"]);
    let case: Value = (!exported.is_empty()).then(|| exported.parse().unwrap())?;
    assert_eq!(case["decision"], "accepted");
    assert_eq!(case["superseded"].as_array().map_or(0, Vec::len), 0);
    let acceptance = &project.json(&["landed"])["landed"][0]["acceptance"];
    Some(acceptance["landing"]["request"]["number"].as_u64().unwrap())
}

/// The shop, its patch's id, its host and the remote that takes its pushes.
fn hosted_shop(home: &Home) -> (Project<'_>, String, Host, Project<'_>) {
    let (project, id) = shop_with_a_fix(home);
    let host = Host::start(home.path().join("writes"));
    let url = format!("http://{}", host.server.server_addr());
    let remote = connect(&project, &url, "github");
    (project, id, host, remote)
}

fn tip_of_the_branch(repository: &Project<'_>) -> String {
    repository.git(&["for-each-ref", "--format=%(objectname)", "refs/heads/mend"])
}

#[test]
fn opening_and_closing_a_request_survive_a_kill_at_each_step() {
    let home = Home::new();
    let (project, id, host, remote) = hosted_shop(&home);
    let (accept, undo) = (["accept", &id, "--pr", "--branch", "mend"], ["undo", &id]);
    let run = |command: &[&str]| drop(answer(&mut project.darner_command(command), &[0]));

    // Each round leaves a closed request of the same branch, which must not be taken for the new one.
    let opened = Vec::from_iter((0..=6).map(|step| {
        assert_eq!(host.kill_at(&project, &accept, step), step < 6);
        let is_open = host.agrees_with(&project);
        assert_eq!(tip_of_the_branch(&project), tip_of_the_branch(&remote));
        if !is_open {
            run(&accept);
        }
        run(&undo);
        project.git(&["push", "origin", "--delete", "mend"]);
        project.git(&["branch", "--delete", "--force", "mend"]);
        is_open
    }));
    // Before and after the branch, after the push, at the search, and before and after the request.
    assert_eq!(opened, [false, false, false, false, false, true, true]);
    assert_eq!(host.requests(), ["closed"; 7]);

    let mut is_open = false;
    let left_open = Vec::from_iter((1..=4).map(|step| {
        if !is_open {
            run(&accept);
        }
        assert_eq!(host.kill_at(&project, &undo, step), step < 4);
        is_open = host.agrees_with(&project);
        is_open
    }));
    // At the question about its state, and before and after the closing.
    assert_eq!(left_open, [true, true, false, false]);
}

#[test]
fn a_request_that_is_closed_before_the_next_command_was_still_accepted() {
    let home = Home::new();
    let (project, id, host, _) = hosted_shop(&home);
    assert!(host.kill_at(&project, &["accept", &id, "--pr"], 5));
    host.state.lock().unwrap().requests[0] = "closed";
    assert_eq!(recorded_request(&project), Some(1));
}

#[test]
fn a_push_that_outlives_the_kill_keeps_its_branch() {
    let home = Home::new();
    let (project, id, host, remote) = hosted_shop(&home);
    let accept = ["accept", &id, "--pr", "--branch", "mend"];
    let kill = "kill -9 $(ps -o ppid= -p $PPID); rm $0; sleep 2";
    super::hook(&project, "pre-push", kill);
    let mut killed = project.darner_command(&accept);
    let status = killed.stderr(Stdio::null()).status().unwrap();
    assert_eq!(status.signal(), Some(9));

    assert!(!host.agrees_with(&project));
    let pushed = tip_of_the_branch(&project);
    assert!(!pushed.is_empty() && pushed == tip_of_the_branch(&remote));
    assert_eq!(project.json(&accept)["landing"]["commit"], pushed);
}
