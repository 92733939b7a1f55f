//! Decides what a worker of the screening does next.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use darner_domain::Proposal;
use darner_toolchains::Screened;
use darner_verify::Screener;

/// The search goes on after a verified patch, so that the person has its rivals too.
const MOST_VERIFIED: usize = 3;
/// How many places further it looks for them, where each candidate takes a run of its own.
const RIVALS_ALONE: usize = 8;
/// And for how long.
const TIME_FOR_RIVALS: Duration = Duration::from_secs(15);
/// The first batches are small, so that the likeliest candidates are spread over the cores.
const SMALL_BATCHES: usize = 2;
/// Runs of their own are dear, so batches get this many times as long.
const SHARE_OF_BATCHES: u32 = 5;

/// With its place in the order of promise.
pub(super) type Numbered = (usize, Proposal);

pub(super) enum Task {
    /// With the time by which it must end.
    Batch(Vec<Numbered>, Instant),
    Alone(Numbered),
    Prove(Numbered),
}

pub(super) struct Scheduler<'a> {
    screener: &'a Screener<'a>,
    deadline: Instant,
    fresh: Box<dyn Iterator<Item = Numbered> + Send + 'a>,
    /// Taken from `fresh`, and not screened yet.
    waiting: BTreeMap<usize, Proposal>,
    /// A batch could not tell.
    undecided: BTreeMap<usize, Proposal>,
    survivors: BTreeMap<usize, Proposal>,
    /// They remove the failure and break another test.
    misses: BTreeMap<usize, Proposal>,
    /// Survivors that only add to another, and wait for it to fail.
    pub(super) wider: BTreeMap<usize, Proposal>,
    verified: Vec<usize>,
    first_verified_at: Option<Instant>,
    /// What the last verified patch took to prove.
    proof_time: Duration,
    has_proven_late: bool,
    proofs_running: usize,
    ruled_out_before: usize,
    batches: usize,
    time_in_batches: Duration,
    pub(super) time_alone: Duration,
    pub(super) busy: usize,
    pub(super) is_abandoned: bool,
}

impl<'a> Scheduler<'a> {
    pub(super) fn new(
        screener: &'a Screener<'a>,
        fresh: Box<dyn Iterator<Item = Numbered> + Send + 'a>,
        deadline: Instant,
    ) -> Self {
        Self {
            screener,
            deadline,
            fresh,
            waiting: BTreeMap::new(),
            undecided: BTreeMap::new(),
            survivors: BTreeMap::new(),
            misses: BTreeMap::new(),
            wider: BTreeMap::new(),
            verified: Vec::new(),
            first_verified_at: None,
            proof_time: Duration::ZERO,
            has_proven_late: false,
            proofs_running: 0,
            ruled_out_before: 0,
            batches: 0,
            time_in_batches: Duration::ZERO,
            time_alone: Duration::ZERO,
            busy: 0,
            is_abandoned: false,
        }
    }

    /// `None` when there is nothing to do until another task ends.
    pub(super) fn next(&mut self) -> Option<Task> {
        if self.is_abandoned {
            return None;
        }
        // A rival is not worth going over the budget.
        let is_late = Instant::now() + self.proof_time >= self.deadline;
        if self.wants_a_proof(is_late) {
            self.has_proven_late |= is_late;
            self.proofs_running += 1;
            return self.survivors.pop_first().map(Task::Prove);
        }
        let hopes = self.verified.len() + self.proofs_running + self.survivors.len();
        if is_late || Instant::now() >= self.end_of_screening() || hopes >= MOST_VERIFIED {
            return None;
        }
        let Some((order, first)) = self
            .take()
            .filter(|(order, it)| self.is_within_reach(*order, self.reach_of(it)))
        else {
            return self.next_undecided();
        };
        let appetite = self.screener.appetite(&first.patch);
        let is_their_turn =
            appetite == 1 || self.time_alone * SHARE_OF_BATCHES <= self.time_in_batches;
        if is_their_turn
            && self.undecided.keys().next().is_some_and(|it| *it < order)
            && let Some(task) = self.next_undecided()
        {
            self.waiting.insert(order, first);
            return Some(task);
        }
        Some(match appetite {
            1 => Task::Alone((order, first)),
            _ => self.batch((order, first), appetite),
        })
    }

