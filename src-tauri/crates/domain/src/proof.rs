use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::ProofId;
use crate::{
    Cause, Challenge, Failure, Outcome, Strength, Suspicion, Symptoms, TestOutcome, Timestamp,
    is_same_test,
};

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Verified,
    Suspect,
    Unproven,
    Rejected,
}

/// The gates, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    Applies,
    Builds,
    FailureGone,
    NoRegression,
    StaticRecheck,
    Integrity,
    Challenge,
}

/// What one gate found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Check {
    pub name: Gate,
    pub outcome: Outcome,
    /// Absent if the gate passed or was skipped, and in proofs from the first release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "Cause::if_known")]
    #[ts(as = "Option<Cause>", optional)]
    pub cause: Option<Cause>,
    pub detail: String,
    /// The tests that decided it.
    pub tests: Vec<TestChange>,
    /// The evidence for a `Suspect` outcome. `detail` is the first of it.
    pub suspicions: Vec<Suspicion>,
    pub seconds: f64,
    /// The id of the stored log.
    pub log: Option<String>,
}

/// One test without and with the patch; `None` means that it did not run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TestChange {
    pub test: String,
    pub before: Option<TestOutcome>,
    pub after: Option<TestOutcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    /// bubblewrap, with writes going to a layer that is thrown away.
    Overlay,
    /// bubblewrap, on a private copy that is restored after each run.
    Copy,
    /// macOS sandbox-exec, on a private copy.
    SandboxExec,
    /// A private copy and nothing more; only by the user's choice.
    None,
}

/// Everything that a proof depends on. When any of it changes, the proof is stale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Binding {
    pub base_tree: String,
    /// A digest of the untracked files that the tests saw, but that are not in that tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub unstored: Option<String>,
    pub commands: Vec<String>,
    /// Versions of tools, and digests of installed dependencies.
    pub tools: BTreeMap<String, String>,
    pub isolation: Isolation,
    /// What the user allowed beyond the default sandbox.
    pub loosened: Vec<String>,
    /// The version of the gates' rules. Proofs from before they had one have 0.
    #[serde(default)]
    pub rules: u32,
    /// Who proved it on which machine, if not on this one. It is then only their claim.
    #[serde(default)]
    pub elsewhere: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Proof {
    pub id: ProofId,
    pub binding: Binding,
    pub patched_tree: String,
    /// The defect's tests when it was made, and others that the patch turned out to mend.
    #[serde(default)]
    pub tests: Option<Vec<String>>,
    /// Of the defect's alerts and build errors when it was made.
    #[serde(default)]
    pub fingerprints: Option<Vec<String>>,
    /// The commit that was checked out.
    pub base_commit: String,
    /// The branch that the failure was on, where the patch belongs. Null when none is known, as on a detached HEAD.
    #[serde(default)]
    pub branch: Option<String>,
    /// Whether the base holds work that is not in that commit.
    pub uncommitted: bool,
    /// Caveats that do not change the verdict.
    pub notes: Vec<String>,
    /// Null unless the patch is verified.
    pub strength: Option<Strength>,
    /// Null when the patch did not get that far.
    #[serde(default)]
    pub challenge: Option<Challenge>,
    /// The id of the log of the run without the patch.
    pub baseline_log: Option<String>,
    /// The id of the log that lists the tests which pass both without and with it.
    #[serde(default)]
    pub passing_log: Option<String>,
    pub proved_at: Timestamp,
}

impl Gate {
    pub const ALL: [Self; 7] = [
        Self::Applies,
        Self::Builds,
        Self::FailureGone,
        Self::NoRegression,
        Self::StaticRecheck,
        Self::Integrity,
        Self::Challenge,
    ];

    /// Gates without which nothing is verified.
    const REQUIRED: [Self; 4] = [
        Self::Applies,
        Self::FailureGone,
        Self::NoRegression,
        Self::Integrity,
    ];
}

impl Check {
    pub fn new(name: Gate, outcome: Outcome, detail: impl Into<String>) -> Self {
        Self {
            name,
            outcome,
            cause: None,
            detail: detail.into(),
            tests: Vec::new(),
            suspicions: Vec::new(),
            seconds: 0.0,
            log: None,
        }
    }

    pub fn stopped(name: Gate, cause: Cause, detail: impl Into<String>) -> Self {
        Self {
            cause: Some(cause),
            ..Self::new(name, cause.outcome(), detail)
        }
    }

    /// Gives another answer, and keeps the tests and the log.
    pub fn amend(&mut self, cause: Cause, detail: String) {
        (self.outcome, self.cause, self.detail) = (cause.outcome(), Some(cause), detail);
    }
}

impl Verdict {
    /// The verdict that `checks` earn, and the check that decided it.
    pub fn of(checks: &[Check]) -> (Self, Option<&Check>) {
        let with = |outcome| checks.iter().find(|check| check.outcome == outcome);
        let passed = |gate| {
            checks
                .iter()
                .find(|check| check.name == gate && check.outcome == Outcome::Passed)
        };
        if let Some(check) = with(Outcome::Failed) {
            (Self::Rejected, Some(check))
        } else if let Some(check) = with(Outcome::Inconclusive) {
            (Self::Unproven, Some(check))
        } else if let Some(check) = with(Outcome::Suspect) {
            (Self::Suspect, Some(check))
        } else if Gate::REQUIRED.iter().all(|gate| passed(*gate).is_some()) {
            (Self::Verified, passed(Gate::FailureGone))
        } else {
            (Self::Unproven, with(Outcome::Skipped))
        }
    }
}

