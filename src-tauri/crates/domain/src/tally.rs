//! Counts that can be added up, from which every metric follows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::id::{CandidateId, DefectId};
use crate::{
    CandidateSource, Check, Decider, DecisionKind, DefectStatus, Gate, Level, Objection, Outcome,
    Reproduction, Resolution, Route, Timestamp, Verdict, first_origin,
};

/// How far a candidate got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// An offer that has not met the gates.
    NotRun,
    Tried,
    Built,
    /// The failure is gone, and nothing else broke.
    Tested,
    Verified,
}

/// What a candidate's decisions come to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fate {
    /// It stays set after a revert.
    pub accepted_by: Option<Decider>,
    pub objection: Option<Objection>,
    /// It stays set when the patch is accepted again.
    pub is_reverted: bool,
    pub is_restored: bool,
    pub is_alarmed: bool,
    /// When a person first decided.
    pub decided_at: Option<Timestamp>,
}

/// A candidate, whether or not it was worth keeping.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub id: CandidateId,
    pub defect_id: DefectId,
    pub source: CandidateSource,
    pub origin: String,
    /// With those that were alike.
    pub count: u32,
    pub reach: Reach,
    /// Null unless it is verified.
    pub route: Option<Route>,
    /// As it was when it was decided on. Null unless it is verified.
    pub confidence: Option<Level>,
    pub at: Timestamp,
}

/// Within one repository and week. The last three are empty for what belongs to a defect as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slice {
    pub kind: String,
    pub source: String,
    pub model: String,
    pub prompt: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Count {
    Received,
    Reproduced,
    Attempted,
    Mended,
    Decided,
    Landed,
    Kept,
    Screened,
    Survived,
    Candidates,
    Built,
    Tested,
    Verified,
    Auto,
    Confirm,
    Review,
    Accepted,
    Rejected,
    Merged,
    Reverted,
    Calls,
    UnpricedCalls,
    /// Defects for which a person has decided on a patch of Darner's own.
    OwnJudged,
    OwnAccepted,
    /// Defects for which a patch of Darner's own has landed, and for which one was reverted.
    OwnLanded,
    OwnReverted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    counts: BTreeMap<Count, u32>,
    pub(crate) objections: BTreeMap<Objection, u32>,
    /// Of the verified candidates alone.
    pub(crate) by_confidence: BTreeMap<Level, Tally>,
    pub(crate) cost: f64,
    /// In seconds from the signal, once for each defect.
    pub(crate) to_verified: Vec<u32>,
    pub(crate) to_decision: Vec<u32>,
    /// To the patch that fixed it, for each defect that Darner fixed.
    pub(crate) to_fix: Vec<u32>,
    pub(crate) resolutions: BTreeMap<Resolution, u32>,
}

/// All that became of one defect.
#[derive(Clone, Debug, Default)]
pub struct Course {
    pub kind: String,
    pub first_seen: Timestamp,
    /// It is counted in the defect that it was merged into, but its candidates are its own.
    pub is_part: bool,
    pub reproduction: Reproduction,
    pub closed_as: Option<DefectStatus>,
    pub screened: u32,
    /// Oldest first.
    pub attempts: Vec<(Attempt, Fate)>,
    /// Each with its kind left empty, and its cost.
    pub calls: Vec<(Slice, Option<f64>)>,
}

impl Reach {
    pub fn of(checks: &[Check]) -> Self {
        let had = |gate, outcome| {
            checks
                .iter()
                .any(|it| it.name == gate && it.outcome == outcome)
        };
        let has_run =
            |check: &Check| check.name != Gate::Applies && check.outcome != Outcome::Skipped;
        if Verdict::of(checks).0 == Verdict::Verified {
            Self::Verified
        } else if had(Gate::FailureGone, Outcome::Passed)
            && had(Gate::NoRegression, Outcome::Passed)
        {
            Self::Tested
        } else if had(Gate::Applies, Outcome::Failed)
            || had(Gate::Builds, Outcome::Failed)
            || had(Gate::Builds, Outcome::Inconclusive)
        {
            Self::Tried
        } else if checks.iter().any(has_run) {
            Self::Built
        } else {
            Self::NotRun
        }
    }
}

impl Attempt {
    /// Darner found it, and no person brought it.
    pub(crate) fn is_own(&self) -> bool {
        self.source != CandidateSource::External
    }
}

impl Fate {
    pub(crate) fn is_kept(&self) -> bool {
        self.accepted_by.is_some() && (!self.is_reverted || self.is_restored)
    }

