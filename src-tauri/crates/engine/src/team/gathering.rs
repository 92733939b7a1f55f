//! This machine's work, as records.

use std::collections::HashSet;

use darner_domain::{
    Candidate, Decision, DecisionKind, DefectStatus, Landing, News, Occasion, ProvenPatch, Result,
    Story, TeamRecord, Timestamp, clipped, order_of,
};
use darner_intake::why_withheld;
use darner_store::Filed;
use darner_verify::Log;

use super::receiving::LARGEST_RECORD;
use crate::connected::Connected;
use crate::models::redacted;
use crate::queue::trees_of;
use crate::{Engine, now};

const TOKENS_OF_A_LOG: u32 = 3000;
/// Decisions from before there were teams are numbered from 1.
const FIRST_TIMED_ORDER: i64 = 1 << 40;

impl Connected {
    /// Without the folders that only this machine has.
    fn portable(&self, output: &str) -> String {
        let text = output
            .replace(&format!("{}/", self.repository.path), "")
            .replace(&self.repository.path, ".");
        let home = dirs::home_dir().filter(|it| it.parent().is_some());
        home.iter().fold(text, |text, home| {
            text.replace(&format!("{}/", home.display()), "~/")
        })
    }

    pub(super) fn record(&self, defect_id: &str, at: Timestamp, news: News) -> TeamRecord {
        let named = std::env::var("DARNER_MACHINE")
            .ok()
            .filter(|it| !it.trim().is_empty());
        TeamRecord {
            version: TeamRecord::VERSION,
            repository_id: self.repository.id.clone(),
            defect_id: defect_id.to_owned(),
            author: self
                .author
                .get_or_init(|| crate::decide::actor(Some(&self.checkout)))
                .clone(),
            machine: named
                .unwrap_or_else(|| gethostname::gethostname().to_string_lossy().into_owned()),
            at,
            news,
        }
    }
}

pub(super) fn sealed(record: &TeamRecord) -> Filed {
    let body = redacted(serde_json::json!(record), &["diff"])
        .to_string()
        .into_bytes();
    Filed {
        id: darner_git::name_for(&body),
        body,
        about: Ok(record.defect_id.clone()),
        is_own: true,
    }
}

impl Engine {
    /// Gives how many records it made, and adds what it withheld to `notes`.
    pub(super) fn gather(&self, connected: &Connected, notes: &mut Vec<String>) -> Result<u32> {
        let repository = &connected.repository;
        let work = self.store.unshared(&repository.id)?;
        let (mut records, mut keys) = (Vec::new(), Vec::new());
        for (key, id, count, last) in work.defects {
            let mut defect = self.defect_record(&id)?;
            for failure in &mut defect.symptoms.failures {
                failure.output = connected.portable(&failure.output);
            }
            let last = if last.from_fork {
                Occasion::default()
            } else {
                last
            };
            let news = News::Defect {
                title: defect.title,
                failures: defect.symptoms.failures,
                reproduction: defect.reproduction,
                first_seen: defect.first_seen.min(defect.last_seen),
                count,
                commit: last.commit.filter(|it| it.len() == 40),
                branch: last.branch,
                on_default_branch: last.on_default_branch,
            };
            records.push(connected.record(&id, defect.last_seen, news));
            keys.push(key);
        }
        for (key, candidate, position) in work.proofs {
            keys.push(key);
            let Some(patch) = self.proven_patch(connected, &candidate, position)? else {
                continue;
            };
            match why_withheld(&patch.diff) {
                Some(why) => notes.push(withheld(&candidate.id, &format!("its diff {why}"))),
                None => records.push(connected.record(
                    &candidate.defect_id,
                    patch.proof.proved_at,
                    News::Proof(patch.into()),
                )),
            }
        }
        // What rests on something that is withheld would wait for ever on other machines.
        let mut told = HashSet::new();
        let decided = work
            .decisions
            .iter()
            .map(|it| &it.1)
            .chain(work.undoings.iter().map(|it| &it.1));
        for defect_id in HashSet::<_>::from_iter(decided) {
            told.extend(
                self.store
                    .records_about(&repository.id, defect_id)?
                    .iter()
                    .filter_map(|it| it.1.cited_as()),
            );
        }
        told.extend(records.iter().filter_map(TeamRecord::cited_as));
        for (key, defect_id, decision, sequence, seen) in work.decisions {
            keys.push(key);
            if !decision
                .proof_id
                .as_ref()
                .is_some_and(|it| told.contains(it))
            {
                continue;
            }
            told.insert(decision.id.clone());
            let order = if sequence < FIRST_TIMED_ORDER {
                order_of(decision.decided_at, &decision.id)
            } else {
                sequence
            };
            let passing = self.passing_with(&decision)?;
            let (at, decision) = (decision.decided_at, Box::new(without_local_paths(decision)));
            records.push(connected.record(
                &defect_id,
                at,
                News::Decision {
                    decision,
                    order,
                    seen,
                    passing,
                },
            ));
        }
        for (key, defect_id, decision_id, author, at) in work.undoings {
            if told.contains(&decision_id) {
                records.push(TeamRecord {
                    author,
                    ..connected.record(&defect_id, at, News::Undoing { decision_id })
                });
            }
            keys.push(key);
        }
        for id in work.standings {
            let (defect, told) = (
                self.defect_record(&id)?,
                self.store.records_about(&repository.id, &id)?,
            );
            let (story, standing) = (Story::of(&told), (defect.closed_as, defect.merged_into));
            // This checkout may only lack the fix. Whoever accepted it tells whether the failure is back.
            let lacks_the_fix = standing.0.is_none()
                && story.standing().0 == Some(DefectStatus::Fixed)
                && self.store.is_accepted_elsewhere(&id)?;
            if story.standing() != standing && !lacks_the_fix {
                records.push(connected.record(
                    &id,
                    story.after(now()),
                    News::standing(standing.0, standing.1),
                ));
            }
        }
        let (fitting, large): (Vec<_>, Vec<_>) = records
            .iter()
            .map(sealed)
            .partition(|it| it.body.len() <= LARGEST_RECORD);
        notes.extend(
            large
                .iter()
                .filter_map(|it| it.about.as_ref().ok())
                .map(|id| withheld(id, "a record of it is larger than 4 MB")),
        );
        self.store
            .add_records(&repository.id, &Vec::from_iter(&fitting), &keys)
    }

