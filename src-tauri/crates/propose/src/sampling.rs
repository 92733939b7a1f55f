//! Asks for a whole patch in one reply.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use darner_domain::{
    CandidateSource, ErrorCode, Pack, Patch, Proposal, Result, Role, SourceTree, clipped,
};
use darner_models::{Answered, Message, Prompts, Query, Request};
use serde_json::json;

use crate::Assistant;

const MOST_ATTEMPTS: usize = 3;
const LONGEST_REASON: u32 = 400;
const LONGEST_SUMMARY: usize = 72;

/// What a model is asked about.
pub struct Problem<'a> {
    /// As far as a model may see it.
    pub tree: &'a dyn SourceTree,
    pub title: &'a str,
    /// Gives the context that fits so many tokens.
    pub pack: &'a (dyn Fn(u32) -> Pack + Sync),
    /// For the pack. It shrinks for good when a prompt proves too long.
    pub tokens: AtomicU32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    /// `None` when the reply never became a patch.
    pub diff: Option<String>,
    pub why_it_failed: String,
}

pub struct Sample {
    pub purpose: String,
    /// The model, and the prompt as `name@hash`.
    pub origin: String,
    /// The prompt and the reply, redacted.
    pub transcript: String,
    /// The error says why the reply is no patch.
    pub proposal: std::result::Result<Proposal, String>,
    /// The exchange, if telling the model what went wrong could help.
    pub(crate) so_far: Option<Request>,
}

/// The prompt that asks for a patch, with its secrets still in it.
pub fn repair_prompt(prompts: &Prompts, pack: &Pack, attempts: &[Attempt]) -> Result<String> {
    prompts.render(
        "repair",
        &json!({"pack": pack, "attempts": shown(attempts, pack)}),
    )
}

pub fn task_for_another_agent(
    prompts: &Prompts,
    pack: &Pack,
    attempts: &[Attempt],
) -> Result<String> {
    prompts.render(
        "delegate",
        &json!({"pack": pack, "attempts": shown(attempts, pack)}),
    )
}

/// The latest attempts. A diff is left out rather than cut, as half a secret would not be recognised.
pub(crate) fn shown(attempts: &[Attempt], pack: &Pack) -> serde_json::Value {
    let latest = attempts[attempts.len().saturating_sub(MOST_ATTEMPTS)..].iter();
    let fits = |diff: &&String| darner_domain::tokens_in(diff) <= pack.budget / 16;
    latest
        .map(|it| json!({"diff": it.diff.as_ref().filter(fits), "why_it_failed": clipped(&it.why_it_failed, LONGEST_REASON.min(pack.budget / 16))}))
        .collect()
}

impl Assistant<'_> {
    pub fn sample(
        &self,
        problem: &Problem,
        attempts: &[Attempt],
        (number, temperature): (u32, f64),
        deadline: Instant,
    ) -> Result<Sample> {
        let purpose = &format!("sample {number}");
        let query = Query {
            role: Role::Sample,
            purpose,
            prompt: "repair",
            deadline,
        };
        let mut longest = usize::MAX;
        loop {
            let pack = (problem.pack)(problem.tokens.load(Ordering::Relaxed));
            let prompt = self.hide(&repair_prompt(&self.models.prompts, &pack, attempts)?);
            let has_shrunk = prompt.len() < std::mem::replace(&mut longest, prompt.len());
            let request = Request {
                temperature: Some(temperature),
                ..Request::of(prompt)
            };
            match self.ask(&query, &request) {
                Err(error) if error.code == ErrorCode::PromptTooLong && has_shrunk => {
                    problem
                        .tokens
                        .fetch_min(pack.tokens * 3 / 4, Ordering::Relaxed);
                }
                answered => return self.sample_in(problem, &query, request, answered?),
            }
        }
    }

    /// Tells the model why its reply did not apply or build. A sample gets one such chance.
    pub fn regenerate(
        &self,
        problem: &Problem,
        sample: &Sample,
        why: &str,
        deadline: Instant,
    ) -> Result<Option<Sample>> {
        let Some(mut request) = sample.so_far.clone() else {
            return Ok(None);
        };
        let why = clipped(why, LONGEST_REASON);
        request
            .messages
            .push(Message::User(self.prompt("retry", &json!({"why": why}))?));
        let purpose = &format!("{} again", sample.purpose);
        let query = Query {
            role: Role::Sample,
            purpose,
            prompt: "repair",
            deadline,
        };
        let answered = match self.ask(&query, &request) {
            Err(error) if error.code == ErrorCode::PromptTooLong => return Ok(None),
            answered => answered?,
        };
        let again = self.sample_in(problem, &query, request, answered)?;
        Ok(Some(Sample {
            so_far: None,
            ..again
        }))
    }

    fn sample_in(
        &self,
        problem: &Problem,
        query: &Query,
        mut request: Request,
        answered: Answered,
    ) -> Result<Sample> {
        let Answered { reply, origin } = answered;
        let patch = match &reply.cut_off {
            Some(why) => Err(why.clone()),
            None => self.edits_in(&reply.text, problem.tree, query)?,
        };
        let is_an_attempt = reply.cut_off.is_none() && (patch.is_ok() || has_edits(&reply.text));
        let proposal = patch.map(|patch| Proposal {
            patch,
            source: CandidateSource::Model,
            origin: origin.clone(),
            summary: summary(&reply.text, problem.title),
        });
        request.messages.push(Message::Assistant(reply));
        Ok(Sample {
            purpose: query.purpose.to_owned(),
            transcript: request.transcript(),
            so_far: is_an_attempt.then_some(request),
            origin,
            proposal,
        })
    }

    /// The inner error says why `reply` is no patch, and may quote the files.
    pub(crate) fn edits_in(
        &self,
        reply: &str,
        tree: &dyn SourceTree,
        query: &Query,
    ) -> Result<std::result::Result<Patch, String>> {
        let merger = |it: &darner_patch::Abbreviated| self.merge(it, query.deadline);
        refusal_apart(darner_patch::from_reply_merging(
            &self.restore(reply),
            tree,
            Some(&merger),
        ))
    }
}

/// Only a request to stop is an error of the run. Anything else is what became of one reply.
pub(crate) fn refusal_apart(patch: Result<Patch>) -> Result<std::result::Result<Patch, String>> {
    match patch {
        Err(error) if error.code == ErrorCode::Cancelled => Err(error),
        patch => Ok(patch.map_err(|error| error.message)),
    }
}

/// As opposed to giving up, or to talking.
pub(crate) fn has_edits(reply: &str) -> bool {
    [
        "<<<<<",
        "\n@@",
        "*** Begin Patch",
        "... existing code",
        "...existing code",
        "… existing code",
        "\"update_file\"",
        "<update_file",
        "update_file(",
    ]
    .iter()
    .any(|sign| reply.contains(sign))
}

pub(crate) fn summary(reply: &str, title: &str) -> String {
    // The last, since reasoning comes first and may hold drafts.
    let stated = labelled(reply, "Summary:")
        .map(|line| line.trim_end_matches('.').replace(char::is_control, " "));
    stated
        .filter(|line| (1..=LONGEST_SUMMARY).contains(&line.chars().count()))
        .unwrap_or_else(|| darner_domain::mending(title))
}

/// The rest of the last line that starts with `label`.
pub(crate) fn labelled<'a>(reply: &'a str, label: &str) -> Option<&'a str> {
    let lines = reply
        .lines()
        .map(|line| line.trim_start_matches(['#', '*', ' ']));
    lines
        .filter_map(|line| line.strip_prefix(label))
        .next_back()
        .map(|it| it.trim_matches(['*', ' ']))
}
