//! Each decision as a case.

use std::collections::HashMap;
use std::path::Path;

use darner_domain::{
    Candidate, CandidateSource, Case, Decider, Label, PastLabel, Repository, Result, Sibling,
    Symptoms, Timestamp, first_origin,
};
use darner_git::Checkout;
use darner_redact::why_withheld;
use darner_repair::title;

use super::Evaluations;
use crate::queue::Queue;
use crate::repair::EDIT_OF;

const SET: &str = "decisions";
const DAMAGED: &str = "Its stored files are damaged.";

impl Evaluations<'_> {
    /// Oldest first, and without what only `fill_in` adds.
    pub(super) fn decided_cases(&self) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for decided in self.store.decided(None)? {
            let (mut candidate, decision) = (decided.candidate, decided.decision);
            let damage = Queue(self)
                .add_diff(&decided.repository, &mut candidate)
                .err();
            let label_source = match decision.by {
                Decider::Person => "person",
                Decider::Rule => "rule",
            };
            let label = (
                decision.decision.into(),
                decision.actor,
                decision.decided_at,
            );
            let case = case_of(&decided.repository, decided.symptoms, candidate, label);
            cases.push(Case {
                withheld: damage.map(|_| DAMAGED.to_owned()).or(case.withheld.clone()),
                reason: decision.reason,
                category: decision.category,
                overrode: decision.overrode,
                label_source: label_source.to_owned(),
                landing: decision.landing,
                ..case
            });
        }
        for id in self.store.undecided_from(EDIT_OF)? {
            let (defect, mut candidate) = Queue(self).candidate_record(&id)?;
            if Queue(self)
                .add_diff(&defect.repository, &mut candidate)
                .is_err()
            {
                continue;
            }
            let actor = candidate.merit.edited_by.clone().unwrap_or_default();
            let label = (Label::Edited, actor, candidate.created_at);
            cases.push(case_of(
                &defect.repository,
                defect.symptoms,
                candidate,
                label,
            ));
        }
        for case in &mut cases {
            SET.clone_into(&mut case.set);
        }
        Ok(cases)
    }

    /// Adds to cases of decisions what it takes to run them elsewhere.
    pub(super) fn fill_in<'a>(&self, cases: impl IntoIterator<Item = &'a mut Case>) -> Result<()> {
        let mut checkouts = HashMap::new();
        for case in cases {
            let defect = Queue(self).defect_record(&case.defect_id)?;
            let (checkout, remote) = &*checkouts
                .entry(defect.repository.path.clone())
                .or_insert_with(|| {
                    let checkout = Checkout::open(Path::new(&defect.repository.path)).ok();
                    let remote = checkout.as_ref().and_then(remote_of);
                    (checkout, remote)
                });
            let overrides = defect.overrides.clone();
            case.test_command = overrides.test_command;
            (case.timeout, case.remote) = (overrides.timeout, remote.clone());
            case.green_commit = defect.located.breakage.map(|it| it.green);
            for mut other in self.store.candidates(&defect.id)? {
                let is_original = case.revises.as_ref() == Some(&other.id);
                if *other.id != case.id && (is_original || other.created_at <= case.decided_at) {
                    // A damaged one is listed without its diff.
                    drop(Queue(self).add_diff(&defect.repository, &mut other));
                    let diff = other.diff.filter(|it| why_withheld(it).is_none());
                    case.original_diff = case
                        .original_diff
                        .take()
                        .or(diff.clone().filter(|_| is_original));
                    let Candidate {
                        id,
                        source,
                        origin,
                        verdict,
                        ..
                    } = other;
                    case.candidates.push(Sibling {
                        id: id.to_string(),
                        source,
                        origin,
                        verdict,
                        diff,
                    });
                }
            }
            let mut earlier = self.store.decisions(&case.id.clone().into())?;
            earlier.pop();
            case.superseded = Vec::from_iter(earlier.into_iter().map(|it| PastLabel {
                decision: it.decision.into(),
                reason: it.reason,
                actor: it.actor,
                decided_at: it.decided_at,
            }));
            let Some(proof) = &case.proof else { continue };
            let passing = proof
                .passing_log
                .as_deref()
                .map(|id| self.store.log(id))
                .transpose()?;
            case.passing_tests = passing
                .flatten()
                .unwrap_or_default()
                .lines()
                .map(str::to_owned)
                .collect();
            if proof.uncommitted {
                let change = (proof.base_commit.as_str(), proof.trees());
                match self.work_under(&defect.repository, checkout.as_ref(), change)? {
                    Ok(work) => case.base_patch = work,
                    Err(why) => case.withheld = Some(why),
                }
            }
            withhold_secrets(case);
        }
        Ok(())
    }
}

pub(super) fn remote_of(checkout: &Checkout) -> Option<String> {
    checkout
        .remotes()
        .iter()
        .find_map(|(_, url)| darner_forge::project_of(url))
}

pub(super) fn withhold_secrets(case: &mut Case) {
    for (diff, what) in [
        (&mut case.base_patch, "uncommitted work"),
        (&mut case.diff, "diff"),
    ] {
        if let Some(why) = diff.as_deref().and_then(why_withheld) {
            (*diff, case.withheld) = (None, Some(format!("The {what} {why}.")));
        }
    }
    let others = case.candidates.iter_mut().map(|it| &mut it.diff);
    for diff in others.chain([&mut case.original_diff]) {
        diff.take_if(|it| why_withheld(it).is_some());
    }
}

/// As labelled by a person.
pub(super) fn case_of(
    repository: &Repository,
    symptoms: Symptoms,
    candidate: Candidate,
    (decision, actor, decided_at): (Label, String, Timestamp),
) -> Case {
    let is_a_models = matches!(
        candidate.source,
        CandidateSource::Model | CandidateSource::Agent
    );
    let made_by = first_origin(&candidate.origin)
        .rsplit_once(" with ")
        .filter(|_| is_a_models);
    let (model, prompt_version) = made_by
        .map(|(model, prompt)| (model.to_owned(), prompt.to_owned()))
        .unzip();
    let mut case = Case {
        schema: Case::SCHEMA,
        id: candidate.id.to_string(),
        decision,
        reason: None,
        category: None,
        overrode: None,
        diff: candidate.diff,
        revises: candidate.merit.revises,
        original_diff: None,
        withheld: None,
        label_source: "person".to_owned(),
        actor,
        decided_at,
        repository_id: repository.id.clone(),
        repository: repository.name.clone(),
        defect_id: candidate.defect_id,
        failure: symptoms.failures.first().cloned(),
        tests: symptoms.tests(),
        source: candidate.source,
        origin: candidate.origin,
        verdict: candidate.verdict,
        checks: candidate.checks,
        landing: None,
        set: String::new(),
        bug_id: String::new(),
        title: if symptoms.is_empty() {
            candidate.summary
        } else {
            title(&symptoms)
        },
        split: None,
        traits: Default::default(),
        remote: None,
        commit: None,
        base_commit: candidate.proof.as_ref().map(|it| it.base_commit.clone()),
        proof: candidate.proof,
        base_patch: None,
        green_commit: None,
        failures: symptoms.failures,
        repro: symptoms.repro,
        test_command: None,
        timeout: None,
        passing_tests: Vec::new(),
        candidates: Vec::new(),
        superseded: Vec::new(),
        model,
        prompt_version,
    };
    case.traits = darner_evaluate::traits_of(&case);
    withhold_secrets(&mut case);
    case
}
