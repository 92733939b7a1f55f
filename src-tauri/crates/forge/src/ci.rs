//! What CI services share: which runs are news, and what they mean for a branch.

use std::collections::BTreeMap;

use darner_domain::{DAY, Occasion, Timestamp};

use crate::client::{Listed, Listing};
use crate::{Content, Cursor, Delivery, Inbox, Polled};

/// A branch's failure that is older at the first connection is taken as abandoned.
const FIRST_REACH: Timestamp = 14 * DAY;
/// Runs are listed by their start, and may end, or be repeated, after newer ones.
const OVERLAP: Timestamp = DAY;
/// Of one branch's failures since the last poll.
const MOST_REPEATS: usize = 5;
const RUNS: &str = "runs";

#[derive(Clone)]
pub(crate) struct CiRun {
    pub(crate) id: u64,
    pub(crate) attempt: u32,
    /// Differs for each attempt.
    pub(crate) key: String,
    /// Its workflow and branch, ending in a line break.
    pub(crate) scope: String,
    /// `None` when it was cancelled, skipped or is still running.
    pub(crate) has_passed: Option<bool>,
    /// The path in the API of the branch or request that it is for.
    pub(crate) subject: String,
    /// The number of that request.
    pub(crate) request: Option<u64>,
    pub(crate) occasion: Occasion,
}

pub(crate) trait Ci {
    /// Newest first.
    fn runs(
        &self,
        etag: Option<&String>,
        is_past: &dyn Fn(Timestamp) -> bool,
    ) -> Polled<Listed<CiRun>>;
    /// Whether a run's subject is gone or closed, so that no later run will speak of it.
    fn is_over(&self, subject: &str) -> Polled<bool>;
    fn deliver_jobs(&self, run: &CiRun, inbox: &dyn Inbox) -> Polled<()>;
}

impl CiRun {
    pub(crate) fn scope_of(&self, job: &str) -> String {
        format!("{}{job}\n", self.scope)
    }

    /// About one of its jobs.
    pub(crate) fn delivery(
        &self,
        job: u64,
        name: &str,
        url: Option<String>,
        content: Content,
    ) -> Delivery {
        Delivery {
            key: Some(job_key(job)),
            scope: self.scope_of(name),
            occasion: Occasion {
                label: format!("{} / {name}", self.occasion.label),
                url: url.or_else(|| self.occasion.url.clone()),
                ..self.occasion.clone()
            },
            content,
        }
    }
}

pub(crate) fn job_key(job: u64) -> String {
    format!("job/{job}")
}

impl<T> Listed<T> {
    pub(crate) fn map<U>(self, with: impl FnMut(T) -> U) -> Listed<U> {
        match self {
            Self::Unchanged => Listed::Unchanged,
            Self::Unavailable(error) => Listed::Unavailable(error),
            Self::Items(Listing {
                items,
                etag,
                pages,
                is_whole,
            }) => Listed::Items(Listing {
                items: items.into_iter().map(with).collect(),
                etag,
                pages,
                is_whole,
            }),
        }
    }
}

pub(crate) fn poll(ci: &dyn Ci, cursor: &mut Cursor, inbox: &dyn Inbox) -> Polled<()> {
    let is_first = cursor.polled_at.is_none();
    let now = jiff::Timestamp::now().as_millisecond();
    let horizon = cursor
        .polled_at
        .map_or(now - FIRST_REACH, |last| last - OVERLAP);
    let listing = match ci.runs(cursor.etags.get(RUNS), &|created| created < horizon)? {
        Listed::Unchanged => return Ok(()),
        Listed::Unavailable(error) => return Err(error.into()),
        Listed::Items(listing) => listing,
    };
    let mut by_scope: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for run in listing.items.iter().filter(|run| run.has_passed.is_some()) {
        by_scope.entry(&run.scope).or_default().push(run);
    }
    let mut has_default_moved = false;
    for runs in by_scope.values() {
        let latest = runs[0];
        // An old run is news only as a new attempt, or while the default branch rests on it.
        let is_old =
            latest.occasion.at < horizon && !(is_first && latest.occasion.on_default_branch);
        if is_old || inbox.has(&latest.key)? {
            continue;
        }
        has_default_moved |= latest.occasion.on_default_branch;
        let mut news = Vec::new();
        for run in runs.iter().take(if is_first { 1 } else { MOST_REPEATS }) {
            if inbox.has(&run.key)? || !news.is_empty() && run.occasion.at < horizon {
                break;
            }
            news.push(*run);
        }
        let is_abandoned = latest.has_passed == Some(false)
            && !latest.occasion.on_default_branch
            && ci.is_over(&latest.subject)?;
        for run in news.into_iter().rev() {
            if is_abandoned {
                cursor.failing.remove(&run.scope);
            } else if run.has_passed == Some(false) {
                cursor
                    .failing
                    .insert(run.scope.clone(), run.subject.clone());
            }
            // A run passes with jobs skipped, so after a failure each job speaks for itself.
            let goes_by_jobs = cursor.failing.contains_key(&run.scope);
            if goes_by_jobs {
                ci.deliver_jobs(run, inbox)?;
            }
            inbox.deliver(Delivery {
                key: Some(run.key.clone()),
                scope: run.scope.clone(),
                occasion: run.occasion.clone(),
                content: match (goes_by_jobs, is_abandoned) {
                    (true, _) => Content::Reports(Vec::new()),
                    (_, true) => Content::Over,
                    _ => Content::passed(),
                },
            })?;
        }
    }
    // Merging moves the default branch, and ends the branch that was merged.
    if has_default_moved && !is_first {
        clear_what_is_over(ci, cursor, inbox, now)?;
    }
    cursor.polled_at = Some(now);
    cursor.etags.remove(RUNS);
    cursor
        .etags
        .extend(listing.etag.map(|etag| (RUNS.to_owned(), etag)));
    Ok(())
}

fn clear_what_is_over(
    ci: &dyn Ci,
    cursor: &mut Cursor,
    inbox: &dyn Inbox,
    at: Timestamp,
) -> Polled<()> {
    for (scope, subject) in cursor.failing.clone() {
        if ci.is_over(&subject)? {
            cursor.failing.remove(&scope);
            inbox.deliver(Delivery {
                key: None,
                scope,
                occasion: Occasion {
                    label: "A branch that was merged or deleted".to_owned(),
                    at,
                    ..Occasion::default()
                },
                content: Content::Over,
            })?;
        }
    }
    Ok(())
}
