//! Takes a reviewer's comment or question about a candidate to the agent.

use std::time::Duration;

use darner_domain::{
    Candidate, Error, ErrorCode, Remark, Remedy, Result, Role, Stage, Verdict, now, unique_id,
};
use darner_propose::{Ending, Goal};
use darner_redact::redact;
use darner_repair::trees_of;
use serde::Serialize;

use super::recorder::Recorder;
use super::{FixOptions, Repairs};
use crate::context::actor;
use crate::proving::{aim_at_all, no_longer_applies, summary};
use crate::queue::Queue;
use crate::{Observer, Shown};

const LONGEST_COMMENT: usize = 8_000;

#[derive(Clone, Debug, Serialize)]
pub struct Revised {
    pub remark: Remark,
    /// The best patch that came of it, whatever its verdict.
    pub revision: Option<Candidate>,
    /// The agent stopped with neither an answer nor a verified patch.
    pub is_unfinished: bool,
}

impl Repairs<'_> {
    pub fn revise(
        &self,
        id: &str,
        comment: &str,
        budget: Option<Duration>,
        observer: &Observer,
    ) -> Result<Revised> {
        let comment = redact(comment.trim());
        if !(1..=LONGEST_COMMENT).contains(&comment.chars().count()) {
            let cause = format!("A comment needs from 1 to {LONGEST_COMMENT} characters.");
            return Err(Error::bad_input(
                cause,
                "Say what to change, or ask a question.",
            ));
        }
        let (mut defect, candidate) = Queue(self).candidate_record(id)?;
        Queue(self).refuse_if_fixed(&defect, &candidate)?;
        let (repo, files) = Queue(self).files_to_prove_on(&defect, candidate.branch())?;
        let models = self.models(&repo.settings, &Role::ALL, &observer.cancel)?;
        let models = models
            .filter(|it| it.clients.contains_key(&Role::Agent))
            .ok_or_else(crate::settings::no_model)?;
        let prover = repo.prover(files, &defect.overrides, &observer.cancel)?;
        let (base, withheld) = (prover.base(), repo.withheld()?);
        let patched = match trees_of(&repo.objects, &candidate)? {
            Some((from, to)) => base.replay(&from, &to)?.ok_or_else(no_longer_applies)?,
            None => base.clone(),
        };
        if defect.located.tree != Some(base.id()) {
            defect.suspects =
                darner_locate::suspects(&darner_locate::Clues::of(base, &defect.symptoms.failures));
        }
        self.journalled(&repo.repository, observer, |journal| {
            journal.work_on(&defect.id);
            let target =
                aim_at_all(&prover, &patched, &defect.symptoms, journal)?.ok_or_else(|| {
                    Error::new(
                        ErrorCode::Stale,
                        "Nothing fails without this patch, so no revision could be proven.",
                        ("Look for what fails now.", Remedy::Fix),
                    )
                })?;
            let start = target.with_reproducer().unwrap_or(base);
            // A counterexample's values could come from a withheld file.
            let found = candidate
                .challenge()
                .and_then(|it| it.counterexamples.first());
            let why = match found.filter(|_| !withheld.is_empty()) {
                Some(found) => found.kind.sentence().to_owned(),
                None => summary(&candidate),
            };
            let goal = Goal::Revise {
                diff: &start.diff(&patched)?,
                proof: &format!("{}. {why}", candidate.summary),
                earlier: &self.store.remarks(&candidate.id)?,
                comment: &comment,
            };
            journal.step(Stage::Search, "Taking the comment to the agent");
            let recorder = Recorder {
                repo: &repo,
                prover: &prover,
                options: &FixOptions {
                    budget,
                    ..FixOptions::default()
                },
                journal,
                only: None,
            };
            let repair = recorder.repair(Some(&models))?;
            let (ending, best, attempts) =
                repair.revise(&models, (&defect, &target), &patched, goal)?;
            journal.mark_stored();
            self.store.add_attempts(&defect.id, &attempts, 0)?;
            let entry = best.map(|mut best| {
                best.provenance.merit.revises = Some(candidate.id.clone());
                // Ahead of the rest, since it is what the reviewer asked for.
                let position = if best.verdict() == Verdict::Verified {
                    -now()
                } else {
                    now()
                };
                let mut entry = best.entry(&prover, &defect.id, Some(&target))?;
                entry.cover(&defect.symptoms);
                Queue(self)
                    .save_entry(&entry, Some(position))
                    .map(|()| entry.candidate)
            });
            let revision = entry.transpose()?;
            let is_unfinished = matches!(ending, Ending::Stopped(_));
            let answer = match ending {
                Ending::Answered(text) | Ending::Stopped(text) => redact(&text),
                Ending::Done => format!(
                    "Revised: {}.",
                    revision.as_ref().map_or("", |it| &it.summary)
                ),
            };
            let remark = Remark {
                id: unique_id(),
                candidate_id: candidate.id.clone(),
                author: actor(Some(&repo.checkout)),
                text: comment.clone(),
                answer: answer.clone(),
                revision: revision.as_ref().map(|it| it.id.clone()),
                at: now(),
            };
            self.store.add_remark(&remark)?;
            let revision = match remark
                .revision
                .as_deref()
                .map(|id| Queue(self).show(id))
                .transpose()?
            {
                Some(Shown::Candidate(stored, _)) => Some(*stored),
                _ => None,
            };
            Ok((
                Revised {
                    remark,
                    revision,
                    is_unfinished,
                },
                answer,
            ))
        })
    }
}
