//! Takes the templates' candidates through screening, and the survivors through the gates.

use std::collections::BTreeSet;
use std::time::Instant;

use darner_domain::{Proposal, Result, Verdict};
use darner_toolchains::Screened;
use darner_verify::Screener;
use parking_lot::{Condvar, Mutex};

use super::scheduler::{Numbered, Scheduler, Task};
use crate::search::CandidateSearch;
use crate::tried::Provenance;

const MOST_WORKERS: usize = 8;
/// When nothing is verified, so that the person sees how the nearest misses fail.
const MISSES_PROVEN: usize = 2;
const NOISE: &str =
    "Edits that avoid the crash only by changing other results, or by hiding it, were left out.";

/// A changed line of a diff, with its place.
type Line = (usize, String);

struct Screening<'a> {
    search: &'a CandidateSearch<'a>,
    screener: &'a Screener<'a>,
    scheduler: Mutex<Scheduler<'a>>,
    changed: Condvar,
    /// The changed lines of each survivor whose proof has begun; `None` if a wider patch may mend more.
    enough: Option<Mutex<Vec<BTreeSet<Line>>>>,
}

impl CandidateSearch<'_> {
    /// `proposals` are best first. `is_alone` says that no other defect waits.
    pub(super) fn screen(
        &self,
        screener: &Screener<'_>,
        proposals: impl Iterator<Item = Proposal> + Send,
        is_alone: bool,
        deadline: Instant,
    ) -> Result<()> {
        let prover = self.repair.prover;
        let screen = Screening {
            search: self,
            screener,
            scheduler: Mutex::new(Scheduler::new(
                screener,
                Box::new((1..).zip(proposals)),
                deadline,
            )),
            changed: Condvar::new(),
            enough: is_alone.then(Mutex::default),
        };
        let cores = match prover.takes_turns() {
            true => 1,
            false => std::thread::available_parallelism().map_or(1, usize::from),
        };
        let span = tracing::Span::current();
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..cores.min(MOST_WORKERS))
                .map(|_| scope.spawn(|| span.in_scope(|| screen.work())))
                .collect();
            let ended = |worker: std::thread::ScopedJoinHandle<'_, _>| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            workers.into_iter().try_for_each(ended)
        })?;
        screen.conclude(deadline)
    }
}

/// Tells the other workers when a task is over, however it ended.
struct Busy<'a, 'b>(&'a Screening<'b>);

impl Drop for Busy<'_, '_> {
    fn drop(&mut self) {
        self.0.scheduler.lock().busy -= 1;
        self.0.changed.notify_all();
    }
}

impl<'a> Screening<'a> {
    fn work(&self) -> Result<()> {
        while let Some((task, _busy)) = self.next() {
            let done = self
                .search
                .repair
                .cancel
                .check()
                .and_then(|()| self.carry_out(task));
            done.inspect_err(|_| self.scheduler.lock().is_abandoned = true)?;
        }
        Ok(())
    }

    fn next(&self) -> Option<(Task, Busy<'_, 'a>)> {
        drop(self.search.written_proof.lock());
        let mut scheduler = self.scheduler.lock();
        loop {
            scheduler.is_abandoned |= self.search.has_written_fix();
            if let Some(task) = scheduler.next() {
                scheduler.busy += 1;
                return Some((task, Busy(self)));
            } else if scheduler.busy == 0 {
                return None;
            }
            self.changed.wait(&mut scheduler);
        }
    }