    /// Takes the decisions in force, oldest first.
    pub fn follow(
        &mut self,
        kind: DecisionKind,
        by: Decider,
        category: Option<Objection>,
        at: Timestamp,
    ) {
        let decided_at = self
            .decided_at
            .or((by == Decider::Person && kind != DecisionKind::Reverted).then_some(at));
        *self = match kind {
            DecisionKind::Accepted if self.is_reverted => Self {
                is_restored: true,
                decided_at,
                ..*self
            },
            DecisionKind::Accepted => Self {
                accepted_by: Some(by),
                decided_at,
                ..Self::default()
            },
            DecisionKind::Rejected if self.is_reverted => *self,
            DecisionKind::Rejected => Self {
                objection: category.or(Some(Objection::Other)),
                decided_at,
                ..Self::default()
            },
            DecisionKind::Reverted => Self {
                is_reverted: true,
                is_restored: false,
                ..*self
            },
        };
    }
}

impl Tally {
    pub(crate) fn get(&self, count: Count) -> u32 {
        self.counts.get(&count).copied().unwrap_or_default()
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        other
            .counts
            .iter()
            .for_each(|(count, amount)| self.add(*count, *amount));
        for (objection, amount) in &other.objections {
            *self.objections.entry(*objection).or_default() += amount;
        }
        for (level, tally) in &other.by_confidence {
            self.by_confidence.entry(*level).or_default().absorb(tally);
        }
        self.cost += other.cost;
        self.to_verified.extend(&other.to_verified);
        self.to_decision.extend(&other.to_decision);
        self.to_fix.extend(&other.to_fix);
        for (resolution, amount) in &other.resolutions {
            *self.resolutions.entry(*resolution).or_default() += amount;
        }
    }

    fn add(&mut self, count: Count, amount: impl Into<u32>) {
        let amount = amount.into();
        if amount > 0 {
            let sum = self.counts.entry(count).or_default();
            *sum = sum.saturating_add(amount);
        }
    }

    fn add_attempt(&mut self, attempt: &Attempt, fate: &Fate) {
        let steps = [
            (Reach::Tried, Count::Candidates),
            (Reach::Built, Count::Built),
            (Reach::Tested, Count::Tested),
            (Reach::Verified, Count::Verified),
        ];
        for (_, count) in steps.into_iter().filter(|(step, _)| attempt.reach >= *step) {
            self.add(count, attempt.count);
        }
        for (route, count) in [
            (Route::Auto, Count::Auto),
            (Route::Confirm, Count::Confirm),
            (Route::Review, Count::Review),
        ] {
            self.add(count, attempt.route == Some(route));
        }
        self.add_fate(fate);
        if let Some(level) = attempt.confidence {
            let own = self.by_confidence.entry(level).or_default();
            own.add(Count::Verified, true);
            own.add_fate(fate);
        }
    }

    fn add_fate(&mut self, fate: &Fate) {
        self.add(Count::Accepted, fate.accepted_by == Some(Decider::Person));
        self.add(Count::Merged, fate.accepted_by == Some(Decider::Rule));
        self.add(Count::Reverted, fate.is_reverted);
        if let Some(objection) = fate.objection {
            self.add(Count::Rejected, true);
            *self.objections.entry(objection).or_default() += 1;
        }
    }
}

impl Course {
    /// The kind of a patch that was brought while nothing failed.
    const NOTHING_FAILED: &str = "none";

    pub fn count_into(&self, tallies: &mut BTreeMap<Slice, Tally>) {
        let whole = Slice {
            kind: self.kind.clone(),
            ..Slice::default()
        };
        if !self.is_part {
            self.count_funnel(tallies.entry(whole.clone()).or_default());
        }
        if self.screened > 0 {
            let source = CandidateSource::Template.name().to_owned();
            let templates = tallies.entry(Slice { source, ..whole }).or_default();
            let survivors =
                self.attempts.iter().map(|it| &it.0).filter(|it| {
                    it.source == CandidateSource::Template && it.reach == Reach::Verified
                });
            templates.add(Count::Screened, self.screened);
            templates.add(
                Count::Survived,
                survivors.map(|it| it.count).sum::<u32>().min(self.screened),
            );
        }
        for (attempt, fate) in &self.attempts {
            tallies
                .entry(self.slice_of(attempt))
                .or_default()
                .add_attempt(attempt, fate);
        }
        let verified = self
            .attempts
            .iter()
            .map(|it| &it.0)
            .filter(|it| it.reach == Reach::Verified);
        if let Some(first) = verified.min_by_key(|it| it.at) {
            tallies
                .entry(self.slice_of(first))
                .or_default()
                .to_verified
                .push(self.seconds_until(first.at));
        }
        let decided = self
            .attempts
            .iter()
            .filter_map(|(attempt, fate)| Some((fate.decided_at?, attempt)));
        if let Some((at, first)) = decided.min_by_key(|it| it.0) {
            tallies
                .entry(self.slice_of(first))
                .or_default()
                .to_decision
                .push(self.seconds_until(at));
        }
        for (slice, cost) in &self.calls {
            let tally = tallies
                .entry(Slice {
                    kind: self.kind.clone(),
                    ..slice.clone()
                })
                .or_default();
            tally.add(Count::Calls, true);
            tally.add(Count::UnpricedCalls, cost.is_none());
            tally.cost += cost.unwrap_or_default();
        }
    }

