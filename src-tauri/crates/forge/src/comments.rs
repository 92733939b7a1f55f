//! The comments that Darner keeps on one request.

use std::collections::BTreeMap;

use darner_domain::Service;
use darner_redact::Redacted;
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::Client;
use crate::requests::path;
use crate::{Polled, github};

/// Darner's comments of one kind. Each starts with a hidden line that holds the kind and a key.
pub(crate) struct Comments<'a> {
    pub(crate) client: &'a Client<'a>,
    pub(crate) number: u32,
    pub(crate) kind: &'static str,
}

pub(crate) struct OwnComment {
    address: String,
    body: String,
}

impl Comments<'_> {
    /// As the host will have it, or a comment with a secret would never count as unchanged.
    pub(crate) fn body(&self, key: &str, text: &str) -> String {
        let text = Redacted::text(text.trim_end());
        format!("<!-- {} {key} -->\n{}", self.kind, *text)
    }

    /// Adds a comment that belongs to no line.
    pub(crate) fn add(&self, body: &str) -> Polled<Value> {
        let fields = Redacted::json(&json!({"body": body}));
        self.client
            .write(Method::POST, &self.conversation(), &fields)
    }

    /// Tells whether it had another text.
    pub(crate) fn change(&self, comment: &OwnComment, body: &str) -> Polled<bool> {
        if comment.body.replace('\r', "").trim_end() == body {
            return Ok(false);
        }
        let method = match self.is_gitlab() {
            true => Method::PUT,
            false => Method::PATCH,
        };
        let fields = Redacted::json(&json!({"body": body}));
        self.client
            .write::<Value>(method, &comment.address, &fields)?;
        Ok(true)
    }

    /// By their keys. Anyone can copy the hidden line, so the author counts too.
    pub(crate) fn own(&self, also_on_lines: bool) -> Polled<BTreeMap<String, OwnComment>> {
        // The token of a workflow is no user's, and writes as a bot.
        let me = self.client.if_allowed::<Value>("/user")?;
        let (author, mut lists) = match self.is_gitlab() {
            true => ("author", vec![(self.conversation(), self.conversation())]),
            false => {
                let item = github::path(self.client, "/issues/comments");
                ("user", vec![(self.conversation(), item)])
            }
        };
        if also_on_lines && !self.is_gitlab() {
            lists.push((self.path("/comments"), path(self.client, "/comments")));
        }
        let (marker, mut own) = (format!("<!-- {} ", self.kind), BTreeMap::new());
        for (list, item) in lists {
            let list = format!("{list}?per_page=100");
            for comment in self.client.all(&list, |it: Vec<Value>| it)? {
                let is_own = me.as_ref().map_or(comment[author]["type"] == "Bot", |me| {
                    me["id"] == comment[author]["id"]
                });
                let body = comment["body"].as_str().unwrap_or_default();
                let key = body
                    .strip_prefix(&marker)
                    .and_then(|it| it.split_once(" -->"))
                    .filter(|_| is_own);
                if let (Some((key, _)), Some(id)) = (key, comment["id"].as_u64()) {
                    let (address, body) = (format!("{item}/{id}"), body.to_owned());
                    own.insert(key.to_owned(), OwnComment { address, body });
                }
            }
        }
        Ok(own)
    }

    pub(crate) fn path(&self, rest: &str) -> String {
        path(self.client, &format!("/{}{rest}", self.number))
    }

    pub(crate) fn is_gitlab(&self) -> bool {
        self.client.hosted.service == Service::Gitlab
    }

    fn conversation(&self) -> String {
        match self.is_gitlab() {
            true => self.path("/notes"),
            false => github::path(self.client, &format!("/issues/{}/comments", self.number)),
        }
    }
}
