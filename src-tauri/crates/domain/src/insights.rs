//! How Darner did in a period, against the period before. All figures count the same defects.

use serde::Serialize;
use ts_rs::TS;

use crate::tally::Count;
use crate::{Level, Objection, Rate, Rejections, Resolution, Tally, Wait, Week, dollars, duration};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Insights {
    /// The period in one line.
    pub headline: String,
    pub current: Period,
    /// As many weeks, just before.
    pub previous: Period,
    /// Each week of both, oldest first.
    pub weeks: Vec<Period>,
}

/// Counts the defects that were first seen in it.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Period {
    /// The date of its first Monday, in UTC.
    pub from: String,
    /// By a patch of Darner's own that is still in place, of all defects.
    pub fixed: Rate,
    /// Of the defects for which a patch of Darner's own landed.
    pub reverted: Rate,
    /// Of the defects for which a person decided on a patch of Darner's own.
    pub adoption: Rate,
    /// From the first sighting until the patch that fixed it was ready.
    pub time_to_fix: Wait,
    /// In US dollars, of all calls to models that have a price.
    pub cost: f64,
    pub unpriced_calls: u32,
    /// Their counts add up to all defects.
    pub resolutions: Vec<ResolutionShare>,
    /// Of patches from any source, since Darner rates them all.
    pub confidence: Vec<Calibration>,
    /// Of Darner's own patches.
    pub rejections: Vec<Rejections>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ResolutionShare {
    pub resolution: Resolution,
    pub words: String,
    pub is_a_miss: bool,
    #[serde(flatten)]
    pub share: Rate,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Calibration {
    pub level: Level,
    /// Landed and not reverted, of those that landed or were rejected as faulty.
    pub right: Rate,
}

impl Insights {
    /// `mondays` are those of both periods, oldest first.
    pub fn of(weeks: &[Week], mondays: &[String]) -> Self {
        let (before, now) = mondays.split_at(mondays.len() / 2);
        let current = Period::of(weeks, now);
        Self {
            headline: current.headline(),
            current,
            previous: Period::of(weeks, before),
            weeks: mondays.chunks(1).map(|it| Period::of(weeks, it)).collect(),
        }
    }
}

impl Period {
    fn of(weeks: &[Week], mondays: &[String]) -> Self {
        let (mut all, mut own) = (Tally::default(), Tally::default());
        let weeks = weeks.iter().filter(|it| mondays.contains(&it.monday));
        for (slice, tally) in weeks.flat_map(|it| &it.tallies) {
            all.absorb(tally);
            if slice.source != crate::CandidateSource::External.name() {
                own.absorb(tally);
            }
        }
        let defects = all.resolutions.values().sum();
        let fixed = all
            .resolutions
            .get(&Resolution::Fixed)
            .copied()
            .unwrap_or_default();
        let share = |(&resolution, &count): (&Resolution, &u32)| ResolutionShare {
            resolution,
            words: resolution.words().to_owned(),
            is_a_miss: resolution.is_a_miss(),
            share: Rate::new(count, defects),
        };
        let rejections = |(&category, &count): (&Objection, &u32)| Rejections {
            category,
            share: Rate::new(count, own.get(Count::Rejected)),
        };
        Self {
            from: mondays.first().cloned().unwrap_or_default(),
            fixed: Rate::new(fixed, defects),
            reverted: Rate::new(all.get(Count::OwnReverted), all.get(Count::OwnLanded)),
            adoption: Rate::new(all.get(Count::OwnAccepted), all.get(Count::OwnJudged)),
            cost: all.cost,
            unpriced_calls: all.get(Count::UnpricedCalls),
            resolutions: all.resolutions.iter().map(share).collect(),
            confidence: Level::ALL.map(|it| Calibration::of(it, &all)).into(),
            rejections: own.objections.iter().map(rejections).collect(),
            time_to_fix: Wait::of(all.to_fix),
        }
    }

    pub fn headline(&self) -> String {
        if self.fixed.of == 0 {
            return "No defects".to_owned();
        }
        let mut parts = vec![format!("{} of {} fixed", self.fixed.count, self.fixed.of)];
        let median = self.time_to_fix.median;
        parts.extend(median.map(|it| format!("median {}", duration(it))));
        parts.push(match self.unpriced_calls {
            0 => dollars(self.cost),
            _ if self.cost == 0.0 => "cost unknown".to_owned(),
            _ => format!("at least {}", dollars(self.cost)),
        });
        parts.push(format!("{} reverted", self.reverted.count));
        parts.join(", ")
    }
}

impl Calibration {
    fn of(level: Level, all: &Tally) -> Self {
        let own = all.by_confidence.get(&level).cloned().unwrap_or_default();
        let landed = own.get(Count::Accepted) + own.get(Count::Merged);
        let faults = own.objections.iter().filter(|(it, _)| it.finds_a_fault());
        let right = Rate::new(
            landed.saturating_sub(own.get(Count::Reverted)),
            landed + faults.map(|(_, count)| count).sum::<u32>(),
        );
        Self { level, right }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::{Attempt, CandidateSource, Course, Decider, Fate, Reach, Reproduction, Slice};

    fn defect(patches: &[(CandidateSource, Fate)]) -> Course {
        let attempt = |&(source, fate): &(CandidateSource, Fate)| {
            let attempt = Attempt {
                id: String::new().into(),
                defect_id: String::new().into(),
                source,
                origin: String::new(),
                count: 1,
                reach: Reach::Verified,
                route: None,
                confidence: Some(Level::Medium),
                at: 240_000,
            };
            (attempt, fate)
        };
        Course {
            kind: "test_failure".to_owned(),
            reproduction: Reproduction::Real,
            attempts: patches.iter().map(attempt).collect(),
            ..Course::default()
        }
    }

    fn week(monday: &str, defects: &[Course]) -> Week {
        let mut tallies = BTreeMap::new();
        defects.iter().for_each(|it| it.count_into(&mut tallies));
        Week {
            repository_id: String::new().into(),
            repository: String::new(),
            monday: monday.to_owned(),
            tallies: tallies.into_iter().collect(),
        }
    }

    #[test]
    fn each_defect_counts_once_and_a_persons_own_patch_is_no_success_of_darners() {
        use CandidateSource::{External, Model};
        let accepted = Fate {
            accepted_by: Some(Decider::Person),
            ..Fate::default()
        };
        let reverted = Fate {
            is_reverted: true,
            ..accepted
        };
        let rejected = |objection| Fate {
            objection: Some(objection),
            ..Fate::default()
        };
        let defects = [
            Course {
                calls: vec![(Slice::default(), Some(0.09))],
                ..defect(&[(Model, rejected(Objection::Style)), (Model, accepted)])
            },
            defect(&[(Model, reverted)]),
            defect(&[
                (Model, rejected(Objection::Incorrect)),
                (External, accepted),
            ]),
            defect(&[(External, accepted)]),
            defect(&[]),
            Course {
                kind: "none".to_owned(),
                ..defect(&[(External, Fate::default())])
            },
        ];
        let mondays = ["2026-01-05", "2026-01-12"].map(str::to_owned);
        let weeks = [
            week(&mondays[0], &[defect(&[])]),
            week(&mondays[1], &defects),
        ];
        let insights = Insights::of(&weeks, &mondays);

        assert_eq!(
            insights.headline,
            "1 of 5 fixed, median 4 min, $0.09, 1 reverted"
        );
        assert_eq!(
            insights.previous.headline(),
            "0 of 1 fixed, $0.00, 0 reverted"
        );
        let period = insights.current;
        let counts = period
            .resolutions
            .iter()
            .map(|it| (it.resolution, it.share.count));
        use Resolution::*;
        assert_eq!(
            Vec::from_iter(counts),
            [Fixed, FixedByAPerson, Reverted, Rejected, NoPatch].map(|it| (it, 1))
        );
        assert_eq!((period.adoption.count, period.adoption.of), (2, 3));
        let right = period.confidence[1].right;
        assert_eq!((right.count, right.of), (3, 5));

        let second_try = [week(
            &mondays[1],
            &[defect(&[(Model, reverted), (Model, accepted)])],
        )];
        assert_eq!(
            Insights::of(&second_try, &mondays).headline,
            "1 of 1 fixed, median 4 min, $0.00, 1 reverted"
        );
        for (patches, is) in [
            (
                &[
                    (Model, rejected(Objection::Incorrect)),
                    (Model, Fate::default()),
                ][..],
                Waiting,
            ),
            (&[(Model, rejected(Objection::NotADefect))], Dismissed),
            (&[(External, reverted)], NotTried),
        ] {
            assert_eq!(Resolution::of(&defect(patches)), is);
        }
    }
}
