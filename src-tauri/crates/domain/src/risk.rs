use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    Auto,
    Confirm,
    #[default]
    Review,
}

/// The default is a patch that has not been scored, which a person must review.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Risk {
    pub score: Option<f64>,
    pub route: Route,
    pub factors: Vec<RiskFactor>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RiskFactor {
    pub name: String,
    pub score: f64,
}
