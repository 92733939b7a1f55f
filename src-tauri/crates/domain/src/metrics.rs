//! How well repairs work, and how well people take them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::RepositoryId;
use crate::tally::Count;
use crate::{Level, Objection, Rate, Slice, Tally, Wait};

/// Between the machine's pass rate and people's adoption.
const WIDE_GAP: f64 = 0.25;
const FEWEST_FOR_A_GAP: u32 = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Dimension {
    Repository,
    Week,
    Kind,
    #[default]
    Source,
    Model,
    Prompt,
}

/// The defects of one repository that were first seen in one week, with all that became of them.
pub struct Week {
    pub repository_id: RepositoryId,
    pub repository: String,
    /// The date of its Monday, in UTC.
    pub monday: String,
    pub tallies: Vec<(Slice, Tally)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Metrics {
    #[serde(flatten)]
    pub total: Figures,
    pub by: Dimension,
    pub groups: Vec<Group>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Group {
    pub name: String,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "MetricFigures")]
pub struct Figures {
    /// Each step is of all the defects received. Empty for a source, a model or a prompt.
    pub funnel: Vec<Step>,
    /// Verified, of the templates' edits that were screened. Only survivors are among the candidates.
    pub screening: Rate,
    /// Of all candidates that met the gates.
    pub build_rate: Rate,
    /// Of those that built.
    pub test_rate: Rate,
    /// Verified, of all candidates that met the gates.
    pub machine_pass: Rate,
    /// Accepted, of the candidates that a person decided on.
    pub adoption: Rate,
    /// Set when far more passes the gates than people take.
    pub gap: Option<String>,
    /// Of all that landed, as is `revert_rate`.
    pub auto_merged: Rate,
    pub revert_rate: Rate,
    /// Of the verified candidates.
    pub routes: Routes,
    /// High, medium and low.
    pub confidence: Vec<ConfidenceRecord>,
    pub rejections: Vec<Rejections>,
    pub time_to_verified: Wait,
    pub time_to_decision: Wait,
    pub cost: Cost,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Step {
    pub name: String,
    #[serde(flatten)]
    pub share: Rate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Routes {
    pub auto: Rate,
    pub confirm: Rate,
    pub review: Rate,
}

/// What became of the verified candidates with one level of confidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ConfidenceRecord {
    pub level: Level,
    pub verified: u32,
    /// Accepted, of those that a person decided on.
    pub adoption: Rate,
    /// Not reverted, of those that landed.
    pub kept: Rate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Rejections {
    pub category: Objection,
    #[serde(flatten)]
    pub share: Rate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Cost {
    /// Of every call that has a price, whether or not a fix came of it.
    pub total: f64,
    pub calls: u32,
    pub unpriced_calls: u32,
    pub accepted: u32,
    /// Null when nothing was accepted, or a call has no price.
    pub per_accepted: Option<f64>,
}

impl Dimension {
    /// Empty for none.
    pub(crate) fn group_of<'a>(self, week: &'a Week, slice: &'a Slice) -> &'a str {
        match self {
            Self::Repository => &week.repository,
            Self::Week => &week.monday,
            Self::Kind => &slice.kind,
            Self::Source => &slice.source,
            Self::Model => &slice.model,
            Self::Prompt => &slice.prompt,
        }
    }
}

impl Metrics {
    pub fn of(weeks: &[Week], by: Dimension) -> Self {
        let mut total = Tally::default();
        let mut groups: BTreeMap<&str, Tally> = BTreeMap::new();
        for week in weeks {
            for (slice, tally) in &week.tallies {
                total.absorb(tally);
                let name = by.group_of(week, slice);
                if !name.is_empty() {
                    groups.entry(name).or_default().absorb(tally);
                }
            }
        }
        let group = |(name, tally): (&str, Tally)| Group {
            name: name.to_owned(),
            figures: Figures::of(tally),
        };
        Self {
            total: Figures::of(total),
            by,
            groups: groups.into_iter().map(group).collect(),
        }
    }
}

impl Figures {
    fn of(tally: Tally) -> Self {
        let sum = |counts: &[Count]| counts.iter().map(|it| tally.get(*it)).sum();
        let rate = |count, of: &[Count]| Rate::new(tally.get(count), sum(of));
        let steps = [
            ("received", Count::Received),
            ("reproduced", Count::Reproduced),
            ("attempted", Count::Attempted),
            ("verified", Count::Mended),
            ("decided", Count::Decided),
            ("landed", Count::Landed),
            ("kept", Count::Kept),
        ];
        let funnel = steps.map(|(name, count)| Step {
            name: name.to_owned(),
            share: rate(count, &[Count::Received]),
        });
        let (landed, routed) = (
            [Count::Accepted, Count::Merged],
            [Count::Auto, Count::Confirm, Count::Review],
        );
        let machine_pass = rate(Count::Verified, &[Count::Candidates]);
        let adoption = rate(Count::Accepted, &[Count::Accepted, Count::Rejected]);
        let rejections = |(category, count): (&Objection, &u32)| Rejections {
            category: *category,
            share: Rate::new(*count, tally.get(Count::Rejected)),
        };
        let (accepted, unpriced_calls) = (sum(&landed), tally.get(Count::UnpricedCalls));
        Self {
            funnel: funnel.into_iter().filter(|it| it.share.of > 0).collect(),
            screening: rate(Count::Survived, &[Count::Screened]),
            build_rate: rate(Count::Built, &[Count::Candidates]),
            test_rate: rate(Count::Tested, &[Count::Built]),
            gap: gap(machine_pass, adoption),
            machine_pass,
            adoption,
            auto_merged: rate(Count::Merged, &landed),
            revert_rate: rate(Count::Reverted, &landed),
            routes: Routes {
                auto: rate(Count::Auto, &routed),
                confirm: rate(Count::Confirm, &routed),
                review: rate(Count::Review, &routed),
            },
            confidence: Level::ALL.map(|it| ConfidenceRecord::of(it, &tally)).into(),
            rejections: tally.objections.iter().map(rejections).collect(),
            cost: Cost {
                total: tally.cost,
                calls: tally.get(Count::Calls),
                unpriced_calls,
                accepted,
                per_accepted: (accepted > 0 && unpriced_calls == 0)
                    .then(|| tally.cost / f64::from(accepted)),
            },
            time_to_verified: Wait::of(tally.to_verified),
            time_to_decision: Wait::of(tally.to_decision),
        }
    }
}

impl ConfidenceRecord {
    fn of(level: Level, all: &Tally) -> Self {
        let get = |count| all.by_confidence.get(&level).map_or(0, |it| it.get(count));
        let (accepted, landed) = (
            get(Count::Accepted),
            get(Count::Accepted) + get(Count::Merged),
        );
        Self {
            level,
            verified: get(Count::Verified),
            adoption: Rate::new(accepted, accepted + get(Count::Rejected)),
            kept: Rate::new(landed.saturating_sub(get(Count::Reverted)), landed),
        }
    }
}

fn gap(machine: Rate, people: Rate) -> Option<String> {
    let (passed, taken) = machine.rate.zip(people.rate)?;
    (people.of >= FEWEST_FOR_A_GAP && passed - taken >= WIDE_GAP).then(|| {
        format!(
            "{:.0}% of candidates are verified, but people accept {:.0}% of those that they judge. The tests miss something that reviewers see.",
            (passed * 100.0).round(),
            (taken * 100.0).round()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_wide_gap_with_some_decisions_behind_it_is_pointed_out() {
        let is_told =
            |passed, taken, judged| gap(Rate::new(passed, 8), Rate::new(taken, judged)).is_some();
        assert!(is_told(6, 4, 8));
        assert!(!is_told(6, 5, 8));
        assert!(!is_told(8, 0, 4));
        assert!(!is_told(1, 8, 8));
    }
}