    fn carry_out(&self, task: Task) -> Result<()> {
        let started = Instant::now();
        match task {
            Task::Batch(mut batch, deadline) => {
                let patches: Vec<_> = batch.iter().map(|(_, it)| &it.patch).collect();
                let results = self.screener.screen_many(&patches, deadline)?;
                tracing::info!(taken = batch.len(), reached = results.len(), time = ?started.elapsed(), "screened a batch");
                let unreached = batch.split_off(results.len());
                self.scheduler
                    .lock()
                    .batch_took(started.elapsed(), unreached);
                self.file(batch.into_iter().zip(results));
            }
            Task::Alone(candidate) => {
                let result = self.screener.screen(&candidate.1.patch)?;
                self.scheduler.lock().time_alone += started.elapsed();
                self.file([(candidate, result)]);
            }
            Task::Prove((order, proposal)) => {
                let is_verified = if self.only_adds_to_another(&proposal)? {
                    self.scheduler.lock().wider.insert(order, proposal);
                    false
                } else {
                    self.prove(order, proposal)?
                };
                self.scheduler
                    .lock()
                    .proven(order, is_verified, started.elapsed());
            }
        }
        Ok(())
    }

    fn file(&self, screened: impl IntoIterator<Item = (Numbered, Screened)>) {
        let mut scheduler = self.scheduler.lock();
        let decided = screened
            .into_iter()
            .map(|(candidate, result)| scheduler.file(candidate, &result));
        let count = decided.map(u32::from).sum();
        self.search.count_screened(count, 0.0);
    }

    fn prove(&self, order: usize, proposal: Proposal) -> Result<bool> {
        let patched = self.search.start().patched(&proposal.patch)?;
        if !self.search.is_unseen(&patched)? {
            return Ok(false);
        }
        let mut provenance = Provenance::from(proposal);
        provenance.merit.blind_edits = u32::try_from(order).unwrap_or(u32::MAX);
        let tried = self.search.prove(provenance, patched)?;
        self.screener.learn(&tried.evidence.checks);
        let is_verified = tried.verdict() == Verdict::Verified;
        // A derived test lets any edit through that avoids the crash, such as deleting the code.
        let is_noise = self.search.defect.search.crash_test.is_some()
            && tried.verdict() == Verdict::Suspect
            && (tried.evidence.challenge.is_none() || tried.evidence.changes_a_result);
        match is_noise {
            true => self.search.set_aside(NOISE),
            false => self.search.keep(order, tried),
        }
        Ok(is_verified)
    }

    /// As one edit does that is made on several lines, where one line was enough.
    fn only_adds_to_another(&self, proposal: &Proposal) -> Result<bool> {
        let Some(enough) = &self.enough else {
            return Ok(false);
        };
        let start = self.search.start();
        let diff = start.diff(&start.patched(&proposal.patch)?)?;
        let mut lines = BTreeSet::new();
        for change in darner_patch::changed_lines(&diff) {
            let removed = change.removed.iter().map(|it| format!("-{it}"));
            let all = removed.chain(change.added.iter().map(|it| format!("+{it}")));
            lines.extend((change.line..).zip(all));
        }
        let mut enough = enough.lock();
        let adds = enough
            .iter()
            .any(|it| it.len() > 1 && it.len() < lines.len() && it.is_subset(&lines));
        enough.push(lines);
        Ok(adds)
    }

    fn conclude(&self, deadline: Instant) -> Result<()> {
        let has_a_fix = || self.search.has_verified() || self.search.has_written_fix();
        let wider = self.scheduler.lock().wider.pop_first();
        if let Some((order, proposal)) = wider.filter(|_| !has_a_fix()) {
            self.prove(order, proposal)?;
        }
        let (misses, known) = self.scheduler.lock().leftovers();
        let seconds = self.scheduler.lock().time_screening().as_secs_f64();
        self.search.count_screened(0, seconds);
        for (position, (order, proposal)) in misses.into_iter().enumerate() {
            if position < MISSES_PROVEN && !has_a_fix() && Instant::now() < deadline {
                self.prove(order, proposal)?;
            } else {
                self.search.count_a_miss();
            }
        }
        if known > 0 && !has_a_fix() {
            self.search.note(format!(
                "Candidates that failed on these very files before were not run again: {known}."
            ));
        }
        Ok(())
    }
}
