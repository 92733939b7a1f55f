//! How much a patch could break, and who must look at it.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Place, Verdict};

/// Ordered from the least care to the most.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS,
)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    Auto,
    Confirm,
    #[default]
    Review,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Concern {
    Files,
    Interface,
    Data,
    Cover,
    Concurrency,
}

/// The score in a word. The route also depends on the confidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RiskLevel {
    /// Below `auto_below`.
    Low,
    Medium,
    /// Above `review_above`, or something else asks for a full review.
    High,
}

/// The default is a reply that never became a patch, and so has no score.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Risk {
    pub score: Option<f64>,
    #[serde(default)]
    pub level: Option<RiskLevel>,
    pub route: Route,
    pub factors: Vec<RiskFactor>,
    /// Why auto-merge is blocked, whatever its score.
    pub bars: Vec<String>,
    /// Who is on call, for the route `confirm`.
    pub asks: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RiskFactor {
    pub name: Concern,
    pub score: f64,
    /// Its share of all the weights.
    pub weight: f64,
    pub lines: Vec<RiskLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RiskLine {
    pub place: Place,
    pub reason: String,
}

/// What one factor found, from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RiskFact {
    pub score: f64,
    pub lines: Vec<RiskLine>,
}

/// What a patch and its proof show. No setting has a part in it, so it is stored with the proof.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RiskFacts {
    /// The first changed line of each file.
    pub files: Vec<Place>,
    pub interface: RiskFact,
    pub data: RiskFact,
    pub cover: RiskFact,
    pub concurrency: RiskFact,
    pub bars: Vec<String>,
    /// Why the patch may be wrong although it is verified. These also keep it out of a bulk accept.
    pub doubts: Vec<String>,
}

/// What the defect, the other candidates and the settings add.
#[derive(Clone, Debug, Default)]
pub struct Circumstances {
    pub is_security: bool,
    pub is_flaky: bool,
    /// Only a test that a model wrote for a review shows the defect.
    pub is_a_models_finding: bool,
    /// It is verified, but its confidence is not high.
    pub is_unsure: bool,
    pub is_blunt_template: bool,
    pub is_claim: bool,
    /// The changed files that the user protects.
    pub protected: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RiskRules {
    pub files: f64,
    pub interface: f64,
    pub data: f64,
    pub cover: f64,
    pub concurrency: f64,
    pub auto_below: f64,
    pub review_above: f64,
    pub most_files: NonZeroU32,
    pub protected: Vec<String>,
    pub on_call: Option<String>,
}

impl Default for RiskRules {
    fn default() -> Self {
        Self {
            files: 0.15,
            interface: 0.25,
            data: 0.25,
            cover: 0.2,
            concurrency: 0.15,
            auto_below: 0.3,
            review_above: 0.6,
            most_files: const { NonZeroU32::new(3).unwrap() },
            protected: Vec::new(),
            on_call: None,
        }
    }
}

impl Concern {
    pub fn label(self) -> &'static str {
        match self {
            Self::Files => "Files changed",
            Self::Interface => "Public interface",
            Self::Data => "Data layer",
            Self::Cover => "Missing test cover",
            Self::Concurrency => "Concurrency",
        }
    }
}

impl Route {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Confirm => "confirm",
            Self::Review => "review",
        }
    }
}