    fn seconds_until(&self, at: Timestamp) -> u32 {
        u32::try_from((at - self.first_seen).max(0) / 1000).unwrap_or(u32::MAX)
    }

    pub(crate) fn has(&self, is: impl Fn(&Attempt, &Fate) -> bool) -> bool {
        (self.attempts.iter()).any(|(attempt, fate)| is(attempt, fate))
    }

    fn count_funnel(&self, tally: &mut Tally) {
        let any = |is: fn(&Attempt, &Fate) -> bool| self.has(is);
        // An edit that was offered, and that nobody has run or decided on, is no signal.
        let is_an_offer = !self.attempts.is_empty()
            && !any(|it, fate| it.reach > Reach::NotRun || fate.decided_at.is_some());
        if is_an_offer {
            return;
        }
        let is_mended = any(|it, _| it.reach == Reach::Verified);
        tally.add(Count::Received, true);
        let is_real = self.reproduction == Reproduction::Real;
        tally.add(Count::Reproduced, is_real || is_mended);
        tally.add(
            Count::Attempted,
            self.screened > 0 || any(|it, _| it.reach > Reach::NotRun),
        );
        tally.add(Count::Mended, is_mended);
        tally.add(
            Count::Decided,
            any(|_, it| it.accepted_by.is_some() || it.objection.is_some()),
        );
        tally.add(Count::Landed, any(|_, it| it.accepted_by.is_some()));
        tally.add(Count::Kept, any(|_, it| it.is_kept()));
        if self.kind != Self::NOTHING_FAILED {
            self.count_resolution(tally);
        }
    }

    fn count_resolution(&self, tally: &mut Tally) {
        *tally.resolutions.entry(Resolution::of(self)).or_default() += 1;
        let own = || self.attempts.iter().filter(|(it, _)| it.is_own());
        let fix = own().find(|(_, fate)| fate.is_kept());
        (tally.to_fix).extend(fix.map(|(it, _)| self.seconds_until(it.at)));
        let is_accepted = own().any(|(_, it)| it.accepted_by == Some(Decider::Person));
        tally.add(Count::OwnAccepted, is_accepted);
        let is_rejected = own().any(|(_, it)| it.objection.is_some());
        tally.add(Count::OwnJudged, is_accepted || is_rejected);
        tally.add(
            Count::OwnLanded,
            own().any(|(_, it)| it.accepted_by.is_some()),
        );
        tally.add(Count::OwnReverted, own().any(|(_, it)| it.is_reverted));
    }

    fn slice_of(&self, attempt: &Attempt) -> Slice {
        let is_a_models = matches!(
            attempt.source,
            CandidateSource::Model | CandidateSource::Agent
        );
        let named = first_origin(&attempt.origin)
            .rsplit_once(" with ")
            .filter(|_| is_a_models);
        let (model, prompt) = named.unwrap_or_default();
        Slice {
            kind: self.kind.clone(),
            source: attempt.source.name().to_owned(),
            model: model.to_owned(),
            prompt: prompt.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_auto_merge_stays_one_when_a_person_accepts_the_patch_again() {
        let mut fate = Fate::default();
        fate.follow(DecisionKind::Accepted, Decider::Rule, None, 1);
        fate.follow(DecisionKind::Reverted, Decider::Person, None, 2);
        fate.follow(DecisionKind::Accepted, Decider::Person, None, 3);
        assert_eq!(
            (fate.accepted_by, fate.is_reverted, fate.is_restored),
            (Some(Decider::Rule), true, true)
        );
    }
}
