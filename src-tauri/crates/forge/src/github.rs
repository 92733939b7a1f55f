//! GitHub Actions and code scanning.

use std::fs::File;
use std::io::{Read, Seek};

use darner_domain::{Failure, FailureKind, Occasion, Severity, Timestamp, pattern};
use regex::bytes::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::ci::{self, Ci, CiRun, job_key};
use crate::client::{Client, Listed, escaped};
use crate::{Content, Cursor, Delivery, Inbox, Polled};

const REPORT_WORDS: [&str; 8] = [
    "junit",
    "test",
    "report",
    "result",
    "sarif",
    "lint",
    "surefire",
    "checkstyle",
];
const LARGEST_ARTIFACT: u64 = 50 << 20;
const MOST_ARTIFACTS: usize = 10;
/// The checkout is among a job's first steps.
const LOG_HEAD: u64 = 512 << 10;
const ALERTS: &str = "alerts";

struct Github<'a> {
    client: &'a Client<'a>,
}

#[derive(Deserialize)]
struct WorkflowRuns {
    workflow_runs: Vec<WorkflowRun>,
}

#[derive(Deserialize)]
struct WorkflowRun {
    id: u64,
    name: Option<String>,
    workflow_id: u64,
    run_attempt: Option<u32>,
    event: String,
    conclusion: Option<String>,
    head_sha: String,
    head_branch: Option<String>,
    head_repository: Option<Named>,
    repository: Named,
    pull_requests: Option<Vec<Numbered>>,
    html_url: Option<String>,
    created_at: jiff::Timestamp,
    run_started_at: Option<jiff::Timestamp>,
}

#[derive(Deserialize)]
struct Named {
    full_name: String,
}

#[derive(Deserialize)]
struct Numbered {
    number: u64,
}

#[derive(Deserialize)]
struct Jobs {
    jobs: Vec<Job>,
}

#[derive(Deserialize)]
struct Job {
    id: u64,
    name: String,
    conclusion: Option<String>,
    html_url: Option<String>,
}

#[derive(Deserialize)]
struct Artifacts {
    artifacts: Vec<Artifact>,
}

#[derive(Deserialize)]
struct Artifact {
    id: u64,
    name: String,
    size_in_bytes: u64,
    expired: bool,
    created_at: Option<jiff::Timestamp>,
}

pub(crate) fn path(client: &Client<'_>, rest: &str) -> String {
    format!("/repos/{}{rest}", client.hosted.project)
}

/// A public repository lists its runs for anybody, but gives a job's log only for a token.
pub(crate) fn probe(client: &Client<'_>) -> Polled<()> {
    // A run that has not ended may have no log yet.
    let newest = path(client, "/actions/runs?status=completed&per_page=1");
    let runs: serde_json::Value = client.json(&newest)?;
    let Some(run) = runs["workflow_runs"][0]["id"].as_u64() else {
        return Ok(());
    };
    let jobs = path(client, &format!("/actions/runs/{run}/jobs?per_page=1"));
    let jobs = client.json_if_present::<Jobs>(&jobs)?;
    match jobs.and_then(|it| it.jobs.into_iter().next()) {
        Some(job) => client
            .download(&path(client, &format!("/actions/jobs/{}/logs", job.id)))
            .map(drop),
        None => Ok(()),
    }
}

pub(crate) fn poll(client: &Client<'_>, cursor: &mut Cursor, inbox: &dyn Inbox) -> Polled<()> {
    let github = Github { client };
    ci::poll(&github, cursor, inbox)?;
    github.deliver_alerts(cursor, inbox)
}

