//! Reads a pull request for review, and keeps the review's comments on it up to date.

use std::collections::BTreeMap;

use darner_domain::{Cancel, Error, ErrorCode, Hosted, Request, Result, Service};
use darner_redact::Redacted;
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::Client;
use crate::requests::path;
use crate::{Polled, github, token};

const MARKER: &str = "<!-- darner-review ";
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
        client: &client,
        proposed: &proposed,
    }
    .update(summary, comments, was_looked_for)
    .map_err(|it| it.error)
}

struct Thread<'a> {
    client: &'a Client<'a>,
    proposed: &'a Proposed,
}

impl Thread<'_> {
    fn update(
        &self,
        summary: &str,
        comments: &[LineComment<'_>],
        was_looked_for: &dyn Fn(&str) -> bool,
    ) -> Polled<Posted> {
        let (mut known, mut posted) = (self.own_comments()?, Posted::default());
        let gone = known.keys().filter(|key| {
            *key != SUMMARY && was_looked_for(key) && comments.iter().all(|it| it.key != **key)
        });
        let gone: Vec<_> = gone.cloned().collect();
        let wanted = comments
            .iter()
            .map(|it| (it.key.as_str(), it.body.as_str(), Some(it)));
        let wanted = wanted.chain(gone.iter().map(|key| (key.as_str(), WITHDRAWN, None)));
        for (key, body, place) in wanted.chain([(SUMMARY, summary, None)]) {
            // As the host will have it, or a comment with a secret would never count as unchanged.
            let body = format!("{MARKER}{key} -->\n{}", *Redacted::text(body.trim_end()));
            match known.remove(key) {
                Some((_, said)) if said.replace('\r', "").trim_end() == body => {
                    posted.unchanged += 1
                }
                Some((address, _)) => {
                    let method = if self.is_gitlab() {
                        Method::PUT
                    } else {
                        Method::PATCH
                    };
                    let fields = Redacted::json(&json!({"body": body}));
                    self.client.write::<Value>(method, &address, &fields)?;
                    posted.updated += 1;
                }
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
        let (address, fields) = match (place, self.is_gitlab()) {
            (None, true) => (self.own("/notes"), json!({"body": body})),
            (None, false) => (self.issue_comments(), json!({"body": body})),
            (Some(it), true) => {
                let mut position = json!({"position_type": "text", "old_path": it.file, "new_path": it.file, "new_line": it.line});
                for name in ["base_sha", "start_sha", "head_sha"] {
                    position[name] = self.proposed.diff_refs[name].clone();
                }
                (
                    self.own("/discussions"),
                    json!({"body": body, "position": position}),
                )
            }
            (Some(it), false) => (
                self.own("/comments"),
                json!({"body": body, "commit_id": self.proposed.head, "path": it.file, "line": it.line, "side": "RIGHT"}),
            ),
        };
        self.client
            .write(Method::POST, &address, &Redacted::json(&fields))
    }

    /// Each one's address and text, by its key. Anyone can copy the marker, so the author counts too.
    fn own_comments(&self) -> Polled<BTreeMap<String, (String, String)>> {
        // The token of a workflow is no user's, and writes as a bot.
        let me = self
            .client
            .json::<Value>("/user")
            .ok()
            .map(|it| it["id"].clone());
        let lists = match self.is_gitlab() {
            true => vec![(self.own("/notes"), self.own("/notes"), "author")],
            false => vec![
                (
                    self.own("/comments"),
                    path(self.client, "/comments"),
                    "user",
                ),
                (
                    self.issue_comments(),
                    github::path(self.client, "/issues/comments"),
                    "user",
                ),
            ],
        };
        let mut own = BTreeMap::new();
        for (list, item, author) in lists {
            for comment in self
                .client
                .all(&format!("{list}?per_page=100"), |it: Vec<Value>| it)?
            {
                let is_own = me.as_ref().map_or(comment[author]["type"] == "Bot", |me| {
                    *me == comment[author]["id"]
                });
                let body = comment["body"].as_str().unwrap_or_default();
                let key = body
                    .strip_prefix(MARKER)
                    .and_then(|it| it.split_once(" -->"))
                    .filter(|_| is_own);
                if let (Some((key, _)), Some(id)) = (key, comment["id"].as_u64()) {
                    own.insert(key.to_owned(), (format!("{item}/{id}"), body.to_owned()));
                }
            }
        }
        Ok(own)
    }

    fn own(&self, rest: &str) -> String {
        path(
            self.client,
            &format!("/{}{rest}", self.proposed.request.number),
        )
    }

    fn issue_comments(&self) -> String {
        github::path(
            self.client,
            &format!("/issues/{}/comments", self.proposed.request.number),
        )
    }

    fn is_gitlab(&self) -> bool {
        self.client.hosted.service == Service::Gitlab
    }
}
