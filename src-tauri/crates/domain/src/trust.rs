//! The record on which a user decides whether to let patches merge unread.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::{CandidateId, DefectId};
use crate::{Decider, Fate, Rate, Repository};

const PREVIEWED: [f64; 6] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6];
/// With this many and none wrong, the true share of wrong ones is below 17%, with 95% confidence.
const FEWEST_TO_ADVISE: u32 = 20;
const MOST_WRONG_SHARE: f64 = 0.05;

/// The patch that a repair put first, with nothing but its score between it and auto-merge.
#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    pub candidate_id: CandidateId,
    pub defect_id: DefectId,
    pub summary: String,
    /// The kind of defect and the source of the patch.
    pub class: String,
    pub score: f64,
    pub fate: Fate,
    /// Its defect was dismissed, or closed by a patch that may be another.
    pub is_passed_over: bool,
}

/// What became of some picks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "PickRecord")]
pub struct Record {
    pub picked: u32,
    pub undecided: u32,
    /// By a person, as are the next two.
    pub accepted: u32,
    /// Rejected, or passed over for another patch.
    pub turned_down: u32,
    pub reverted: u32,
    /// Of those that people decided on, the ones that they accepted and kept.
    pub agreement: Rate,
    /// Of those that were merged unread, the ones that were reverted or raised an alarm.
    pub bad_merges: Rate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ClassRecord {
    pub class: String,
    pub record: Record,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ThresholdRecord {
    pub threshold: f64,
    pub record: Record,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Picked {
    pub candidate_id: CandidateId,
    pub defect_id: DefectId,
    pub class: String,
    pub summary: String,
    pub score: f64,
    /// In a word or two.
    pub fate: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Trust {
    pub repository: Repository,
    /// Where auto-merge commits. Null while it is off.
    pub branch: Option<String>,
    /// Why it stopped, until the user switches it on again.
    pub suspended: Option<String>,
    /// What scores below it is counted in `classes` and listed in `picks`.
    pub threshold: f64,
    pub advice: Advice,
    pub classes: Vec<ClassRecord>,
    pub picks: Vec<Picked>,
    pub previews: Vec<ThresholdRecord>,
}

/// Whether to have auto-merge on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Advice {
    pub kind: AdviceKind,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AdviceKind {
    Recommended,
    TooEarly,
    NotRecommended,
}

impl Advice {
    fn of(record: &Record) -> Self {
        let (people, unread) = (record.agreement, record.bad_merges);
        let known = people.of + unread.of;
        let wrong = people.of - people.count + unread.count;
        let (kind, reason) = if f64::from(wrong) > f64::from(known) * MOST_WRONG_SHARE {
            let reason = format!(
                "Of the patches that auto-merge would take, {wrong} of {known} went wrong or were turned down."
            );
            (AdviceKind::NotRecommended, reason)
        } else if known < FEWEST_TO_ADVISE {
            let reason = format!(
                "Darner needs {FEWEST_TO_ADVISE} decisions on patches that auto-merge would take, and has {known}."
            );
            (AdviceKind::TooEarly, reason)
        } else {
            let reason = format!(
                "Of the patches that auto-merge would take, {} of {known} were accepted and kept.",
                known - wrong
            );
            (AdviceKind::Recommended, reason)
        };
        Self { kind, reason }
    }
}

impl Pick {
    fn is_bad(&self) -> bool {
        self.fate.is_reverted || self.fate.is_alarmed
    }

    fn in_words(&self) -> &'static str {
        match self.fate.accepted_by {
            Some(_) if self.fate.is_reverted => "reverted",
            Some(_) if self.fate.is_alarmed => "raised an alarm",
            Some(Decider::Person) => "accepted",
            Some(Decider::Rule) => "auto-merged",
            None if self.fate.objection.is_some() => "rejected",
            None if self.is_passed_over => "passed over",
            None => "undecided",
        }
    }
}

impl Record {
    fn of(picks: &[&Pick]) -> Self {
        let count = |is: &dyn Fn(&Pick) -> bool| picks.iter().filter(|it| is(it)).count() as u32;
        let by = |pick: &Pick, decider| pick.fate.accepted_by == Some(decider);
        let accepted = count(&|it| by(it, Decider::Person));
        let merged = count(&|it| by(it, Decider::Rule));
        let turned_down = count(&|it| {
            it.fate.accepted_by.is_none() && (it.fate.objection.is_some() || it.is_passed_over)
        });
        Self {
            picked: picks.len() as u32,
            undecided: picks.len() as u32 - accepted - merged - turned_down,
            accepted,
            turned_down,
            reverted: count(&|it| by(it, Decider::Person) && it.fate.is_reverted),
            agreement: Rate::new(
                count(&|it| by(it, Decider::Person) && !it.is_bad()),
                accepted + turned_down,
            ),
            bad_merges: Rate::new(count(&|it| by(it, Decider::Rule) && it.is_bad()), merged),
        }
    }
}

impl Trust {
    /// With auto-merge off.
    pub fn of(repository: Repository, picks: &[Pick], threshold: f64) -> Self {
        let below = |threshold: f64| {
            picks
                .iter()
                .filter(|it| it.score < threshold)
                .collect::<Vec<_>>()
        };
        let mut classes: BTreeMap<&str, Vec<&Pick>> = BTreeMap::new();
        for pick in below(threshold) {
            classes.entry(&pick.class).or_default().push(pick);
        }
        let picked = |pick: &Pick| Picked {
            candidate_id: pick.candidate_id.clone(),
            defect_id: pick.defect_id.clone(),
            class: pick.class.clone(),
            summary: pick.summary.clone(),
            score: pick.score,
            fate: pick.in_words().to_owned(),
        };
        let class = |(class, picks): (&str, Vec<&Pick>)| ClassRecord {
            class: class.to_owned(),
            record: Record::of(&picks),
        };
        let preview = |threshold| ThresholdRecord {
            threshold,
            record: Record::of(&below(threshold)),
        };
        Self {
            repository,
            branch: None,
            suspended: None,
            threshold,
            advice: Advice::of(&Record::of(&below(threshold))),
            classes: classes.into_iter().map(class).collect(),
            picks: below(threshold).into_iter().map(picked).collect(),
            previews: PREVIEWED.map(preview).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_merge_is_advised_only_after_many_decisions_and_hardly_a_wrong_one() {
        let advice = |kept, decided, bad_merges| {
            let record = Record {
                agreement: Rate::new(kept, decided),
                bad_merges: Rate::new(bad_merges, bad_merges),
                ..Record::default()
            };
            Advice::of(&record).kind
        };
        assert_eq!(advice(0, 0, 0), AdviceKind::TooEarly);
        assert_eq!(advice(0, 1, 0), AdviceKind::NotRecommended);
        assert_eq!(advice(19, 19, 0), AdviceKind::TooEarly);
        assert_eq!(advice(19, 20, 0), AdviceKind::Recommended);
        assert_eq!(advice(20, 20, 2), AdviceKind::NotRecommended);
    }
}
