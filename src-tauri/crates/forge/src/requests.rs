//! Pull requests on GitHub, and merge requests on GitLab.

use darner_domain::{Cancel, Hosted, Request, Result, Service};
use darner_redact::Redacted;
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use crate::client::{Client, escaped};
use crate::{Polled, github, gitlab, token};

pub struct Draft<'a> {
    pub branch: &'a str,
    pub target: &'a str,
    pub title: &'a str,
    pub body: &'a str,
}

/// `by` is a name on the host, where it gives one.
pub enum RequestFate {
    Open,
    Merged {
        commit: Option<String>,
        by: Option<String>,
    },
    Closed {
        by: Option<String>,
    },
}

/// As either host gives it.
#[derive(Deserialize)]
struct Listed {
    #[serde(alias = "iid")]
    number: u32,
    #[serde(alias = "web_url")]
    html_url: String,
    state: String,
    merged_at: Option<String>,
    merge_commit_sha: Option<String>,
    squash_commit_sha: Option<String>,
    merged_by: Option<User>,
    merge_user: Option<User>,
    closed_by: Option<User>,
}

#[derive(Deserialize)]
struct User {
    #[serde(alias = "username")]
    login: String,
}

pub fn open_request(hosted: &Hosted, draft: &Draft<'_>, cancel: &Cancel) -> Result<Request> {
    let Draft {
        branch,
        target,
        title,
        body,
    } = draft;
    let client = Client::new(hosted, token::token(hosted), cancel)?;
    let fields = match hosted.service {
        Service::Gitlab => {
            json!({ "source_branch": branch, "target_branch": target, "title": title, "description": body })
        }
        _ => json!({ "head": branch, "base": target, "title": title, "body": body }),
    };
    let listed: Listed = client
        .write(Method::POST, &path(&client, ""), &Redacted::json(&fields))
        .map_err(|it| it.error)?;
    Ok(listed.into_request(hosted, target))
}

/// The open request of `branch`, or else its last one, and whether it is open.
pub fn find_request(
    hosted: &Hosted,
    branch: &str,
    target: &str,
    cancel: &Cancel,
) -> Result<Option<(Request, bool)>> {
    let client = Client::new(hosted, token::token(hosted), cancel)?;
    let owner = hosted.project.split('/').next().unwrap_or_default();
    let query = match hosted.service {
        Service::Gitlab => format!("?state=all&source_branch={}", escaped(branch)),
        _ => format!("?state=all&head={}", escaped(&format!("{owner}:{branch}"))),
    };
    let listed: Vec<Listed> = client.json(&path(&client, &query)).map_err(|it| it.error)?;
    let found = listed.into_iter().map(|it| {
        let is_open = matches!(it.state.as_str(), "open" | "opened");
        (it.into_request(hosted, target), is_open)
    });
    Ok(found.max_by_key(|(request, is_open)| (*is_open, request.number)))
}

impl Listed {
    fn into_request(self, hosted: &Hosted, target: &str) -> Request {
        Request {
            hosted: hosted.clone(),
            number: self.number,
            url: self.html_url,
            target: target.to_owned(),
        }
    }
}

pub fn fate_of(request: &Request, cancel: &Cancel) -> Polled<RequestFate> {
    let client = Client::new(&request.hosted, token::token(&request.hosted), cancel)?;
    let listed: Option<Listed> =
        client.optional(&path(&client, &format!("/{}", request.number)))?;
    Ok(match listed {
        Some(it) if it.state == "merged" || it.merged_at.is_some() => RequestFate::Merged {
            commit: it.merge_commit_sha.or(it.squash_commit_sha),
            by: it.merge_user.or(it.merged_by).map(|user| user.login),
        },
        Some(it) if it.state == "closed" => RequestFate::Closed {
            by: it.closed_by.map(|user| user.login),
        },
        // One that is not found may only be hidden from the token.
        _ => RequestFate::Open,
    })
}

pub fn close_request(request: &Request, cancel: &Cancel) -> Result<()> {
    let client = Client::new(&request.hosted, token::token(&request.hosted), cancel)?;
    let (method, fields) = match request.hosted.service {
        Service::Gitlab => (Method::PUT, json!({ "state_event": "close" })),
        _ => (Method::PATCH, json!({ "state": "closed" })),
    };
    let closed = client.write::<Listed>(
        method,
        &path(&client, &format!("/{}", request.number)),
        &Redacted::json(&fields),
    );
    closed.map(drop).map_err(|trouble| trouble.error)
}

pub(crate) fn path(client: &Client<'_>, rest: &str) -> String {
    match client.hosted.service {
        Service::Gitlab => gitlab::path(client, &format!("/merge_requests{rest}")),
        _ => github::path(client, &format!("/pulls{rest}")),
    }
}
