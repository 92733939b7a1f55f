//! Asks for a whole patch in one reply.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use darner_domain::{
    CandidateSource, ErrorCode, Pack, PackPart, Patch, Proposal, Result, Role, SourceTree, clipped,
};
use darner_models::{Answered, Message, Prompts, Query, Request};
use serde_json::json;

use crate::Assistant;

const MOST_ATTEMPTS: usize = 3;
/// How often one sample may ask for more code.
const MOST_SUPPLIES: usize = 2;
const LONGEST_REASON: u32 = 400;
const LONGEST_SUMMARY: usize = 100;

/// What a model is asked about.
pub struct Problem<'a> {
    /// As far as a model may see it.
    pub tree: &'a dyn SourceTree,
    pub title: &'a str,
    /// Gives the context that fits so many tokens.
    pub pack: &'a (dyn Fn(u32) -> Pack + Sync),
    /// Gives the code that a reply names, unless the pack has it.
    pub named_in: &'a (dyn Fn(&str, &Pack) -> Vec<PackPart> + Sync),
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
    /// The model, and the prompt as `name@hash`.
    pub origin: String,
    /// The prompt and the reply, redacted.
    pub transcript: String,
    /// The error says why the reply is no patch.
    pub proposal: std::result::Result<Proposal, String>,
    /// The reply holds no edit, and names no code that could be shown.
    pub gives_up: bool,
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

/// What one request for a patch builds on.
pub struct SampleStart<'a> {
    /// The sample that went before, and what was wrong with it.
    pub earlier: Option<(&'a Sample, &'a str)>,
    /// Those that the earlier sample's exchange does not hold.
    pub attempts: &'a [Attempt],
    pub temperature: f64,
}

impl Assistant<'_> {
    pub fn sample(
        &self,
        problem: &Problem,
        start: &SampleStart,
        number: u32,
        deadline: Instant,
    ) -> Result<Sample> {
        let purpose = &format!("sample {number}");
        let query = Query {
            role: Role::Sample,
            purpose,
            prompt: "repair",
            deadline,
        };
        let mut pack = (problem.pack)(problem.tokens.load(Ordering::Relaxed));
        // It repeats the earlier exchange to the letter, so that the server reads it from its cache.
        if let Some((Some(request), why)) = start
            .earlier
            .map(|(sample, why)| (sample.so_far.clone(), why))
        {
            let values = json!({"why": clipped(why, LONGEST_REASON), "attempts": shown(start.attempts, &pack)});
            let mut request = Request {
                temperature: Some(start.temperature),
                ..request
            };
            request
                .messages
                .push(Message::User(self.prompt("retry", &values)?));
            match self.sample_from(problem, &query, request, pack.clone()) {
                Err(error) if error.code == ErrorCode::PromptTooLong => {}
                sample => return sample,
            }
        }
        let mut longest = usize::MAX;
        loop {
            let prompt = self.hide(&repair_prompt(&self.models.prompts, &pack, start.attempts)?);
            let has_shrunk = prompt.len() < std::mem::replace(&mut longest, prompt.len());
            let request = Request {
                temperature: Some(start.temperature),
                ..Request::of(prompt)
            };
            match self.sample_from(problem, &query, request, pack.clone()) {
                Err(error) if error.code == ErrorCode::PromptTooLong && has_shrunk => {
                    problem
                        .tokens
                        .fetch_min(pack.tokens * 3 / 4, Ordering::Relaxed);
                    pack = (problem.pack)(problem.tokens.load(Ordering::Relaxed));
                }
                sample => return sample,
            }
        }
    }

    /// A reply that names missing code is given that code. `pack` is what the request shows.
    fn sample_from(
        &self,
        problem: &Problem,
        query: &Query,
        mut request: Request,
        mut pack: Pack,
    ) -> Result<Sample> {
        let mut answered = self.ask(query, &request)?;
        for supply in 1..=MOST_SUPPLIES {
            let reply = &answered.reply;
            let said = reply.text.rsplit("</think>").next().unwrap_or_default();
            let parts = match reply.cut_off.is_some() || has_edits(said) {
                true => break,
                false => (problem.named_in)(said, &pack),
            };
            if parts.is_empty()
                || darner_patch::from_reply(&self.restore(said), problem.tree).is_ok()
            {
                break;
            }
            let mut longer = request.clone();
            let more = self.prompt("more", &json!({"parts": parts}))?;
            longer
                .messages
                .extend([Message::Assistant(reply.clone()), Message::User(more)]);
            let purpose = &format!("{}, more code {supply}", query.purpose);
            match self.ask(&Query { purpose, ..*query }, &longer) {
                Err(error) if error.code == ErrorCode::PromptTooLong => break,
                next => (answered, request) = (next?, longer),
            }
            pack.parts.extend(parts);
        }
        self.sample_in(problem, query, request, answered)
    }

    fn sample_in(
        &self,
        problem: &Problem,
        query: &Query,
        mut request: Request,
        answered: Answered,
    ) -> Result<Sample> {
        let Answered { reply, origin } = answered;
        let mut patch = match &reply.cut_off {
            Some(why) => Err(why.clone()),
            None => self.edits_in(&reply.text, problem.tree, query)?,
        };
        let is_whole = reply.cut_off.is_none();
        let gives_up = is_whole && patch.is_err() && !has_edits(&reply.text);
        if gives_up {
            let said = reply.text.rsplit("</think>").next().unwrap_or_default();
            patch = Err(format!(
                "The model gave no edit. It said: {}",
                clipped(said.trim(), LONGEST_REASON)
            ));
        }
        let proposal = patch.map(|patch| Proposal {
            patch,
            source: CandidateSource::Model,
            origin: origin.clone(),
            summary: summary(&reply.text, problem.title),
        });
        request.messages.push(Message::Assistant(reply));
        Ok(Sample {
            transcript: request.transcript(),
            so_far: (is_whole && !gives_up).then_some(request),
            gives_up,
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
