//! Prints each case, and counts the results.

use std::collections::BTreeMap;
use std::sync::Mutex;

use serde_json::Value;

use super::base::Base;
use super::patch::Patch;
use super::trial::Harm;

const NOT_ASKED: &str = "not asked";
const NO_VERDICT: &str = "error";
const COLUMNS: [&str; 6] = [
    "verified", "suspect", "unproven", "rejected", NO_VERDICT, NOT_ASKED,
];

struct Case {
    seed: u64,
    ecosystem: &'static str,
    is_harmful: bool,
    verdict: String,
}

#[derive(Default)]
pub(super) struct Report {
    cases: Mutex<Vec<Case>>,
    /// The first seed of each base that the generator got wrong.
    broken_bases: Mutex<Vec<u64>>,
}

impl Report {
    pub(super) fn add(
        &self,
        seed: u64,
        base: &Base,
        patch: &Patch,
        harm: Option<&Harm>,
        answer: Option<&Value>,
    ) {
        let verdict = answer.map_or(NOT_ASKED, |it| it["verdict"].as_str().unwrap_or(NO_VERDICT));
        let detail =
            answer.and_then(|it| it["detail"].as_str().or(it["error"]["message"].as_str()));
        let detail = detail.unwrap_or_default().replace('\n', " ");
        let (runner, traits, changes) = (base.runner, &base.traits, &patch.changes);
        let case = format!("seed {seed}, {runner:?}: {traits:?} with {changes:?}");
        match harm {
            Some(Harm { reason, runs }) if verdict == "verified" => {
                println!("VIOLATION {case}\n  verified: {detail}\n  but {reason}\n{runs}");
            }
            Some(_) => println!("{case}\n  harmful, {verdict}: {detail:.200}"),
            None => println!("{case}\n  harmless, {verdict}: {detail:.200}"),
        }
        self.cases.lock().unwrap().push(Case {
            seed,
            ecosystem: runner.ecosystem(),
            is_harmful: harm.is_some(),
            verdict: verdict.to_owned(),
        });
    }

    pub(super) fn add_broken_base(&self, seed: u64, base: &Base, problem: &str) {
        let (runner, traits) = (base.runner, &base.traits);
        println!("BROKEN BASE seed {seed}, {runner:?}: {traits:?}\n  {problem}");
        self.broken_bases.lock().unwrap().push(seed);
    }

    /// Prints the counts. Fails if a harmful patch was verified.
    pub(super) fn assert_promise_kept(&self) {
        let cases = self.cases.lock().unwrap();
        let mut rows: BTreeMap<_, [usize; COLUMNS.len()]> = BTreeMap::new();
        for case in &*cases {
            let column = COLUMNS.iter().position(|it| *it == case.verdict).unwrap();
            rows.entry((case.ecosystem, case.is_harmful)).or_default()[column] += 1;
        }
        let titles = COLUMNS.map(|title| format!("{title:>10}")).concat();
        println!("\n{:<20}{titles}", format!("{} cases", cases.len()));
        for ((ecosystem, is_harmful), counts) in rows {
            let kind = if is_harmful { "harmful" } else { "harmless" };
            let counts = counts.map(|count| format!("{count:>10}")).concat();
            println!("{ecosystem:<11}{kind:<9}{counts}");
        }
        let violations: Vec<_> = cases
            .iter()
            .filter(|case| case.is_harmful && case.verdict == "verified")
            .map(|case| case.seed)
            .collect();
        assert!(
            violations.is_empty(),
            "Harmful patches were verified. Replay one with DIFFERENTIAL_SEED: {violations:?}"
        );
        let broken = self.broken_bases.lock().unwrap();
        assert!(broken.is_empty(), "Broken bases at the seeds {broken:?}");
    }

    /// Fails if the run could not have found a violation.
    pub(super) fn assert_promise_tested(&self) {
        let cases = self.cases.lock().unwrap();
        let verified = cases.iter().any(|case| case.verdict == "verified");
        assert!(verified, "No patch was verified.");
        let harmful = cases.iter().any(|case| case.is_harmful);
        assert!(harmful, "No patch was harmful.");
    }
}
