//! The loop: baseline, and then for each defect reproduce, locate, search, rank.

use std::collections::HashSet;
use std::time::Instant;

use darner_domain::{DefectRecord, Failure, Reproduction, Result, Search, Stage, Symptoms};
use darner_verify::Target;

use crate::budget::NO_TURN;
use crate::first_patch::FirstPatch;
use crate::locating::DynamicLocator;
use crate::records::{Claimed, DefectHistory, Event};
use crate::search::CandidateSearch;
use crate::setup::{Failures, Repair};
use crate::steps::{is_worth_a_search, unfinished_note, unless_stopped};
use crate::summary::Repaired;
use crate::tried::Tried;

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
        (self.repair_each(failures)).map_err(|error| self.explained(error))
    }

    fn repair_each(&self, failures: Failures) -> Result<Repaired> {
        let baseline =
            tracing::info_span!("baseline").in_scope(|| failures.baseline(self.prover))?;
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
            match self.with_a_test_for_the_crash(defect, turn.past, target, turn.end)? {
                Some(shown) => *target = shown,
                None => return Ok(Vec::new()),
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
        defect.search.notes = vec![unfinished_note()];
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
}

/// When one defect's search ends. Failures often share a cause, so an even split would starve it.
fn share(deadline: Instant, waiting: usize) -> Instant {
    let left = deadline.saturating_duration_since(Instant::now());
    Instant::now() + if waiting == 0 { left } else { left / 2 }
}
