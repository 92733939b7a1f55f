//! Lets a fill-in model write a suspect line anew, or finish one that a reviewer is typing.

use std::time::Instant;

use darner_domain::{CandidateSource, File, Patch, Proposal, Result, Role, Suspect};
use darner_models::{Answered, Client, Query, Request};

use crate::{Assistant, Problem, Sample};

const LINES_BEFORE: usize = 60;
const LINES_AFTER: usize = 30;

impl Assistant<'_> {
    /// What belongs between `prefix` and `suffix`, up to the end of its line. `None` when no model fills in.
    pub fn complete(
        &self,
        prefix: &str,
        suffix: &str,
        deadline: Instant,
    ) -> Result<Option<String>> {
        // Neither half of a secret that the cursor is in would be recognised.
        if self.hide(&[prefix, suffix].concat()) != self.hide(prefix) + &self.hide(suffix) {
            return Ok(Some(String::new()));
        }
        let can = || self.client(Role::Fill).is_some_and(Client::fills_in);
        let query = Query {
            role: Role::Fill,
            purpose: "completion in the editor",
            prompt: "fill-in",
            deadline,
        };
        let reply = match can().then(|| self.ask(&query, &self.request_between(prefix, suffix))) {
            Some(answered) if answered.is_ok() || can() => answered?.reply,
            _ => return Ok(None),
        };
        let is_whole = reply.cut_off.is_none() || reply.text.contains('\n');
        let line = reply.text.lines().next().filter(|_| is_whole);
        Ok(Some(self.restore(line.unwrap_or_default())))
    }

    fn request_between(&self, prefix: &str, suffix: &str) -> Request {
        // Hidden before it is cut: half a secret would not be recognised.
        let (prefix, suffix) = (self.hide(prefix), self.hide(suffix));
        let start = prefix
            .rmatch_indices('\n')
            .nth(LINES_BEFORE)
            .map_or(0, |(at, _)| at + 1);
        let end = suffix
            .match_indices('\n')
            .nth(LINES_AFTER)
            .map_or(suffix.len(), |(at, _)| at + 1);
        Request {
            suffix: Some(suffix[..end].to_owned()),
            temperature: Some(0.2),
            ..Request::of(prefix[start..].to_owned())
        }
    }

    /// `None` when no model fills in, or the line cannot be shown.
    pub fn fill_in(
        &self,
        problem: &Problem,
        suspect: &Suspect,
        line: u32,
        deadline: Instant,
    ) -> Result<Option<Sample>> {
        let purpose = &format!("fill in {}:{line}", suspect.file);
        let can = || {
            self.can_ask(Role::Fill, purpose)
                && self.client(Role::Fill).is_none_or(Client::fills_in)
        };
        let Some(file) = problem.tree.file(&suspect.file).filter(|_| can()) else {
            return Ok(None);
        };
        let text = str::from_utf8(&file.bytes).unwrap_or_default();
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let Some((before, [gap, after @ ..])) =
            lines.split_at_checked((line as usize).saturating_sub(1))
        else {
            return Ok(None);
        };
        let (indent, ending) = (
            &gap[..gap.len() - gap.trim_start().len()],
            &gap[gap.trim_end().len()..],
        );
        let (prefix, suffix) = (
            before.concat() + indent,
            ending.to_owned() + &after.concat(),
        );
        let request = self.request_between(&prefix, &suffix);
        let query = Query {
            role: Role::Fill,
            purpose,
            prompt: "fill-in",
            deadline,
        };
        let Answered { reply, origin } = match self.ask(&query, &request) {
            Err(_) if !can() => return Ok(None),
            answered => answered?,
        };
        let mut middle = self.restore(reply.text.trim()).replace("\r\n", "\n");
        if ending.ends_with("\r\n") {
            middle = middle.replace('\n', "\r\n");
        }
        if reply.cut_off.is_none() && (middle.is_empty() || middle == gap.trim()) {
            return Ok(None);
        }
        let bytes = [prefix, middle, suffix].concat().into_bytes();
        let proposal = Proposal {
            patch: Patch {
                files: [(suspect.file.clone(), Some(File { bytes, ..file }))].into(),
            },
            source: CandidateSource::Model,
            origin: origin.clone(),
            summary: format!("Rewrite line {line} of {}", suspect.function),
        };
        Ok(Some(Sample {
            gives_up: false,
            transcript: request.transcript() + &reply.transcript(),
            proposal: reply.cut_off.map_or(Ok(proposal), Err),
            so_far: None,
            origin,
        }))
    }
}
