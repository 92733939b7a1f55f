//! The loop's steps before and after a search.

use std::collections::{HashSet, VecDeque};
use std::time::Instant;

use darner_domain::{
    Channel, DefectRecord, DefectStatus, ErrorCode, FailureKind, Located, Mention, Reproduction,
    Result, Stage,
};
use darner_verify::Target;

use crate::budget::CUT_SHORT;
use crate::first_patch::FirstPatch;
use crate::locating::DynamicLocator;
use crate::records::{DefectHistory, Event, title};
use crate::setup::Repair;
use crate::summary::Repaired;
use crate::tried::Tried;

impl Repair<'_> {
    /// Reproduces and locates the defect. Gives it as it shows here.
    pub(crate) fn study(
        &self,
        defect: &mut DefectRecord,
        locator: &DynamicLocator<'_>,
    ) -> Result<(DefectHistory, Target)> {
        let past = self.records.past(defect)?;
        let target = self.reproduce(defect, &past)?;
        if target.reproduction == Reproduction::Real {
            self.tell_a_proofs_time(&target);
        }
        if is_worth_a_search(&target) {
            self.locate(locator, defect, past.with_reviewed_place(&target))?;
        }
        Ok((past, target))
    }

    fn reproduce(&self, defect: &mut DefectRecord, past: &DefectHistory) -> Result<Target> {
        self.step(Stage::Baseline, format!("Reproducing {}", defect.title));
        let mut target = past.reproduce(self.prover, defect)?;
        if let Some(note) = self.records.already_fixed(defect, &target)? {
            (target.reproduction, target.note) = (Reproduction::AlreadyFixed, note);
            defect.closed_as = Some(DefectStatus::FixedElsewhere);
        }
        defect.title = title(&target.symptoms);
        defect.symptoms = target.symptoms.clone();
        defect.reproduction = target.reproduction;
        defect.search.notes = vec![target.note.clone()];
        defect.search.wanted = target.wanted.clone();
        defect.search.crash_test = None;
        self.records.report(Event::Reproduced(defect))?;
        Ok(target)
    }

    fn locate(
        &self,
        locator: &DynamicLocator,
        defect: &mut DefectRecord,
        target: Target,
    ) -> Result<()> {
        let _span = tracing::info_span!("locate").entered();
        let tell = |note| self.step(Stage::Locate, note);
        let location = locator.locate(&target.symptoms, Some(&target), &Channel::ALL, &tell)?;
        location
            .breakage
            .iter()
            .for_each(|it| tell(it.detail.clone()));
        // A compiler names where something is missed, which is seldom where it is missing.
        if let Some(error) = target.symptoms.of_kind(FailureKind::BuildError).next() {
            tell(format!("The build stops at: {}", error.headline()));
        } else if let Some(first) = location.suspects.first() {
            tell(format!(
                "The likeliest cause is {} in {}",
                first.function, first.file
            ));
        }
        self.prover.base().keep()?;
        defect.suspects = location.suspects;
        defect.located = Located {
            tree: Some(self.prover.base().id()),
            breakage: location.breakage,
        };
        Ok(())
    }

    /// `None` if neither a model nor Darner can write one in time.
    pub(crate) fn with_a_test_for_the_crash(
        &self,
        defect: &mut DefectRecord,
        past: &DefectHistory,
        target: &Target,
        end: Instant,
    ) -> Result<Option<Target>> {
        let written = self.with_written_reproducer(defect, past, target, end);
        let shown = unless_stopped(written.and_then(|written| match written {
            None => self.with_derived_reproducer(defect, target, end),
            written => Ok(written),
        }))?;
        if shown.is_none() && self.cancel.is_out_of_time() {
            defect.search.notes.push(CUT_SHORT.to_owned());
        }
        Ok(shown.flatten())
    }

    pub(crate) fn finish(
        &self,
        defect: &DefectRecord,
        target: &Target,
        tried: Vec<Tried>,
        first_patch: FirstPatch,
    ) -> Result<()> {
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        for mut tried in tried {
            tried.provenance.merit.early = None;
            let mut entry = tried.entry(self.prover, &defect.id, Some(target))?;
            // It may be a candidate in its own right, which keeps its better place.
            entry.smaller.take_if(|it| seen.contains(&it.candidate.id));
            seen.insert(entry.candidate.id.clone());
            entries.push(entry);
        }
        first_patch.add_to(&mut entries, &self.records.past(defect)?.candidates);
        self.records.report(Event::Finished(defect, &entries))
    }

    /// The open defects of this shard. The others go to `done`.
    pub(crate) fn own_share(
        &self,
        mut defects: Vec<DefectRecord>,
        done: &mut Repaired,
    ) -> Result<VecDeque<DefectRecord>> {
        done.closed = defects
            .extract_if(.., |it| it.closed_as.is_some())
            .collect();
        let ids = Vec::from_iter(defects.iter().map(|it| it.id.clone()));
        let place = |defect: &DefectRecord| ids.iter().filter(|it| **it < defect.id).count();
        for mut other in defects.extract_if(.., |it| !self.options.shard.holds(place(it))) {
            self.pass_over(&mut other, "It was left to another shard.")?;
            done.of_other_shards.push(other);
        }
        Ok(defects.into())
    }

    pub(crate) fn pass_over(&self, defect: &mut DefectRecord, why: &str) -> Result<()> {
        defect.search.notes = vec![why.to_owned()];
        self.records.report(Event::Finished(defect, &[]))
    }
}

pub(crate) fn is_worth_a_search(target: &Target) -> bool {
    let is_crash = target.symptoms.of_kind(FailureKind::Crash).next().is_some();
    target.reproduction == Reproduction::Real || is_crash
}

/// `None` if the work was stopped. What was found before it is still to be stored.
pub(crate) fn unless_stopped<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code == ErrorCode::Cancelled => Ok(None),
        result => result.map(Some),
    }
}

/// It is stored when a search starts, and stays if Darner is killed.
pub fn unfinished_note() -> String {
    format!(
        "The search did not finish. Run {fix} again.",
        fix = Mention::Fix
    )
}
