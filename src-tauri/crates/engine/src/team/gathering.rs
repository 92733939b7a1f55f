//! This machine's work, as records.

use std::collections::HashSet;

use darner_domain::{
    Candidate, Cause, Decision, DecisionKind, DefectId, DefectStatus, Failure, FailureKind, Gate,
    Landing, News, Occasion, Outcome, ProvenPatch, Result, Story, TeamRecord, clipped, now,
    order_of,
};
use darner_redact::{redact_personal, why_withheld};
use darner_repair::trees_of;

use super::Team;
use super::receiving::LARGEST_RECORD;
use crate::context::{RepositoryContext, sealed};
use crate::queue::Queue;

const TOKENS_OF_A_MESSAGE: u32 = 250;
/// Decisions from before there were teams are numbered from 1.
const FIRST_TIMED_ORDER: i64 = 1 << 40;

impl RepositoryContext {
    /// Without personal data, and without the folders that only this machine has.
    pub(super) fn publishable(&self, text: &str) -> String {
        let text = redact_personal(text)
            .replace(&format!("{}/", self.repository.path), "")
            .replace(&self.repository.path, ".");
        let home = dirs::home_dir().filter(|it| it.parent().is_some());
        home.iter().fold(text, |text, home| {
            text.replace(&format!("{}/", home.display()), "~/")
        })
    }

    /// What fails, where and how. All that it printed stays here, as a teammate can run it again.
    fn outline_of(&self, failure: Failure) -> Failure {
        let message = self.publishable(&failure.message);
        let (message, output) = match failure.kind {
            FailureKind::Crash => (message.lines().next().unwrap_or_default(), String::new()),
            // A finding's output is its line of code, by which it is known.
            FailureKind::Finding => (message.as_str(), failure.output),
            _ => (message.as_str(), String::new()),
        };
        Failure {
            message: clipped(message, TOKENS_OF_A_MESSAGE),
            output,
            ..failure
        }
    }
}

impl Team<'_> {
    /// Gives how many records it made, and adds what it withheld to `notes`.
    pub(super) fn gather(&self, repo: &RepositoryContext, notes: &mut Vec<String>) -> Result<u32> {
        let repository = &repo.repository;
        let work = self.store.unshared(&repository.id)?;
        let (mut records, mut keys) = (Vec::new(), Vec::new());
        for (key, id, count, last) in work.defects {
            let defect = Queue(self).defect_record(&id)?;
            let failures = defect.symptoms.failures.into_iter();
            let last = if last.from_fork {
                Occasion::default()
            } else {
                last
            };
            let news = News::Defect {
                title: repo.publishable(&defect.title),
                failures: failures.map(|it| repo.outline_of(it)).collect(),
                reproduction: defect.reproduction,
                first_seen: defect.first_seen.min(defect.last_seen),
                count,
                commit: last.commit.filter(|it| it.len() == 40),
                branch: last.branch,
                on_default_branch: last.on_default_branch,
            };
            records.push(repo.record(&id, defect.last_seen, news));
            keys.push(key);
        }
        for (key, candidate, position) in work.proofs {
            let Ok(patch) = proven_patch(repo, &candidate, position) else {
                notes.push(withheld(&candidate.id, "its patch is damaged"));
                continue;
            };
            keys.push(key);
            let Some(patch) = patch else { continue };
            match why_withheld(&patch.diff) {
                Some(why) => notes.push(withheld(&candidate.id, &format!("its diff {why}"))),
                None => records.push(repo.record(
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
            .map(|it| it.1.clone())
            .chain(work.undoings.iter().map(|it| it.1.clone().into()));
        for defect_id in HashSet::<_>::from_iter(decided) {
            told.extend(
                self.store
                    .records_about(&repository.id, &defect_id)?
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
                .is_some_and(|it| told.contains(&**it))
            {
                continue;
            }
            told.insert(decision.id.to_string());
            let order = if sequence < FIRST_TIMED_ORDER {
                order_of(decision.decided_at, &decision.id)
            } else {
                sequence
            };
            let passing = self.passing_with(&decision)?;
            let (at, decision) = (decision.decided_at, Box::new(without_local_paths(decision)));
            records.push(repo.record(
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
                let decision_id = decision_id.into();
                records.push(TeamRecord {
                    author,
                    ..repo.record(&defect_id.into(), at, News::Undoing { decision_id })
                });
            }
            keys.push(key);
        }
        for id in work.standings.into_iter().map(DefectId::from) {
            let (defect, told) = (
                Queue(self).defect_record(&id)?,
                self.store.records_about(&repository.id, &id)?,
            );
            let (story, standing) = (Story::of(&told), (defect.closed_as, defect.merged_into));
            // This checkout may only lack the fix. Whoever accepted it tells whether the failure is back.
            let lacks_the_fix = standing.0.is_none()
                && story.standing().0 == Some(DefectStatus::Fixed)
                && self.store.is_accepted_elsewhere(&id)?;
            if story.standing() != standing && !lacks_the_fix {
                records.push(repo.record(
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
        let (_, candidate) = Queue(self).candidate_record(&decision.candidate_id)?;
        let log = candidate.proof.and_then(|it| it.passing_log);
        let text = log.map(|id| self.store.log(&id)).transpose()?.flatten();
        Ok(text.filter(|it| it.len() <= LARGEST_RECORD / 2))
    }
}

/// `None` for a reply that never became a patch. Its logs, and uncommitted work that it lay on, are not sent.
fn proven_patch(
    repo: &RepositoryContext,
    candidate: &Candidate,
    position: i64,
) -> Result<Option<ProvenPatch>> {
    let Some(((base, patched), mut proof)) =
        trees_of(&repo.objects, candidate)?.zip(candidate.proof.clone())
    else {
        return Ok(None);
    };
    let mut checks = candidate.checks.clone();
    let found = candidate.counterexamples().first();
    for check in &mut checks {
        let shows_results = (check.name, check.outcome) == (Gate::Challenge, Outcome::Suspect)
            && check.cause.is_none_or(|it| it == Cause::Counterexample);
        let detail = match shows_results {
            true => found.map_or("It has a counterexample.", |it| it.kind.sentence()),
            false => &check.detail,
        };
        (check.detail, check.log) = (repo.publishable(detail), None);
    }
    proof.baseline_log = None;
    // It holds the code's results, which stay here as all output does. A teammate can prove it again.
    proof.challenge = None;
    Ok(Some(ProvenPatch {
        candidate_id: candidate.id.clone(),
        source: candidate.source,
        origin: candidate.origin.clone(),
        summary: repo.publishable(&candidate.summary),
        revises: candidate.merit.revises.clone(),
        position: position.try_into().unwrap_or(u32::MAX),
        diff: base.diff(&patched)?,
        checks,
        proof,
        logs: Vec::new(),
    })
    .filter(|it| !it.diff.is_empty()))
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