impl RiskRules {
    /// Why they cannot be used.
    pub fn fault(&self) -> Option<&'static str> {
        let weights = self.weights();
        if !weights.iter().all(|it| it.is_finite() && *it >= 0.0) || weights == [0.0; 5] {
            Some("the weights must not be below 0, nor all 0.")
        } else if ![0.0, self.auto_below, self.review_above, 1.0].is_sorted() {
            Some(
                "the limits must lie between 0 and 1, with the one for `auto` not above `review_above`.",
            )
        } else {
            None
        }
    }

    pub fn assess(&self, found: &RiskFacts, verdict: Verdict, around: &Circumstances) -> Risk {
        let factors = self.factors(found);
        let score = rounded(factors.iter().map(|it| it.score * it.weight).sum());
        let (for_review, for_a_nod) = self.bars(found, verdict, around);
        let route = if score > self.review_above || !for_review.is_empty() {
            Route::Review
        } else if score >= self.auto_below || !for_a_nod.is_empty() {
            Route::Confirm
        } else {
            Route::Auto
        };
        let level = if route == Route::Review {
            RiskLevel::High
        } else if score >= self.auto_below {
            RiskLevel::Medium
        } else {
            RiskLevel::Low
        };
        Risk {
            score: Some(score),
            level: Some(level),
            route,
            factors,
            bars: [for_review, for_a_nod].concat(),
            asks: self.on_call.clone().filter(|_| route == Route::Confirm),
        }
    }

    fn weights(&self) -> [f64; 5] {
        [
            self.files,
            self.interface,
            self.data,
            self.cover,
            self.concurrency,
        ]
    }

    fn factors(&self, found: &RiskFacts) -> Vec<RiskFactor> {
        let further = found.files.len().saturating_sub(1);
        let changed = |place: &Place| RiskLine {
            place: place.clone(),
            reason: "Changed.".to_owned(),
        };
        let files = RiskFact {
            score: (further as f64 / f64::from(self.most_files.get())).min(1.0),
            lines: found
                .files
                .iter()
                .filter(|_| further > 0)
                .map(changed)
                .collect(),
        };
        let total: f64 = self.weights().iter().sum();
        let risk_facts = [
            (Concern::Files, &files),
            (Concern::Interface, &found.interface),
            (Concern::Data, &found.data),
            (Concern::Cover, &found.cover),
            (Concern::Concurrency, &found.concurrency),
        ];
        let factor = |((name, fact), weight): ((Concern, &RiskFact), f64)| RiskFactor {
            name,
            score: rounded(fact.score),
            weight: rounded(weight / total),
            lines: fact.lines.clone(),
        };
        risk_facts
            .into_iter()
            .zip(self.weights())
            .map(factor)
            .collect()
    }

    /// Those that call for a review, and those for which a confirmation is enough.
    fn bars(
        &self,
        found: &RiskFacts,
        verdict: Verdict,
        around: &Circumstances,
    ) -> (Vec<String>, Vec<String>) {
        let those = |bars: &[(bool, &str)]| -> Vec<String> {
            bars.iter()
                .filter(|it| it.0)
                .map(|it| it.1.to_owned())
                .collect()
        };
        let count = found.files.len();
        let mut for_review = those(&[
            (verdict != Verdict::Verified, "It is not verified."),
            (
                count > self.most_files.get() as usize,
                &format!("It changes {count} files."),
            ),
            (around.is_claim, "It has not been proven on this machine."),
            (around.is_security, "The defect is about security."),
            (
                around.is_a_models_finding,
                "A model's test says that it is a defect. The change may be meant.",
            ),
        ]);
        for_review.extend(
            around
                .protected
                .iter()
                .map(|it| format!("{it} is protected.")),
        );
        let for_a_nod = those(&[
            (
                found.interface.score > 0.0,
                "It changes a public interface.",
            ),
            (found.data.score > 0.0, "It changes the data layer."),
            (around.is_flaky, "The failing test is flaky."),
            (around.is_unsure, "Its confidence is not high."),
            (
                around.is_blunt_template,
                "A template added a guard, deleted code or took a change back, which can hide a cause.",
            ),
        ]);
        (
            for_review,
            [for_a_nod, found.bars.clone(), found.doubts.clone()].concat(),
        )
    }
}