impl Proof {
    /// The ids of the trees without and with the patch.
    pub fn trees(&self) -> [&str; 2] {
        [&self.binding.base_tree, &self.patched_tree]
    }

    /// Why it says too little about a defect that now shows `symptoms`.
    pub fn gap(&self, symptoms: &Symptoms) -> Option<String> {
        let test = self.tests_left_out(symptoms).into_iter().next();
        let new = test.or_else(|| Some(self.others_left_out(symptoms).first()?.title()))?;
        Some(format!(
            "{new} has joined the defect since this patch was proven."
        ))
    }

    /// Records that all of `symptoms` was looked for, also what did not fail.
    pub fn cover(&mut self, symptoms: &Symptoms) {
        let tests = self.tests_left_out(symptoms);
        let others = self.others_left_out(symptoms);
        if let Some(proven) = &mut self.tests {
            proven.extend(tests);
        }
        if let Some(proven) = &mut self.fingerprints {
            proven.extend(others.into_iter().map(Failure::fingerprint));
        }
    }

    fn tests_left_out(&self, symptoms: &Symptoms) -> Vec<String> {
        let Some(proven) = &self.tests else {
            return Vec::new();
        };
        let mut tests = symptoms.tests();
        tests.retain(|test| {
            !proven.contains(test) && !proven.iter().any(|it| is_same_test(it, test))
        });
        tests
    }

    fn others_left_out<'a>(&self, symptoms: &'a Symptoms) -> Vec<&'a Failure> {
        let Some(mut proven) = self.fingerprints.clone() else {
            return Vec::new();
        };
        // Alerts on equal lines share a fingerprint, so each entry stands for one of them only.
        let is_left_out = |failure: &&Failure| {
            let own = failure.fingerprint();
            let position = proven.iter().position(|it| *it == own);
            position.map(|it| proven.swap_remove(it)).is_none()
        };
        symptoms.alerts_and_errors().filter(is_left_out).collect()
    }
}

impl Binding {
    /// Why a proof with this binding no longer holds under `now`.
    pub fn staleness(&self, now: &Self) -> Option<String> {
        let changed_tool = self
            .tools
            .keys()
            .chain(now.tools.keys())
            .find(|tool| self.tools.get(*tool) != now.tools.get(*tool));
        let what = if (&self.base_tree, &self.unstored) != (&now.base_tree, &now.unstored) {
            "The repository's files have".to_owned()
        } else if self.commands != now.commands {
            "The commands have".to_owned()
        } else if let Some(tool) = changed_tool {
            format!("The installed {tool} has")
        } else if self.isolation != now.isolation || self.loosened != now.loosened {
            "The sandbox has".to_owned()
        } else if self.rules != now.rules {
            "Darner's checks have".to_owned()
        } else {
            return None;
        };
        Some(format!("{what} changed since this patch was proven."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict_with(changes: &[(Gate, Outcome)]) -> Verdict {
        let checks = Gate::ALL.map(|gate| {
            let change = changes.iter().find(|(changed, _)| *changed == gate);
            Check::new(gate, change.map_or(Outcome::Passed, |change| change.1), "")
        });
        Verdict::of(&checks).0
    }

    #[test]
    fn verified_needs_every_required_gate_to_have_passed() {
        assert_eq!(verdict_with(&[]), Verdict::Verified);
        assert_eq!(Verdict::of(&[]).0, Verdict::Unproven);
        for gate in Gate::REQUIRED {
            assert_eq!(verdict_with(&[(gate, Outcome::Skipped)]), Verdict::Unproven);
        }
        let no_analyser = (Gate::StaticRecheck, Outcome::Skipped);
        assert_eq!(verdict_with(&[no_analyser]), Verdict::Verified);
    }

    #[test]
    fn the_worst_outcome_decides() {
        let masked = (Gate::Integrity, Outcome::Suspect);
        let unknown = (Gate::FailureGone, Outcome::Inconclusive);
        let broken = (Gate::NoRegression, Outcome::Failed);
        assert_eq!(verdict_with(&[masked]), Verdict::Suspect);
        assert_eq!(verdict_with(&[masked, unknown]), Verdict::Unproven);
        assert_eq!(verdict_with(&[masked, unknown, broken]), Verdict::Rejected);
    }

    #[test]
    fn any_change_to_the_binding_makes_a_proof_stale() {
        let proven = Binding {
            unstored: None,
            base_tree: "a".into(),
            commands: vec!["cargo test".into()],
            tools: [("rustc".into(), "1".into())].into(),
            isolation: Isolation::Overlay,
            loosened: vec![],
            rules: 1,
            elsewhere: None,
        };
        assert_eq!(proven.staleness(&proven), None);
        let changes: [fn(&mut Binding); 7] = [
            |now| now.rules += 1,
            |now| now.base_tree.push('b'),
            |now| now.commands.clear(),
            |now| now.tools.clear(),
            |now| drop(now.tools.insert("node".into(), "2".into())),
            |now| now.isolation = Isolation::Copy,
            |now| now.loosened.push("network".into()),
        ];
        for change in changes {
            let mut now = proven.clone();
            change(&mut now);
            assert!(proven.staleness(&now).is_some(), "{now:?}");
        }
    }
}
