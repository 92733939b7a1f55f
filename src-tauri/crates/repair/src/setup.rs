//! What a repair is given.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

use darner_domain::{Cancel, Pipeline, RankWeights, Result, Shard, Stage, Symptoms};
use darner_models::{Models, Prompts};
use darner_syntax::SyntaxCache;
use darner_verify::{Baseline, Prover};
use serde::Deserialize;

use crate::budget::Budget;
use crate::records::{Records, Update};

pub struct Repair<'a> {
    pub prover: &'a Prover,
    pub models: Option<&'a Models>,
    pub options: Options,
    pub records: &'a dyn Records,
    pub cancel: &'a Cancel,
}

pub struct Options {
    pub pipeline: Pipeline,
    pub budget: Budget,
    /// Which of the defects to work on, counted in the order of their ids.
    pub shard: Shard,
    /// Those that may run, by name. They run outside the sandbox.
    pub own_agents: Option<(BTreeMap<String, AgentTable>, Prompts)>,
    /// What the user tells a model or an agent about the defect. It is redacted.
    pub hint: Option<String>,
    /// The most patches that the model is asked for.
    pub samples: u8,
    pub agent_steps: u32,
    /// For the defect and its code in a prompt.
    pub context_tokens: u32,
    /// Patterns of the paths that no model or agent is shown.
    pub withheld: Vec<String>,
    pub weights: RankWeights,
    /// A folder for private copies of the code.
    pub scratch: PathBuf,
    /// Darner's home, which holds copies of withheld files too.
    pub home: PathBuf,
    pub syntax: SyntaxCache,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AgentTable {
    /// A line for `sh`, which gets `$DARNER_TASK_FILE`.
    pub command: String,
    /// In seconds. The search's budget ends it in any case.
    pub timeout: Option<NonZeroU32>,
    /// Whether the watcher's jobs may start it too.
    #[serde(default)]
    pub watch: bool,
}

/// What is to be repaired.
pub enum Failures {
    /// Whatever the whole suite shows.
    All,
    /// These, grouped by their causes.
    Named(Symptoms),
    /// These, as one defect.
    OneDefect(Symptoms),
    /// The same, already seen to fail on this very base.
    Seen(Symptoms),
}

impl Failures {
    pub fn baseline(self, prover: &Prover) -> Result<Baseline> {
        let run = |named: &Symptoms| {
            let mut baseline = prover.baseline(named)?;
            baseline.obstacle.take().map_or(Ok(baseline), Err)
        };
        let one = |defect| Baseline {
            defects: vec![defect],
            ..Baseline::default()
        };
        match self {
            Self::All => run(&Symptoms::default()),
            // A clean report names nothing, which is not the same as naming everything.
            Self::Named(named) if named.is_empty() => Ok(Baseline::default()),
            Self::Named(named) => run(&named),
            Self::OneDefect(named) => Ok(one(Symptoms::joined(run(&named)?.defects))),
            Self::Seen(defect) => Ok(one(defect)),
        }
    }
}

impl Repair<'_> {
    pub fn step(&self, stage: Stage, message: impl Into<String>) {
        self.records.progress(Update::Step(stage, message.into()));
    }

    pub(crate) fn asks_a_model_or_an_agent(&self) -> bool {
        self.models.is_some() || self.options.own_agents.is_some()
    }
}
