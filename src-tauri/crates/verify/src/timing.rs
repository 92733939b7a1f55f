//! How long the tests take, and so a proof.

use std::time::Duration;

use darner_domain::Failure;

use crate::run_results::StepRuns;
use crate::runs::Plan;
use crate::{Prover, Target};

/// Besides the suite: the failure's repeats, the challenge, and the experiments.
const SHORT_RUNS_OF_A_PROOF: u32 = 12;
const SUITE_TIME: &str = "suite-time.json";

pub struct ProofTime {
    /// For the runs that no proof can do without.
    pub least: Duration,
    pub usual: Duration,
}

impl Prover {
    /// By the runs of the base that are known.
    pub fn proof_time(&self, target: &Target) -> ProofTime {
        let time = |plan: Plan| {
            let runs = StepRuns(plan.iter().flat_map(|it| self.known.get(it)).collect());
            // The wait for a test that hangs says nothing of its time with a patch.
            let ended = runs.0.iter().filter(|it| it.hangs().next().is_none());
            Duration::from_secs_f64(ended.map(|it| it.seconds).sum())
        };
        let short = time(self.plan_for(&target.symptoms.tests()));
        let suite = time(self.whole_suite()).max(short);
        ProofTime {
            least: if self.may_narrow() { short } else { suite } + short,
            usual: suite + short * SHORT_RUNS_OF_A_PROOF,
        }
    }

    /// In this checkout, whatever its files were then.
    pub fn last_suite_time(&self) -> Option<Duration> {
        serde_json::from_slice(&std::fs::read(self.cache().join(SUITE_TIME)).ok()?).ok()
    }

    pub(crate) fn note_suite_time(&self, suite: &StepRuns) {
        if suite.failures().any(Failure::is_a_hang) {
            return;
        }
        let text = serde_json::json!(Duration::from_secs_f64(suite.seconds())).to_string();
        if let Err(error) = std::fs::write(self.cache().join(SUITE_TIME), text) {
            tracing::warn!(%error, "the suite's time was not noted");
        }
    }
}
