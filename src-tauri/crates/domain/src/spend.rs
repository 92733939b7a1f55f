//! What models were asked, and what that cost.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::DefectId;
use crate::{Error, ErrorCode, Result, Timestamp};

/// One request to a model. `darner show` gives its prompt and reply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Call {
    pub id: String,
    /// Empty when it was about no defect.
    pub defect_id: DefectId,
    /// What it was for, such as `sample 3`. A replay finds the reply by it.
    pub purpose: String,
    pub model: String,
    pub prompt_version: String,
    pub input_tokens: u32,
    pub output_tokens: u32,
    /// The server did not count them.
    pub is_estimate: bool,
    /// Null when the profile has no prices.
    pub cost: Option<f64>,
    pub seconds: f64,
    pub error: Option<String>,
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Spend {
    pub calls: u32,
    pub tokens: i64,
    /// Of the calls that have a price.
    pub cost: Option<f64>,
    pub seconds: f64,
}

/// The most that may be spent on one defect in all, and on everything in any 24 hours.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Caps {
    defect_tokens: u32,
    defect_cost: f64,
    defect_seconds: u32,
    day_tokens: u32,
    day_cost: f64,
    day_seconds: u32,
}

impl std::iter::Sum for Spend {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            calls: all.calls + part.calls,
            tokens: all.tokens + part.tokens,
            cost: all
                .cost
                .into_iter()
                .chain(part.cost)
                .reduce(|one, other| one + other),
            seconds: all.seconds + part.seconds,
        })
    }
}

impl Default for Caps {
    fn default() -> Self {
        Self {
            defect_tokens: 1_000_000,
            defect_cost: 5.0,
            defect_seconds: 7200,
            day_tokens: 10_000_000,
            day_cost: 25.0,
            day_seconds: 86_400,
        }
    }
}

impl Caps {
    pub fn cost_of_a_day(&self) -> f64 {
        self.day_cost
    }

    /// Refuses a call that could pass a cap. `call` holds the most that it may use.
    pub fn admit(&self, call: &Call, on_defect: Spend, today: Spend) -> Result<()> {
        let scopes = [
            (
                "defect",
                on_defect,
                self.defect_tokens,
                self.defect_cost,
                self.defect_seconds,
            ),
            (
                "day",
                today,
                self.day_tokens,
                self.day_cost,
                self.day_seconds,
            ),
        ];
        let tokens = f64::from(call.input_tokens) + f64::from(call.output_tokens);
        for (scope, spent, most_tokens, most_cost, most_seconds) in scopes {
            let kinds = [
                (
                    "tokens",
                    spent.tokens as f64,
                    tokens,
                    f64::from(most_tokens),
                ),
                (
                    "cost",
                    spent.cost.unwrap_or_default(),
                    call.cost.unwrap_or_default(),
                    most_cost,
                ),
                ("seconds", spent.seconds, 0.0, f64::from(most_seconds)),
            ];
            for (kind, spent, more, most) in kinds {
                if spent + more > most {
                    let spent = (spent * 100.0).round() / 100.0;
                    return Err(Error::new(
                        ErrorCode::CapReached,
                        format!(
                            "The model was not asked: that could pass the cap `{scope}_{kind}` of {most}, with {spent} used or set aside."
                        ),
                        "Raise it under [caps] in your settings.",
                    ));
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cap_counts_what_the_call_may_use() {
        let call = Call {
            input_tokens: 60,
            output_tokens: 40,
            cost: Some(1.0),
            ..Call::default()
        };
        let (caps, none) = (Caps::default(), Spend::default());
        let spend = |tokens, cost, seconds| Spend {
            calls: 1,
            tokens,
            cost: Some(cost),
            seconds,
        };
        assert_eq!(caps.admit(&call, spend(999_900, 4.0, 7200.0), none), Ok(()));
        for (on_defect, today, cap) in [
            (spend(999_901, 0.0, 0.0), none, "defect_tokens"),
            (spend(0, 4.01, 0.0), none, "defect_cost"),
            (spend(0, 0.0, 7201.0), none, "defect_seconds"),
            (none, spend(9_999_901, 0.0, 0.0), "day_tokens"),
            (none, spend(0, 24.01, 0.0), "day_cost"),
            (none, spend(0, 0.0, 86_401.0), "day_seconds"),
        ] {
            assert!(
                caps.admit(&call, on_defect, today)
                    .unwrap_err()
                    .message
                    .contains(cap)
            );
        }
    }
}
