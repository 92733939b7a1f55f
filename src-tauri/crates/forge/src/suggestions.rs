//! Keeps one comment with suggested patches on each request whose head is a given commit.

use darner_domain::{Cancel, Hosted, Result, Service};
use serde::Serialize;
use serde_json::Value;

use crate::client::Client;
use crate::comments::Comments;
use crate::{Polled, github, gitlab, token};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CommentChange {
    Created,
    Updated,
    /// Its patches were for an earlier commit, and were taken out.
    Withdrawn,
    Unchanged,
}

#[derive(Clone, Debug, Serialize)]
pub struct Commented {
    pub number: u32,
    pub change: CommentChange,
}

/// With no `text`, it only replaces patches for another commit by `withdrawal`.
pub fn post_suggestions(
    hosted: &Hosted,
    commit: &str,
    text: Option<&str>,
    withdrawal: &str,
    cancel: &Cancel,
) -> Result<Vec<Commented>> {
    let client = Client::new(hosted, token::token(hosted), cancel)?;
    let comment_on = |number| -> Polled<Commented> {
        let comments = Comments {
            client: &client,
            number,
            kind: "darner-suggestions",
        };
        // The key is the commit that the patches are for.
        let body = comments.body(commit, text.unwrap_or(withdrawal));
        let change = match (comments.own(false)?.pop_first(), text) {
            (None, Some(_)) => comments.add(&body).map(|_| CommentChange::Created)?,
            (Some((_, known)), Some(_)) if comments.change(&known, &body)? => {
                CommentChange::Updated
            }
            (Some((key, known)), None) if key != commit => comments
                .change(&known, &body)
                .map(|_| CommentChange::Withdrawn)?,
            _ => CommentChange::Unchanged,
        };
        Ok(Commented { number, change })
    };
    open_requests_at(&client, commit)
        .and_then(|numbers| numbers.into_iter().map(comment_on).collect())
        .map_err(|trouble| trouble.error)
}

/// Both hosts also list the requests that are closed, or have had more commits since.
fn open_requests_at(client: &Client<'_>, commit: &str) -> Polled<Vec<u32>> {
    let (list, [open, head, number]) = match client.hosted.service {
        Service::Gitlab => (
            gitlab::path(
                client,
                &format!("/repository/commits/{commit}/merge_requests"),
            ),
            ["opened", "/sha", "iid"],
        ),
        _ => (
            github::path(client, &format!("/commits/{commit}/pulls")),
            ["open", "/head/sha", "number"],
        ),
    };
    let listed = client.all(&format!("{list}?per_page=100"), |it: Vec<Value>| it)?;
    let current = listed
        .iter()
        .filter(|it| it["state"] == open && it.pointer(head).is_some_and(|it| it == commit));
    Ok(current
        .filter_map(|it| it[number].as_u64()?.try_into().ok())
        .collect())
}