impl Ci for Github<'_> {
    fn runs(
        &self,
        etag: Option<&String>,
        is_past: &dyn Fn(Timestamp) -> bool,
    ) -> Polled<Listed<CiRun>> {
        let listed = self.client.list(
            &self.path("/actions/runs?status=completed&per_page=100"),
            etag,
            |page: WorkflowRuns| page.workflow_runs,
            |run| is_past(run.created_at.as_millisecond()),
        )?;
        let repository = match listed {
            Listed::Items(_) => self.client.json(&self.path(""))?,
            _ => Value::Null,
        };
        Ok(listed.map(|run| run.common(repository["default_branch"].as_str())))
    }

    fn is_over(&self, subject: &str) -> Polled<bool> {
        let mut found = self.client.optional::<Value>(subject)?;
        if let (None, Some((repository, name))) = (&found, subject.rsplit_once("/branches/")) {
            found = self
                .client
                .optional(&format!("{repository}/git/ref/tags/{name}"))?;
        }
        Ok(found
            .is_none_or(|it| it["state"] == "closed" || it.as_array().is_some_and(Vec::is_empty)))
    }

    fn deliver_jobs(&self, run: &CiRun, inbox: &dyn Inbox) -> Polled<()> {
        let jobs = format!(
            "/actions/runs/{}/attempts/{}/jobs?per_page=100",
            run.id, run.attempt
        );
        let mut merge_commit = None;
        let jobs = self.client.all(&self.path(&jobs), |page: Jobs| page.jobs)?;
        let has_failed = |job: &&Job| has_passed(job.conclusion.as_deref()) == Some(false);
        let failed = jobs.iter().find(has_failed).map(|job| job.name.clone());
        for job in jobs {
            let log = || {
                self.client
                    .download(&self.path(&format!("/actions/jobs/{}/logs", job.id)))
            };
            let content = match has_passed(job.conclusion.as_deref()) {
                _ if inbox.has(&job_key(job.id))? => continue,
                None => continue,
                Some(true) if inbox.awaits_pass(&run.scope_of(&job.name))? => {
                    let mut files = Vec::from_iter(log()?);
                    // Artifacts name no job, so they could be those of one that failed.
                    if failed.is_none() {
                        files.extend(self.reports(run)?);
                    }
                    Content::Passed {
                        files,
                        tests: Vec::new(),
                    }
                }
                Some(true) => Content::passed(),
                Some(false) => {
                    let mut log = log()?;
                    if merge_commit.is_none() {
                        merge_commit = self.merge_commit(run, log.as_mut())?;
                    }
                    Content::FailedJob {
                        log,
                        tests: Vec::new(),
                    }
                }
            };
            let mut delivery = run.delivery(job.id, &job.name, job.html_url, content);
            delivery.occasion.merge_commit.clone_from(&merge_commit);
            inbox.deliver(delivery)?;
        }
        // Artifacts name no job, so what they show ends when the first failed one passes.
        let Some(failed) = failed else {
            return Ok(());
        };
        inbox.deliver(Delivery {
            key: Some(format!("{}/artifacts", run.key)),
            scope: format!("{}{failed}\nreports\n", run.scope),
            occasion: Occasion {
                label: format!("{} / its reports", run.occasion.label),
                merge_commit,
                ..run.occasion.clone()
            },
            content: Content::Reports(self.reports(run)?),
        })?;
        Ok(())
    }
}

impl Github<'_> {
    fn path(&self, rest: &str) -> String {
        path(self.client, rest)
    }

    /// The log names the very merge that ran; the request only its latest. Whoever uses it checks
    /// that it merges the run's commit.
    fn merge_commit(&self, run: &CiRun, log: Option<&mut File>) -> Polled<Option<String>> {
        pattern!(FETCHED: Regex = r"\+([0-9a-f]{40}):refs/remotes/pull/[0-9]+/merge");
        let mut head = Vec::new();
        let read = log.map(|log| {
            log.by_ref()
                .take(LOG_HEAD)
                .read_to_end(&mut head)
                .and_then(|_| log.rewind())
        });
        if let (Some(Ok(())), Some(found)) = (read, FETCHED.captures(&head)) {
            return Ok(Some(String::from_utf8_lossy(&found[1]).into_owned()));
        }
        let Some(number) = run.request else {
            return Ok(None);
        };
        let request = self
            .client
            .optional::<Value>(&self.path(&format!("/pulls/{number}")))?;
        Ok(request.and_then(|it| it["merge_commit_sha"].as_str().map(str::to_owned)))
    }

    /// Artifacts belong to the run, so those of earlier attempts are told by their date.
    fn reports(&self, run: &CiRun) -> Polled<Vec<File>> {
        let listed = self.path(&format!("/actions/runs/{}/artifacts?per_page=100", run.id));
        let is_a_report = |artifact: &&Artifact| {
            let name = artifact.name.to_lowercase();
            !artifact.expired
                && artifact.size_in_bytes <= LARGEST_ARTIFACT
                && artifact
                    .created_at
                    .is_none_or(|at| at.as_millisecond() >= run.occasion.at)
                && REPORT_WORDS.iter().any(|word| name.contains(word))
        };
        let mut files = Vec::new();
        let artifacts = self.client.all(&listed, |page: Artifacts| page.artifacts)?;
        for artifact in artifacts.iter().filter(is_a_report).take(MOST_ARTIFACTS) {
            files.extend(
                self.client
                    .download(&self.path(&format!("/actions/artifacts/{}/zip", artifact.id)))?,
            );
        }
        Ok(files)
    }

    /// Most repositories have no code scanning, so a refusal is no trouble.
    fn deliver_alerts(&self, cursor: &mut Cursor, inbox: &dyn Inbox) -> Polled<()> {
        let open = self.path("/code-scanning/alerts?state=open&per_page=100");
        let listed = self.client.list(
            &open,
            cursor.etags.get(ALERTS),
            |page: Vec<Value>| page,
            |_| false,
        )?;
        let Listed::Items(listing) = listed else {
            return Ok(());
        };
        let latest = listing
            .items
            .first()
            .map(|alert| &alert["most_recent_instance"]);
        let of_latest = |key| latest.and_then(|it| it[key].as_str());
        inbox.deliver(Delivery {
            key: None,
            scope: "code scanning\n".to_owned(),
            occasion: Occasion {
                label: "Code scanning".to_owned(),
                commit: of_latest("commit_sha").map(str::to_owned),
                branch: of_latest("ref").map(|it| it.trim_start_matches("refs/heads/").to_owned()),
                on_default_branch: true,
                at: jiff::Timestamp::now().as_millisecond(),
                ..Occasion::default()
            },
            content: Content::Alerts {
                open: listing.items.iter().map(finding).collect(),
                is_whole: listing.is_whole,
            },
        })?;
        // An alert that leaves a later page does not change the first.
        cursor.etags.remove(ALERTS);
        let etag = listing.etag.filter(|_| listing.pages == 1);
        cursor
            .etags
            .extend(etag.map(|etag| (ALERTS.to_owned(), etag)));
        Ok(())
    }
}