    /// The list is long, and only an accepted patch's case has a use for it.
    fn passing_with(&self, decision: &Decision) -> Result<Option<String>> {
        if decision.decision != DecisionKind::Accepted {
            return Ok(None);
        }
        let (_, candidate) = self.candidate_record(&decision.candidate_id)?;
        let log = candidate.proof.and_then(|it| it.passing_log);
        let text = log.map(|id| self.store.log(&id)).transpose()?.flatten();
        Ok(text.filter(|it| it.len() <= LARGEST_RECORD / 2))
    }

    /// `None` for a reply that never became a patch. Uncommitted work that it lay on is not sent.
    fn proven_patch(
        &self,
        connected: &Connected,
        candidate: &Candidate,
        position: i64,
    ) -> Result<Option<ProvenPatch>> {
        let Some(((base, patched), mut proof)) =
            trees_of(&connected.vault, candidate)?.zip(candidate.proof.clone())
        else {
            return Ok(None);
        };
        let (mut checks, mut logs) = (candidate.checks.clone(), Vec::new());
        // The first gate's log is a model's transcript, which quotes the code.
        checks.iter_mut().take(1).for_each(|it| it.log = None);
        for id in checks
            .iter_mut()
            .map(|it| &mut it.log)
            .chain([&mut proof.baseline_log])
        {
            let text = id
                .take()
                .map(|it| self.store.log(&it))
                .transpose()?
                .flatten();
            if let Some(log) =
                text.map(|it| Log::new(&clipped(&connected.portable(&it), TOKENS_OF_A_LOG)))
            {
                *id = Some(log.id.clone());
                logs.push((log.id, log.text));
            }
        }
        Ok(Some(ProvenPatch {
            candidate_id: candidate.id.clone(),
            source: candidate.source,
            origin: candidate.origin.clone(),
            summary: candidate.summary.clone(),
            revises: candidate.merit.revises.clone(),
            position: position.try_into().unwrap_or(u32::MAX),
            diff: base.diff(&patched)?,
            checks,
            proof,
            logs,
        })
        .filter(|it| !it.diff.is_empty()))
    }
}

fn withheld(id: &str, why: &str) -> String {
    format!("{} is withheld: {why}.", &id[..8])
}

fn without_local_paths(mut decision: Decision) -> Decision {
    if let Some(Landing::File { path }) = &mut decision.landing {
        *path = path.rsplit('/').next().unwrap_or_default().to_owned();
    }
    decision
}
