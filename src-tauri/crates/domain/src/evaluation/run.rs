use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{CaseFilter, ReviewTrial, Traits};
use crate::id::{EvaluationId, TrialId};
use crate::{Spend, Timestamp, Verdict, content_id};

/// Which sources of patches a repair uses, or else that it is a review.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Pipeline {
    ModelFree,
    Sampling,
    Agent,
    /// All three in turn, as `darner fix` does.
    #[default]
    Full,
    /// These two run the cases of review.
    Review,
    ModelFreeReview,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(default)]
pub struct EvalRequest {
    /// With no split, it takes all but the blind one.
    pub cases: CaseFilter,
    /// Null for `full` when a model is set up, and otherwise `model_free`.
    pub pipeline: Option<Pipeline>,
    /// A profile's name. Null for the roles as they are set.
    pub model: Option<String>,
    /// Versions to use in place of the active ones.
    pub prompts: Vec<String>,
    pub repeats: Option<u32>,
    /// For each search, in seconds.
    pub budget: Option<u32>,
    /// The profile that gives an opinion where a patch differs from the human fix.
    pub judge: Option<String>,
    /// Lets imported cases run in a sandbox that the user has loosened.
    pub trust_imported: bool,
    pub name: Option<String>,
}

/// A bug in a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Subject {
    pub bug_id: String,
    pub title: String,
    pub repository: String,
    pub traits: Traits,
    pub has_human_fix: bool,
    /// Of a case of review: `person` or `model`.
    #[serde(default)]
    pub label_source: String,
}

/// All that decides a run's results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Plan {
    pub pipeline: Pipeline,
    pub profile: Option<String>,
    /// The models' names. Null for `model_free`.
    pub model: Option<String>,
    /// Every prompt's version, by its name.
    pub prompts: BTreeMap<String, String>,
    /// The versions that were asked for, or else those that repair.
    pub tested: Vec<String>,
    /// The user's settings that steer a model's search.
    pub settings: String,
    pub repeats: u32,
    pub budget: u32,
    pub judge: Option<String>,
    pub is_blind: bool,
    /// In the order of their ids. Empty where a blind run is shown.
    pub subjects: Vec<Subject>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EvalState {
    Running,
    /// Stopped or killed, or only some shards are in.
    Unfinished,
    Finished,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct EvalRun {
    pub id: EvaluationId,
    pub name: String,
    pub plan: Plan,
    pub started_at: Timestamp,
}

/// One of `of` parts, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Shard {
    index: usize,
    of: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Labeller {
    /// The syntax trees are the same.
    Rule,
    Person,
    Model,
}

/// Whether a patch does what the human fix does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Agreement {
    pub agrees: bool,
    pub by: Labeller,
    pub reason: Option<String>,
}

/// One repair of one bug.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Trial {
    pub id: TrialId,
    pub bug_id: String,
    /// From 1.
    pub repeat: u32,
    /// Why it could not be run. It then counts in no rate.
    pub skipped: Option<String>,
    /// Some candidate made the failure go.
    pub failure_only: bool,
    /// Some candidate did, and broke no other test.
    pub paired: bool,
    /// Of the best candidate, as are `diff` and `shape`.
    pub verdict: Option<Verdict>,
    pub detail: String,
    pub diff: Option<String>,
    /// Equal for patches with the same syntax tree.
    pub shape: Option<String>,
    /// Null when nothing and nobody has said.
    pub agreement: Option<Agreement>,
    /// Set for a case of review, which has no use for the fields above.
    #[serde(default)]
    pub review: Option<ReviewTrial>,
    pub tried: u32,
    pub spend: Spend,
    pub seconds: f64,
    pub notes: Vec<String>,
}