impl WorkflowRun {
    fn common(self, default_branch: Option<&str>) -> CiRun {
        let (attempt, home) = (self.run_attempt.unwrap_or(1), &self.repository.full_name);
        let origin = self.head_repository.as_ref().map_or("", |it| &it.full_name);
        let branch = self.head_branch.unwrap_or_default();
        let from_fork = origin != home;
        let is_a_request = self.event.starts_with("pull_request");
        let owner = origin.split('/').next().unwrap_or_default();
        let request = self
            .pull_requests
            .unwrap_or_default()
            .first()
            .map(|it| it.number);
        CiRun {
            id: self.id,
            attempt,
            key: format!("run/{}/{attempt}", self.id),
            scope: format!("{} {origin} {branch}\n", self.workflow_id),
            has_passed: has_passed(self.conclusion.as_deref()),
            subject: match is_a_request || from_fork {
                true => format!(
                    "/repos/{home}/pulls?state=open&head={}",
                    escaped(&format!("{owner}:{branch}"))
                ),
                false => format!("/repos/{home}/branches/{}", escaped(&branch)),
            },
            request: request.filter(|_| self.event == "pull_request"),
            occasion: Occasion {
                label: self.name.unwrap_or_else(|| "Workflow".to_owned()),
                url: self.html_url,
                commit: Some(self.head_sha),
                merge_commit: None,
                on_default_branch: !from_fork
                    && !is_a_request
                    && Some(branch.as_str()) == default_branch,
                branch: Some(if from_fork {
                    format!("{owner}:{branch}")
                } else {
                    branch
                }),
                from_fork,
                at: self
                    .run_started_at
                    .unwrap_or(self.created_at)
                    .as_millisecond(),
            },
        }
    }
}

fn has_passed(conclusion: Option<&str>) -> Option<bool> {
    match conclusion? {
        "success" => Some(true),
        "failure" | "timed_out" => Some(false),
        _ => None,
    }
}

fn finding(alert: &Value) -> Failure {
    let (instance, rule) = (&alert["most_recent_instance"], &alert["rule"]);
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let message = text(&instance["message"]["text"]).or_else(|| text(&rule["description"]));
    let is_grave = matches!(
        rule["security_severity_level"].as_str(),
        Some("critical" | "high")
    );
    Failure {
        kind: FailureKind::Finding,
        file: text(&instance["location"]["path"]),
        line: instance["location"]["start_line"]
            .as_u64()
            .and_then(|it| it.try_into().ok()),
        error_type: text(&rule["id"]),
        output: message.clone().unwrap_or_default(),
        message: message.unwrap_or_default(),
        tool: text(&alert["tool"]["name"]),
        severity: Some(match rule["severity"].as_str() {
            _ if is_grave => Severity::Error,
            Some("error") => Severity::Error,
            Some("note" | "none") => Severity::Note,
            _ => Severity::Warning,
        }),
        ..Failure::default()
    }
}
