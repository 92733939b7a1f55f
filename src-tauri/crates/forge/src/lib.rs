//! Reads failures from GitHub, GitLab and Sentry, and opens pull requests. It fetches logs and
//! reports, and leaves their reading to the caller.

mod address;
mod ci;
mod client;
mod comments;
mod github;
mod gitlab;
mod requests;
mod reviews;
mod sentry;
mod suggestions;
mod token;

use std::collections::BTreeMap;
use std::fs::File;

use darner_domain::{Cancel, Error, Failure, Hosted, Occasion, Result, Service, Timestamp};
use serde::{Deserialize, Serialize};

pub use address::{Address, is_remote_of, place_of, project_of};
use client::Client;
pub use requests::{Draft, RequestFate, close_request, fate_of, find_request, open_request};
pub use reviews::{LineComment, Posted, Proposed, post_review, proposed};
pub use suggestions::{CommentChange, Commented, post_suggestions};
pub use token::{forget_token, store_token};

/// One piece of news from a service.
pub struct Delivery {
    /// Never comes twice. `None` for a state, which can be told again without harm.
    pub key: Option<String>,
    /// The place that it speaks of, such as one job of one branch. A scope includes those that
    /// start with it.
    pub scope: String,
    pub occasion: Occasion,
    pub content: Content,
}

pub enum Content {
    /// A CI job passed. Its log and reports, and the names of the tests that the service lists as
    /// passed, come only if a defect waits for them.
    Passed {
        files: Vec<File>,
        tests: Vec<String>,
    },
    /// The branch was merged or deleted, or the issue is no longer listed. Nothing was seen to pass.
    Over,
    /// A CI job failed. Its log is `None` when it has expired.
    FailedJob {
        log: Option<File>,
        tests: Vec<Failure>,
    },
    /// Reports of a run whose jobs were told of already.
    Reports(Vec<File>),
    /// The service itself says that the code is not at fault.
    Infrastructure(String),
    /// The alerts that are open. A list that is too long is not whole.
    Alerts { open: Vec<Failure>, is_whole: bool },
    /// The latest event of an issue, and how many are new.
    Event { event: String, count: u32 },
}

impl Content {
    fn passed() -> Self {
        Self::Passed {
            files: Vec::new(),
            tests: Vec::new(),
        }
    }
}

pub trait Inbox {
    /// Whether a defect still shows in `scope`, so that the log of a job that passed is worth fetching.
    fn awaits_pass(&self, scope: &str) -> Result<bool>;
    fn has(&self, key: &str) -> Result<bool>;
    fn deliver(&self, delivery: Delivery) -> Result<()>;
}

/// What one poll leaves for the next.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    etags: BTreeMap<String, String>,
    /// When the runs were last listed. `None` until the first poll has ended.
    polled_at: Option<Timestamp>,
    /// The branch or request of each scope that has had a failure, until it is merged or deleted.
    failing: BTreeMap<String, String>,
    /// The events that were counted, by Sentry issue.
    events: BTreeMap<String, u64>,
}

pub struct Trouble {
    pub error: Error,
    /// In seconds, when the service asked to be left alone.
    pub pause: Option<u64>,
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self { error, pause: None }
    }
}

type Polled<T> = std::result::Result<T, Trouble>;

/// Delivers what is new, oldest first. `cursor` is worth keeping even after trouble.
pub fn poll(
    hosted: &Hosted,
    cursor: &mut Cursor,
    inbox: &dyn Inbox,
    cancel: &Cancel,
) -> Polled<()> {
    let client = Client::new(hosted, token::token(hosted), cancel)?;
    match hosted.service {
        Service::Github => github::poll(&client, cursor, inbox),
        Service::Gitlab => gitlab::poll(&client, cursor, inbox),
        Service::Sentry => sentry::poll(&client, cursor, inbox),
    }
}

/// Asks for one item, to find a wrong address or token at once. `token` replaces the usual one.
pub fn probe(hosted: &Hosted, token: Option<&str>, cancel: &Cancel) -> Result<()> {
    let client = Client::new(
        hosted,
        token.map(Into::into).or_else(|| token::token(hosted)),
        cancel,
    )?;
    let any_item = |path: String| client.json::<serde::de::IgnoredAny>(&path).map(drop);
    let answer = match hosted.service {
        Service::Github => github::probe(&client),
        Service::Gitlab => any_item(gitlab::path(&client, "/pipelines?per_page=1")),
        Service::Sentry => any_item(sentry::issues(&client, 1)),
    };
    answer.map_err(|trouble| trouble.error)
}
