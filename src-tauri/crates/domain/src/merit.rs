//! Why one passing patch is put before another.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Behaviour;
use crate::id::CandidateId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Merit {
    /// The further candidates that it stands for, which differ only in wording or behave alike.
    pub copies: u32,
    /// From 0 to 1. Null when it had no rival to be ranked against.
    pub score: Option<f64>,
    pub factors: Vec<Factor>,
    pub notes: Vec<String>,
    /// The candidate that it is a revision of.
    pub revises: Option<CandidateId>,
    /// The person whose edit of that one it is.
    pub edited_by: Option<String>,
    /// What it does on the input that tells it from its rivals.
    pub behaviour: Option<Behaviour>,
    /// It changes far more than its rivals.
    pub is_demoted: bool,
    /// It holds a person's answer as a regression test.
    pub is_chosen: bool,
    /// A patch from another source behaves alike, and was merged into it.
    pub is_seconded: bool,
    /// For a template's patch, how many edits were thought likelier.
    pub blind_edits: u32,
    /// Set if it was stored as soon as it was verified, and has not been ranked with its rivals.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub early: Option<Early>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Early {
    /// Its search has not ended.
    Unranked,
    /// Its search ended with a better version of it.
    Replaced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Criterion {
    Distance,
    History,
    Preference,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Factor {
    pub name: Criterion,
    pub weight: f64,
    /// From 0 to 1, where more is better. Null when it is not known, and then it does not count.
    pub value: Option<f64>,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RankWeights {
    pub distance: f64,
    pub history: f64,
    pub preference: f64,
}

impl Default for RankWeights {
    fn default() -> Self {
        Self {
            distance: 0.4,
            history: 0.35,
            preference: 0.25,
        }
    }
}

impl RankWeights {
    pub fn are_usable(&self) -> bool {
        [self.distance, self.history, self.preference]
            .iter()
            .all(|it| it.is_finite() && *it >= 0.0)
    }

    pub fn factor(&self, name: Criterion, value: Option<f64>, detail: String) -> Factor {
        let weight = match name {
            Criterion::Distance => self.distance,
            Criterion::History => self.history,
            Criterion::Preference => self.preference,
        };
        Factor {
            name,
            weight,
            value,
            detail,
        }
    }
}

impl Merit {
    /// Adds a factor, and makes the score the weighted mean of those that are known.
    pub fn weigh(&mut self, factor: Factor) {
        self.factors.push(factor);
        let known = self
            .factors
            .iter()
            .filter_map(|it| Some((it.weight, it.value?)));
        let (sum, weights) = known.fold((0.0, 0.0), |(sum, all), (weight, value)| {
            (sum + weight * value, all + weight)
        });
        self.score = (weights > 0.0).then(|| sum / weights);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_factor_is_left_out() {
        let (mut merit, weights) = (Merit::default(), RankWeights::default());
        let mut weigh = |name, value| {
            merit.weigh(weights.factor(name, value, String::new()));
            merit.score.map(|score| (score * 1000.0).round())
        };
        assert_eq!(weigh(Criterion::History, None), None);
        assert_eq!(weigh(Criterion::Distance, Some(0.5)), Some(500.0));
        assert_eq!(weigh(Criterion::Preference, Some(1.0)), Some(692.0));
    }
}