    /// Whether it was decided.
    pub(super) fn file(&mut self, (order, proposal): Numbered, result: &Screened) -> bool {
        let pile = match result {
            Screened::StillFails | Screened::TimedOut | Screened::RaisesAnAlert => return true,
            Screened::Survived => &mut self.survivors,
            Screened::Breaks { .. } => &mut self.misses,
            Screened::Undecided => &mut self.undecided,
        };
        pile.insert(order, proposal);
        *result != Screened::Undecided
    }

    pub(super) fn batch_took(&mut self, time: Duration, unreached: Vec<Numbered>) {
        self.time_in_batches += time;
        self.waiting.extend(unreached);
    }

    pub(super) fn proven(&mut self, order: usize, is_verified: bool, time: Duration) {
        self.proofs_running -= 1;
        if is_verified {
            self.proof_time = time;
            self.verified.push(order);
            self.first_verified_at.get_or_insert_with(Instant::now);
        }
    }

    pub(super) fn time_screening(&self) -> Duration {
        self.time_in_batches + self.time_alone
    }

    /// The misses, best first, and how many candidates were passed over as known to fail.
    pub(super) fn leftovers(&mut self) -> (BTreeMap<usize, Proposal>, usize) {
        (std::mem::take(&mut self.misses), self.ruled_out_before)
    }

    fn end_of_screening(&self) -> Instant {
        self.first_verified_at
            .map_or(self.deadline, |it| self.deadline.min(it + TIME_FOR_RIVALS))
    }

    fn wants_a_proof(&self, is_late: bool) -> bool {
        let Some(best) = self.survivors.keys().next() else {
            return false;
        };
        let would_lead = self.verified.iter().all(|it| best < it);
        match is_late {
            // The budget is not to be spent for nothing.
            true => self.verified.is_empty() && self.proofs_running == 0 && !self.has_proven_late,
            false => {
                self.verified.len() + self.proofs_running < MOST_VERIFIED
                    || would_lead && self.proofs_running == 0
            }
        }
    }

    fn take(&mut self) -> Option<Numbered> {
        self.waiting.pop_first().or_else(|| {
            self.fresh.find(|(_, it)| {
                let is_known = self.screener.has_ruled_out(&it.patch);
                self.ruled_out_before += usize::from(is_known);
                !is_known
            })
        })
    }

    fn next_undecided(&mut self) -> Option<Task> {
        let order = *self.undecided.keys().next()?;
        self.is_within_reach(order, RIVALS_ALONE)
            .then(|| self.undecided.pop_first().map(Task::Alone))?
    }

    fn batch(&mut self, first: Numbered, appetite: usize) -> Task {
        self.batches += 1;
        let size = if self.batches <= SMALL_BATCHES {
            (appetite / 8).max(RIVALS_ALONE)
        } else {
            appetite
        };
        let reach = self.reach_of(&first.1);
        let mut batch = vec![first];
        while batch.len() < size
            && let Some((order, proposal)) = self.take()
        {
            if !self.is_within_reach(order, reach) {
                break;
            } else if self.screener.appetite(&proposal.patch) == 1 {
                self.undecided.insert(order, proposal);
            } else {
                batch.push((order, proposal));
            }
        }
        Task::Batch(batch, self.end_of_screening())
    }

    fn reach_of(&self, proposal: &Proposal) -> usize {
        RIVALS_ALONE.max(self.screener.appetite(&proposal.patch) / 8)
    }

    fn is_within_reach(&self, order: usize, reach: usize) -> bool {
        self.verified.iter().all(|first| order <= first + reach)
    }
}
