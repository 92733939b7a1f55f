//! The loop: baseline, and then for each defect reproduce, locate, search, rank.

use std::collections::{HashSet, VecDeque};
use std::time::Instant;

use darner_domain::{
    Channel, DefectRecord, DefectStatus, ErrorCode, Failure, FailureKind, Located, Reproduction,
    Result, Search, Stage, Symptoms,
};
use darner_verify::Target;

use crate::budget::{CUT_SHORT, NO_TURN};
use crate::first_patch::FirstPatch;
use crate::locating::DynamicLocator;
use crate::records::{Claimed, DefectHistory, Event, title};
use crate::search::CandidateSearch;
use crate::setup::{Failures, Repair};
use crate::summary::Repaired;
use crate::tried::Tried;

pub const UNFINISHED: &str = "The search did not finish. Run `darner fix` again.";

/// What one defect's search is given.
struct Turn<'a> {
    past: &'a DefectHistory,
    locator: &'a DynamicLocator<'a>,
    /// Of the defects that wait.
    other_failures: &'a [Failure],
    end: Instant,
    first_patch: FirstPatch,
}

impl Repair<'_> {
    pub fn run(&self, failures: Failures) -> Result<Repaired> {
        self.prover.stop_hangs_after(self.patience());
        if matches!(failures, Failures::All) {
            self.tell_the_baselines_time();
            DynamicLocator::prepare(self.prover, self.deadline());
        }
        let _limit = self.limit_the_run();
        (self.mend_each(failures)).map_err(|error| self.explained(error))
    }

    fn mend_each(&self, failures: Failures) -> Result<Repaired> {
        let baseline = failures.baseline(self.prover)?;
        let Claimed { defects, siblings } = self.records.claim(&baseline)?;
        let mut done = Repaired::of(&baseline);
        let Some(found) = done.found() else {
            return Ok(done);
        };
        self.step(Stage::Baseline, found);
        let mut waiting = self.own_share(defects, &mut done)?;

        let deadline = self.deadline();
        let failing = baseline.defects.iter().flat_map(Symptoms::tests).collect();
        let locator = DynamicLocator::new(self.prover, self.records.hints()?, failing, deadline)?;
        let mut is_spent = false;
        while let Some(mut defect) = waiting.pop_front() {
            let _span = tracing::info_span!("defect", id = %defect.id).entered();
            self.records.report(Event::Started(&defect))?;
            let is_late = done.has_begun() && (is_spent || Instant::now() >= deadline);
            match (!is_late).then(|| self.study(&mut defect, &locator)) {
                Some(Ok((past, mut target))) => {
                    let others = waiting.iter().chain(&done.of_other_shards);
                    let others = Vec::from_iter(others.flat_map(|it| it.symptoms.failures.clone()));
                    let turn = Turn {
                        past: &past,
                        locator: &locator,
                        other_failures: &others,
                        end: share(deadline, waiting.len()),
                        first_patch: FirstPatch::default(),
                    };
                    let mut tried = self.search(&mut defect, &mut target, &turn)?;
                    let others = waiting.iter().chain(&done.unmended).chain(&siblings);
                    let absorbed = self.absorb(&mut defect, &mut target, &mut tried, others);
                    let absorbed: HashSet<_> =
                        unless_stopped(absorbed)?.into_iter().flatten().collect();
                    waiting.retain(|it| !absorbed.contains(&it.id));
                    done.unmended.retain(|it| !absorbed.contains(&it.id));
                    self.finish(&defect, &target, tried, turn.first_patch)?;
                    self.note_the_first_look();
                    is_spent = self.lacks_time_for(&target);
                }
                Some(Err(error)) if !self.cancel.is_out_of_time() => return Err(error),
                _ => self.pass_over(&mut defect, NO_TURN)?,
            }
            if !self.cancel.is_out_of_time() {
                self.cancel.check()?;
            }
            let past = self.records.past(&defect)?;
            done.add(past.waiting_patch(self.prover, &defect).is_some(), defect);
        }
        Ok(done)
    }

    /// Reproduces and locates the defect. Gives it as it shows here.
    fn study(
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

    /// Its candidates, best first. A crash gets a new `target`, with a test that shows it.
    fn search(
        &self,
        defect: &mut DefectRecord,
        target: &mut Target,
        turn: &Turn<'_>,
    ) -> Result<Vec<Tried>> {
        if !is_worth_a_search(target) {
            return Ok(Vec::new());
        }
        if defect.reproduction != Reproduction::Real {
            let written = self.with_written_reproducer(defect, turn.past, target, turn.end);
            let shown = written.and_then(|written| match written {
                None => self.with_derived_reproducer(defect, target, turn.end),
                written => Ok(written),
            });
            match unless_stopped(shown)? {
                Some(Some(shown)) => *target = shown,
                Some(None) => return Ok(Vec::new()),
                None => {
                    let is_late = self.cancel.is_out_of_time();
                    (defect.search.notes).extend(is_late.then(|| CUT_SHORT.to_owned()));
                    return Ok(Vec::new());
                }
            }
            self.tell_a_proofs_time(target);
        }
        self.note_the_first_look();
        let deadline = match self.time_for_a_proof(target) {
            Ok(latest) => latest.map_or(turn.end, |it| it.min(turn.end)),
            Err(refusal) => {
                defect.search.notes = vec![refusal];
                return Ok(Vec::new());
            }
        };
        defect.search.notes = vec![UNFINISHED.to_owned()];
        self.records.report(Event::SearchStarted(defect))?;
        let mut search = CandidateSearch::new(self, defect, turn.past, target);
        search.first_patch = Some(&turn.first_patch);
        let coverage = turn.locator.coverage();
        let searched = crate::sources::ask_each(&search, coverage, turn.other_failures, deadline);
        search.unless_cancelled(searched)?;
        let (tried, attempts, figures) = crate::ranking::rank(search)?;
        defect.search = Search {
            crash_test: defect.search.crash_test.take(),
            ..figures
        };
        self.records.report(Event::SearchEnded(defect, &attempts))?;
        Ok(tried)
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

    fn finish(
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
    fn own_share(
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

    fn pass_over(&self, defect: &mut DefectRecord, why: &str) -> Result<()> {
        defect.search.notes = vec![why.to_owned()];
        self.records.report(Event::Finished(defect, &[]))
    }
}

fn is_worth_a_search(target: &Target) -> bool {
    let is_crash = target.symptoms.of_kind(FailureKind::Crash).next().is_some();
    target.reproduction == Reproduction::Real || is_crash
}

/// `None` if the work was stopped. What was found before it is still to be stored.
fn unless_stopped<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code == ErrorCode::Cancelled => Ok(None),
        result => result.map(Some),
    }
}

/// When one defect's search ends. Failures often share a cause, so an even split would starve it.
fn share(deadline: Instant, waiting: usize) -> Instant {
    let left = deadline.saturating_duration_since(Instant::now());
    Instant::now() + if waiting == 0 { left } else { left / 2 }
}
