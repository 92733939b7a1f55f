//! Takes a reviewer's comment or question about a candidate to the agent.

use std::time::{Duration, Instant};

use darner_domain::{
    Candidate, Error, ErrorCode, Patch, Remark, Result, Role, SourceTree, Stage, Verdict,
};
use darner_propose::{Ending, Goal};
use darner_redact::redact;
use serde::Serialize;

use super::hunt::Hunt;
use super::session::Repair;
use super::{BUDGET_WITH_A_MODEL, FixOptions};
use crate::decide::actor;
use crate::judge::{aim_at_all, summary};
use crate::landing::no_longer_applies;
use crate::queue::trees_of;
use crate::record::overrides_of;
use crate::{Engine, Observer, Shown, now, unique_id};

const LONGEST_COMMENT: usize = 8_000;

#[derive(Clone, Debug, Serialize)]
pub struct Revised {
    pub remark: Remark,
    /// The best patch that came of it, whatever its verdict.
    pub revision: Option<Candidate>,
    /// The agent stopped with neither an answer nor a verified patch.
    pub is_unfinished: bool,
}

impl Engine {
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
            return Err(Error::new(
                ErrorCode::BadInput,
                cause,
                "Say what to change, or ask a question.",
            ));
        }
        let (mut defect, candidate) = self.candidate_record(id)?;
        self.refuse_if_fixed(&defect, &candidate)?;
        let (connected, files) = self.files_to_prove_on(&defect, candidate.branch())?;
        let models = self.models(&connected.settings, &Role::ALL, &observer.cancel)?;
        let models = models
            .filter(|it| it.clients.contains_key(&Role::Agent))
            .ok_or_else(crate::models::no_model)?;
        let prover = connected.prover(files, &overrides_of(&defect), &observer.cancel)?;
        let base = prover.base();
        let patched = match trees_of(&connected.vault, &candidate)? {
            Some((from, to)) => base.replay(&from, &to)?.ok_or_else(no_longer_applies)?,
            None => base.clone(),
        };
        if defect.located.tree != Some(base.id()) {
            defect.suspects =
                darner_locate::suspects(&darner_locate::Clues::of(base, &defect.symptoms.failures));
        }
        self.journalled(&connected.repository, observer, |journal| {
            journal.work_on(&defect.id);
            let target =
                aim_at_all(&prover, &patched, &defect.symptoms, journal)?.ok_or_else(|| {
                    Error::new(
                        ErrorCode::Stale,
                        "Nothing fails without this patch, so no revision could be proven.",
                        "Run `darner fix` to see what fails now.",
                    )
                })?;
            let options = FixOptions::default();
            let repair = Repair {
                connected: &connected,
                prover: &prover,
                models: Some(&models),
                pipeline: darner_domain::Pipeline::Full,
                options: &options,
                journal,
                assigned: None,
            };
            let hunt = Hunt::new(&repair, &defect, &target)?;
            let changed = hunt.start().changed_paths(&patched)?;
            let draft = Patch {
                files: changed
                    .into_iter()
                    .map(|path| (path.clone(), patched.file(&path)))
                    .collect(),
            };
            let goal = Goal::Revise {
                diff: &hunt.start().diff(&patched)?,
                proof: &format!("{}. {}", candidate.summary, summary(&candidate)),
                earlier: &self.store.remarks(&candidate.id)?,
                comment: &comment,
            };
            journal.step(Stage::Search, "Taking the comment to the agent");
            let ending = hunt.with_counsel(&models, |counsel| {
                counsel.applied(&draft)?;
                let deadline = Instant::now() + budget.unwrap_or(BUDGET_WITH_A_MODEL);
                let ending = counsel.run_agent(
                    goal,
                    draft,
                    &|patch, it| counsel.by_the_gates(patch, it),
                    deadline,
                )?;
                counsel.finish().map(|()| ending)
            })?;

            journal.mark_stored();
            let best = hunt
                .into_findings()?
                .0
                .into_iter()
                .find(|it| it.patched.is_some());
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
                self.save_entry(&entry, Some(position))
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
                author: actor(Some(&connected.checkout)),
                text: comment.clone(),
                answer: answer.clone(),
                revision: revision.as_ref().map(|it| it.id.clone()),
                at: now(),
            };
            self.store.add_remark(&remark)?;
            let revision = match remark
                .revision
                .as_deref()
                .map(|id| self.show(id))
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
