//! GitLab pipelines, with their child pipelines and test reports.

use darner_domain::{Failure, Occasion, Timestamp};
use serde::Deserialize;
use serde_json::Value;

use crate::ci::{self, Ci, CiRun, job_key};
use crate::client::{Client, Listed, escaped};
use crate::{Content, Cursor, Inbox, Polled};

/// GitLab's own limit on child pipelines.
const DEEPEST_CHILD: usize = 2;
const OUTSIDE_THE_CODE: [&str; 16] = [
    "runner_system_failure",
    "stuck_or_timeout_failure",
    "api_failure",
    "scheduler_failure",
    "runner_unsupported",
    "no_matching_runner",
    "ci_quota_exceeded",
    // From GitLab 19 on.
    "stuck_pending_with_matching_runners",
    "stuck_pending_no_matching_runners",
    "no_updates_running",
    "no_updates_canceling",
    "server_timeout_running",
    "server_timeout_canceling",
    "runner_configuration_error",
    "runner_external_dependency_failure",
    "runner_interrupted",
];

struct Gitlab<'a> {
    client: &'a Client<'a>,
}

#[derive(Deserialize)]
struct Pipeline {
    id: u64,
    status: String,
    sha: String,
    #[serde(rename = "ref")]
    reference: String,
    web_url: Option<String>,
    created_at: jiff::Timestamp,
    updated_at: jiff::Timestamp,
}

#[derive(Deserialize)]
struct Job {
    id: u64,
    name: String,
    status: String,
    #[serde(default)]
    allow_failure: bool,
    failure_reason: Option<String>,
    web_url: Option<String>,
}

pub(crate) fn path(client: &Client<'_>, rest: &str) -> String {
    format!("/projects/{}{rest}", escaped(&client.hosted.project))
}

pub(crate) fn poll(client: &Client<'_>, cursor: &mut Cursor, inbox: &dyn Inbox) -> Polled<()> {
    ci::poll(&Gitlab { client }, cursor, inbox)
}

impl Ci for Gitlab<'_> {
    fn runs(
        &self,
        etag: Option<&String>,
        is_past: &dyn Fn(Timestamp) -> bool,
    ) -> Polled<Listed<CiRun>> {
        let listed = self.client.list(
            &self.path("/pipelines?per_page=100"),
            etag,
            |page: Vec<Pipeline>| page,
            |pipeline| is_past(pipeline.created_at.as_millisecond()),
        )?;
        let project = match listed {
            Listed::Items(_) => self.client.json(&self.path(""))?,
            _ => Value::Null,
        };
        Ok(listed.map(|pipeline| self.common(pipeline, project["default_branch"].as_str())))
    }

    fn is_over(&self, subject: &str) -> Polled<bool> {
        let found = self.client.optional::<Value>(subject)?;
        Ok(found.is_none_or(|it| it["state"] == "closed" || it["state"] == "merged"))
    }

    fn deliver_jobs(&self, run: &CiRun, inbox: &dyn Inbox) -> Polled<()> {
        let mut occasion = run.occasion.clone();
        if run.request.is_some() {
            let request: Value = self.client.json(&run.subject)?;
            let source = request["source_project_id"].as_u64();
            occasion.from_fork =
                source.is_none() || source != request["target_project_id"].as_u64();
            occasion.branch = request["source_branch"].as_str().map(str::to_owned);
        }
        self.deliver_pipeline(
            &CiRun {
                occasion,
                ..run.clone()
            },
            inbox,
            0,
        )
    }
}