/// One call to a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Exchange {
    pub purpose: String,
    pub model: String,
    pub prompt_version: String,
    /// The prompt and then the reply.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct TrialDetail {
    pub trial: Trial,
    pub run_id: EvaluationId,
    pub subject: Subject,
    pub human_fix: Option<String>,
    pub transcript: Vec<Exchange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct KeptPrompt {
    pub name: String,
    pub purpose: String,
    /// `name@hash`, of its text and that of any prompt which it includes.
    pub version: String,
    /// The user's name for it, or else "Built in" or its number among the prompt's versions.
    pub label: String,
    pub text: String,
    pub is_active: bool,
    pub is_built_in: bool,
    /// Set on the active one when a roll-back is possible.
    pub replaced: Option<String>,
    /// The ids of the runs that used it, newest first.
    pub runs: Vec<EvaluationId>,
}

/// What a run would take.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Estimate {
    pub cases: u32,
    pub trials: u32,
    /// In US dollars, by what the model has cost so far. Null when nothing says.
    pub cost: Option<f64>,
    pub summary: String,
}

impl Pipeline {
    pub fn uses_model(self) -> bool {
        !matches!(self, Self::ModelFree | Self::ModelFreeReview)
    }

    pub fn is_review(self) -> bool {
        matches!(self, Self::Review | Self::ModelFreeReview)
    }

    pub fn uses_templates(self) -> bool {
        matches!(self, Self::ModelFree | Self::Full)
    }

    pub fn uses_prompt(self, name: &str) -> bool {
        match name {
            "repair" | "retry" => matches!(self, Self::Sampling | Self::Full),
            "agent" | "task" => matches!(self, Self::Agent | Self::Full),
            "detect" | "grade" | "check" => self == Self::Review,
            _ => self.uses_model() && !self.is_review(),
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::ModelFree => "model-free",
            Self::Sampling => "sampling",
            Self::Agent => "agent",
            Self::Full => "full",
            Self::Review => "review",
            Self::ModelFreeReview => "model-free review",
        }
    }
}

impl Plan {
    /// Equal for runs that may be joined, whichever machines made them.
    pub fn key(&self) -> String {
        let bugs = self.subjects.iter().map(|it| it.bug_id.clone());
        let rest = Self {
            subjects: Vec::new(),
            ..self.clone()
        };
        content_id(bugs.chain([serde_json::json!(rest).to_string()]))
    }

    /// Prompts for side questions count only in a run that is about them.
    pub fn uses(&self, name: &str, version: &str) -> bool {
        let is_central = [
            "repair", "retry", "agent", "task", "context", "detect", "grade", "check",
        ]
        .contains(&name);
        self.prompts.get(name).is_some_and(|it| it == version)
            && (is_central && self.pipeline.uses_prompt(name)
                || self.tested.iter().any(|it| it == version))
    }

    pub fn trial_count(&self) -> u32 {
        self.subjects.len() as u32 * self.repeats
    }
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, of: 1 };

    /// Whether the item at `position`, from 0, is its own.
    pub fn holds(self, position: usize) -> bool {
        position % self.of == self.index - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let read = |(index, of): (&str, &str)| {
            let (index, of) = (index.trim().parse().ok()?, of.trim().parse().ok()?);
            (1..=of).contains(&index).then_some(Self { index, of })
        };
        let shard = typed.split_once('/').and_then(read);
        shard.ok_or("give one of several parts, counted from 1, as in 2/4")
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        typed.parse()
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}/{}", self.index, self.of)
    }
}

impl Trial {
    /// With nothing left but what totals and paired tests need.
    pub fn sealed(self) -> Self {
        Self {
            skipped: self
                .skipped
                .map(|_| "A blind case could not be run.".to_owned()),
            agreement: self.agreement.map(|it| Agreement { reason: None, ..it }),
            detail: String::new(),
            diff: None,
            shape: None,
            notes: Vec::new(),
            ..self
        }
    }

    /// For a review: it found all that was expected, and nothing else.
    pub fn is_verified(&self) -> bool {
        let is_exact = |it: super::Counts| it.matched == it.expected && it.matched == it.reported;
        self.verdict == Some(Verdict::Verified)
            || self.review.as_ref().is_some_and(|it| is_exact(it.total()))
    }

    /// A model's opinion does not count.
    pub fn agrees(&self) -> bool {
        (self.agreement.as_ref()).is_some_and(|it| it.agrees && it.by != Labeller::Model)
    }
}
