//! Reads a pull request for review, and keeps the review's comments on it up to date.

use darner_domain::{Cancel, Error, ErrorCode, Hosted, Request, Result, Service};
use darner_redact::Redacted;
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::Client;
use crate::comments::Comments;
use crate::requests::path;
use crate::{Polled, token};

const SUMMARY: &str = "summary";
const WITHDRAWN: &str = "Darner no longer reports this.\n";

/// What a request proposes.
pub struct Proposed {
    pub request: Request,
    pub title: String,
    pub base: String,
    pub head: String,
    pub from_fork: bool,
    /// GitLab's name for this version of the diff.
    diff_refs: Value,
}

pub struct LineComment<'a> {
    /// The same for one finding in every version of the request.
    pub key: String,
    pub file: &'a str,
    pub line: u32,
    pub body: String,
}

#[derive(Clone, Copy, Debug, Default, serde::Serialize, ts_rs::TS)]
pub struct Posted {
    pub created: u32,
    pub updated: u32,
    pub unchanged: u32,
    /// Findings on a line that the host takes no comment on. They are in the summary.
    pub unplaced: u32,
}

pub fn proposed(hosted: &Hosted, number: u32, cancel: &Cancel) -> Result<Proposed> {
    let client = Client::new(hosted, token::token(hosted), cancel)?;
    let it: Value = client
        .json(&path(&client, &format!("/{number}")))
        .map_err(|it| it.error)?;
    let text = |pointer: &str| {
        it.pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned()
    };
    let ([url, target, base, head], [from, to]) = match hosted.service {
        Service::Gitlab => (
            [
                "/web_url",
                "/target_branch",
                "/diff_refs/base_sha",
                "/diff_refs/head_sha",
            ],
            ["/source_project_id", "/target_project_id"],
        ),
        _ => (
            ["/html_url", "/base/ref", "/base/sha", "/head/sha"],
            ["/head/repo/full_name", "/base/repo/full_name"],
        ),
    };
    Ok(Proposed {
        request: Request {
            hosted: hosted.clone(),
            number,
            url: text(url),
            target: text(target),
        },
        title: text("/title"),
        base: text(base),
        head: text(head),
        from_fork: it.pointer(from).is_none_or(Value::is_null)
            || it.pointer(from) != it.pointer(to),
        diff_refs: it["diff_refs"].clone(),
    })
}

/// Each comment is made once, and from then on changed. One whose finding is gone says so, if by its key that `was_looked_for`.
pub fn post_review(
    request: &Request,
    head: &str,
    summary: &str,
    comments: &[LineComment<'_>],
    was_looked_for: &dyn Fn(&str) -> bool,
    cancel: &Cancel,
) -> Result<Posted> {
    let proposed = proposed(&request.hosted, request.number, cancel)?;
    if proposed.head != head {
        return Err(Error::new(
            ErrorCode::Stale,
            "The request has new commits since this review. Nothing was posted.",
            "Review it again.",
        ));
    }
    let client = Client::new(&request.hosted, token::token(&request.hosted), cancel)?;
    Thread {
        comments: Comments {
            client: &client,
            number: request.number,
            kind: "darner-review",
        },
        proposed: &proposed,
    }
    .update(summary, comments, was_looked_for)
    .map_err(|it| it.error)
}

struct Thread<'a> {
    comments: Comments<'a>,
    proposed: &'a Proposed,
}

impl Thread<'_> {
    fn update(
        &self,
        summary: &str,
        comments: &[LineComment<'_>],
        was_looked_for: &dyn Fn(&str) -> bool,
    ) -> Polled<Posted> {
        let (mut known, mut posted) = (self.comments.own(true)?, Posted::default());
        let gone = known.keys().filter(|key| {
            *key != SUMMARY && was_looked_for(key) && comments.iter().all(|it| it.key != **key)
        });
        let gone: Vec<_> = gone.cloned().collect();
        let wanted = comments
            .iter()
            .map(|it| (it.key.as_str(), it.body.as_str(), Some(it)));
        let wanted = wanted.chain(gone.iter().map(|key| (key.as_str(), WITHDRAWN, None)));
        for (key, body, place) in wanted.chain([(SUMMARY, summary, None)]) {
            let body = self.comments.body(key, body);
            match known.remove(key) {
                Some(known) if self.comments.change(&known, &body)? => posted.updated += 1,
                Some(_) => posted.unchanged += 1,
                None => match self.create(&body, place) {
                    Err(refusal)
                        if place.is_some() && refusal.error.code == ErrorCode::ServiceRefused =>
                    {
                        posted.unplaced += 1
                    }
                    created => posted.created += created.map(|_| 1)?,
                },
            }
        }
        Ok(posted)
    }

    fn create(&self, body: &str, place: Option<&LineComment<'_>>) -> Polled<Value> {
        let (address, fields) = match (place, self.comments.is_gitlab()) {
            (None, _) => return self.comments.add(body),
            (Some(it), true) => {
                let mut position = json!({"position_type": "text", "old_path": it.file, "new_path": it.file, "new_line": it.line});
                for name in ["base_sha", "start_sha", "head_sha"] {
                    position[name] = self.proposed.diff_refs[name].clone();
                }
                (
                    self.comments.path("/discussions"),
                    json!({"body": body, "position": position}),
                )
            }
            (Some(it), false) => (
                self.comments.path("/comments"),
                json!({"body": body, "commit_id": self.proposed.head, "path": it.file, "line": it.line, "side": "RIGHT"}),
            ),
        };
        self.comments
            .client
            .write(Method::POST, &address, &Redacted::json(&fields))
    }
}