/// So that a sum which should lie on a limit does.
fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn risk_facts(files: u32, [interface, data, cover, concurrency]: [f64; 4]) -> RiskFacts {
        let of = |score| RiskFact {
            score,
            lines: Vec::new(),
        };
        let place = |number| Place {
            file: format!("{number}.py"),
            line: 1,
            removed: false,
        };
        RiskFacts {
            files: (0..files).map(place).collect(),
            interface: of(interface),
            data: of(data),
            cover: of(cover),
            concurrency: of(concurrency),
            ..RiskFacts::default()
        }
    }

    #[test]
    fn each_limit_belongs_to_confirm() {
        for (files, factors, score, route) in [
            (1, [0.0, 0.0, 0.0, 0.0], 0.0, Route::Auto),
            (1, [0.0, 0.0, 0.745, 1.0], 0.299, Route::Auto),
            (1, [0.0, 0.0, 0.75, 1.0], 0.3, Route::Confirm),
            (3, [0.0, 0.0, 1.0, 0.0], 0.3, Route::Confirm),
            (1, [1.0, 0.0, 1.0, 1.0], 0.6, Route::Confirm),
            (1, [1.0, 1.0, 0.505, 0.0], 0.601, Route::Review),
            (3, [0.0, 0.0, 0.0, 0.0], 0.1, Route::Auto),
            (4, [0.0, 0.0, 0.0, 0.0], 0.15, Route::Review),
            (1, [0.5, 0.0, 0.0, 0.0], 0.125, Route::Confirm),
            (1, [0.0, 0.5, 0.0, 0.0], 0.125, Route::Confirm),
            (9, [1.0, 1.0, 1.0, 1.0], 1.0, Route::Review),
        ] {
            let risk = RiskRules::default().assess(
                &risk_facts(files, factors),
                Verdict::Verified,
                &Circumstances::default(),
            );
            assert_eq!(
                (risk.score, risk.route),
                (Some(score), route),
                "{files} {factors:?}"
            );
        }
    }

    #[test]
    fn a_bar_holds_at_any_score() {
        let (rules, harmless) = (
            RiskRules {
                auto_below: 0.6,
                ..RiskRules::default()
            },
            risk_facts(1, [0.0; 4]),
        );
        for verdict in [Verdict::Suspect, Verdict::Unproven, Verdict::Rejected] {
            assert_eq!(
                rules
                    .assess(&harmless, verdict, &Circumstances::default())
                    .route,
                Route::Review
            );
        }
        type Change = fn(&mut Circumstances);
        let changes: [(Change, Route); 5] = [
            (|it| it.is_security = true, Route::Review),
            (|it| it.protected.push("pay.py".into()), Route::Review),
            (|it| it.is_flaky = true, Route::Confirm),
            (|it| it.is_unsure = true, Route::Confirm),
            (|it| it.is_blunt_template = true, Route::Confirm),
        ];
        for (change, route) in changes {
            let mut around = Circumstances::default();
            change(&mut around);
            let risk = rules.assess(&harmless, Verdict::Verified, &around);
            assert_eq!((risk.route, risk.bars.len()), (route, 1), "{around:?}");
        }
    }

    #[test]
    fn weights_count_as_shares() {
        let rules = RiskRules {
            files: 0.0,
            interface: 0.0,
            data: 0.0,
            cover: 3.0,
            concurrency: 1.0,
            ..RiskRules::default()
        };
        let risk = rules.assess(
            &risk_facts(1, [0.0, 0.0, 1.0, 0.0]),
            Verdict::Verified,
            &Circumstances::default(),
        );
        assert_eq!((rules.fault(), risk.score), (None, Some(0.75)));
        assert!(
            RiskRules {
                auto_below: 0.7,
                ..rules.clone()
            }
            .fault()
            .is_some()
        );
        assert!(
            RiskRules {
                auto_below: f64::NAN,
                ..rules.clone()
            }
            .fault()
            .is_some()
        );
        assert!(
            RiskRules {
                cover: -1.0,
                ..rules
            }
            .fault()
            .is_some()
        );
    }
}
