//! The loop: baseline, and then for each defect reproduce, locate, search, rank.

use std::collections::{HashSet, VecDeque};
use std::time::Instant;

use darner_domain::{
    Channel, DefectRecord, DefectStatus, Failure, FailureKind, Located, Reproduction, Result,
    Search, Stage, Symptoms,
};
use darner_verify::Target;

use crate::locating::DynamicLocator;
use crate::records::{Claimed, DefectHistory, Event, title};
use crate::search::CandidateSearch;
use crate::setup::{Failures, Repair, usual_budget};
use crate::summary::Repaired;
use crate::tried::Tried;

pub const UNFINISHED: &str = "The search did not finish. Run `darner fix` again.";
const OUT_OF_TIME: &str =
    "The budget was spent before its turn. Run `darner fix` with a larger `--budget`.";

impl Repair<'_> {
    pub fn run(&self, failures: Failures) -> Result<Repaired> {
        let baseline = failures.baseline(self.prover)?;
        let Claimed { defects, siblings } = self.records.claim(&baseline)?;
        let mut done = Repaired::of(&baseline);
        let Some(found) = done.found() else {
            return Ok(done);
        };
        self.step(Stage::Baseline, found);
        let mut waiting = self.own_share(defects, &mut done)?;

        let budget = self.options.budget;
        let deadline =
            Instant::now() + budget.unwrap_or(usual_budget(self.asks_a_model_or_an_agent()));
        let failing = baseline.defects.iter().flat_map(Symptoms::tests).collect();
        let locator = DynamicLocator::new(self.prover, self.records.hints()?, failing, deadline)?;
        while let Some(mut defect) = waiting.pop_front() {
            let _span = tracing::info_span!("defect", id = %defect.id).entered();
            self.records.report(Event::Started(&defect))?;
            if Instant::now() >= deadline && done.has_begun() {
                self.pass_over(&mut defect, OUT_OF_TIME)?;
            } else {
                let others = waiting.iter().chain(&done.of_other_shards);
                let others = Vec::from_iter(others.flat_map(|it| it.symptoms.failures.clone()));
                let end = || share(deadline, waiting.len());
                let (mut target, mut tried) = self.repair(&mut defect, &locator, &others, &end)?;
                let others = waiting.iter().chain(&done.unmended).chain(&siblings);
                for absorbed in self.absorb(&mut defect, &mut target, &mut tried, others)? {
                    waiting.retain(|it| it.id != absorbed);
                    done.unmended.retain(|it| it.id != absorbed);
                }
                self.finish(&defect, &target, tried)?;
                self.cancel.check()?;
            }
            let past = self.records.past(&defect)?;
            done.add(past.waiting_patch(self.prover, &defect).is_some(), defect);
        }
        Ok(done)
    }

    /// The defect as it shows here, and its candidates, best first. `end` gives the search's deadline.
    fn repair(
        &self,
        defect: &mut DefectRecord,
        locator: &DynamicLocator<'_>,
        other_failures: &[Failure],
        end: &dyn Fn() -> Instant,
    ) -> Result<(Target, Vec<Tried>)> {
        let past = self.records.past(defect)?;
        let mut target = self.reproduce(defect, &past)?;
        let is_crash = target.symptoms.of_kind(FailureKind::Crash).next().is_some();
        if defect.reproduction != Reproduction::Real && !is_crash {
            return Ok((target, Vec::new()));
        }
        self.locate(locator, defect, past.with_reviewed_place(&target))?;
        let deadline = end();
        if defect.reproduction != Reproduction::Real {
            let shown = match self.with_written_reproducer(defect, &past, &target, deadline)? {
                None => self.with_derived_reproducer(defect, &target, deadline)?,
                written => written,
            };
            match shown {
                Some(shown) => target = shown,
                None => return Ok((target, Vec::new())),
            }
        }
        defect.search.notes = vec![UNFINISHED.to_owned()];
        self.records.report(Event::SearchStarted(defect))?;
        let search = CandidateSearch::new(self, defect, &past, &target);
        let searched =
            crate::sources::ask_each(&search, locator.coverage(), other_failures, deadline);
        search.unless_cancelled(searched)?;
        let (tried, attempts, figures) = crate::ranking::rank(search)?;
        defect.search = Search {
            crash_test: defect.search.crash_test.take(),
            ..figures
        };
        self.records.report(Event::SearchEnded(defect, &attempts))?;
        Ok((target, tried))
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

    fn finish(&self, defect: &DefectRecord, target: &Target, tried: Vec<Tried>) -> Result<()> {
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        for tried in tried {
            let mut entry = tried.entry(self.prover, &defect.id, Some(target))?;
            // It may be a candidate in its own right, which keeps its better place.
            entry.smaller.take_if(|it| seen.contains(&it.candidate.id));
            seen.insert(entry.candidate.id.clone());
            entries.push(entry);
        }
        self.records.report(Event::Finished(defect, &entries))
    }

    /// The open defects of this shard. The others go to `done`.
    fn own_share(
        &self,
        mut defects: Vec<DefectRecord>,
        done: &mut Repaired,
    ) -> Result<VecDeque<DefectRecord>> {
        done.dismissed = defects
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

    fn pass_over(&self, defect: &mut DefectRecord, why: &str) -> Result<()> {
        defect.search.notes = vec![why.to_owned()];
        self.records.report(Event::Finished(defect, &[]))
    }
}

/// When one defect's search ends. Failures often share a cause, so an even split would starve it.
fn share(deadline: Instant, waiting: usize) -> Instant {
    let left = deadline.saturating_duration_since(Instant::now());
    Instant::now() + if waiting == 0 { left } else { left / 2 }
}