impl Gitlab<'_> {
    fn path(&self, rest: &str) -> String {
        path(self.client, rest)
    }

    /// A merged-results pipeline names its merge as its commit, so nothing needs looking up.
    fn common(&self, pipeline: Pipeline, default_branch: Option<&str>) -> CiRun {
        let reference = pipeline.reference;
        let request = reference
            .strip_prefix("refs/merge-requests/")
            .and_then(|it| it.split('/').next()?.parse().ok());
        let subject = match request {
            Some(number) => self.path(&format!("/merge_requests/{number}")),
            None => self.path(&format!("/repository/commits/{}", escaped(&reference))),
        };
        CiRun {
            id: pipeline.id,
            attempt: 1,
            // Retrying a job keeps the pipeline, and moves this date.
            key: format!("pipeline/{}/{}", pipeline.id, pipeline.updated_at),
            scope: format!("{subject}\n"),
            has_passed: has_passed(&pipeline.status),
            subject,
            request,
            occasion: Occasion {
                label: "Pipeline".to_owned(),
                url: pipeline.web_url,
                commit: Some(pipeline.sha),
                on_default_branch: Some(reference.as_str()) == default_branch,
                branch: Some(reference),
                at: pipeline.updated_at.as_millisecond(),
                ..Occasion::default()
            },
        }
    }

    fn deliver_pipeline(&self, run: &CiRun, inbox: &dyn Inbox, depth: usize) -> Polled<()> {
        let part = |name| self.path(&format!("/pipelines/{}/{name}", run.id));
        let report = self
            .client
            .optional::<Value>(&part("test_report"))?
            .unwrap_or_default();
        for job in self
            .client
            .all(&part("jobs?per_page=100"), |page: Vec<Job>| page)?
        {
            let reason = job
                .failure_reason
                .filter(|it| OUTSIDE_THE_CODE.contains(&it.as_str()));
            let log = || {
                self.client
                    .download(&self.path(&format!("/jobs/{}/trace", job.id)))
            };
            let content = match (has_passed(&job.status), reason) {
                _ if inbox.has(&job_key(job.id))? => continue,
                (Some(true), _) if inbox.awaits_pass(&run.scope_of(&job.name))? => {
                    Content::Passed {
                        files: Vec::from_iter(log()?),
                        tests: passed_tests(&report, &job.name),
                    }
                }
                (Some(true), _) => Content::passed(),
                (None, _) => continue,
                _ if job.allow_failure => continue,
                (_, Some(reason)) => Content::Infrastructure(reason.replace('_', " ")),
                _ => Content::FailedJob {
                    log: log()?,
                    tests: failed_tests(&report, &job.name),
                },
            };
            inbox.deliver(run.delivery(job.id, &job.name, job.web_url, content))?;
        }
        if depth == DEEPEST_CHILD {
            return Ok(());
        }
        let bridges = self
            .client
            .optional::<Vec<Value>>(&part("bridges?per_page=100"))?;
        for bridge in bridges.unwrap_or_default() {
            let child = &bridge["downstream_pipeline"];
            // A pipeline of another project runs other code.
            let is_ours = child["sha"].as_str() == run.occasion.commit.as_deref();
            if let Some(id) = child["id"].as_u64().filter(|_| is_ours) {
                let scope = format!(
                    "{}{}\n",
                    run.scope,
                    bridge["name"].as_str().unwrap_or_default()
                );
                self.deliver_pipeline(
                    &CiRun {
                        id,
                        scope,
                        ..run.clone()
                    },
                    inbox,
                    depth + 1,
                )?;
            }
        }
        Ok(())
    }
}

fn has_passed(status: &str) -> Option<bool> {
    matches!(status, "success" | "failed").then_some(status == "success")
}

/// The report has a suite for each job, and one for all the parallel copies of a job.
fn cases_of(report: &Value, job: &str) -> Vec<Value> {
    let items = |value: &'_ Value| value.as_array().cloned().unwrap_or_default();
    let is_of_job = |suite: &Value| {
        let rest = suite["name"]
            .as_str()
            .and_then(|name| job.strip_prefix(name));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', ':']))
    };
    let suites = items(&report["test_suites"]).into_iter().filter(is_of_job);
    suites
        .flat_map(|suite| items(&suite["test_cases"]))
        .collect()
}

fn name_of(case: &Value) -> String {
    let parts = ["classname", "name"]
        .into_iter()
        .filter_map(|key| case[key].as_str());
    Vec::from_iter(parts).join("::")
}

fn passed_tests(report: &Value, job: &str) -> Vec<String> {
    let cases = cases_of(report, job);
    let passed = cases.iter().filter(|case| case["status"] == "success");
    passed.map(name_of).collect()
}

fn failed_tests(report: &Value, job: &str) -> Vec<Failure> {
    let cases = cases_of(report, job).into_iter();
    let failed = cases.filter(|case| case["status"] == "failed" || case["status"] == "error");
    let failure = |case: Value| {
        let texts = ["system_output", "stack_trace"]
            .into_iter()
            .filter_map(|key| case[key].as_str());
        let output = Vec::from_iter(texts).join("\n");
        Failure {
            test: Some(name_of(&case)),
            file: case["file"].as_str().map(str::to_owned),
            message: output
                .trim()
                .lines()
                .next()
                .unwrap_or("The test failed.")
                .to_owned(),
            output,
            ..Failure::default()
        }
    };
    failed.map(failure).collect()
}
