//! SWE-bench's instance fields.

use darner_domain::{Case, Exported, Label};
use darner_syntax::FileRole;
use serde_json::{Value, json};

use super::{json_lines, problem, time};
use crate::Bug;
use crate::diff::{parts, role};

pub(super) fn instances(cases: &[Case]) -> Exported {
    let bugs = Bug::all(cases);
    let mut exported = json_lines(bugs.iter().filter_map(|it| instance(it.lead)));
    let left_out = bugs.len() - exported.records as usize;
    if left_out > 0 {
        exported.notes.push(format!(
            "Bugs left out: {left_out}. An instance needs an accepted fix that a test proves, on committed code."
        ));
    }
    if exported.records > 0 {
        exported.notes.push(
            "SWE-bench's harness also needs `image`, `eval_script`, `log_parser` and `eval_type`. They describe your Docker image, so you must add them."
                .to_owned(),
        );
    }
    exported
}

fn instance(case: &Case) -> Option<Value> {
    let [(code_before, tests_before), (patch, tests)] = [
        case.base_patch.as_deref().unwrap_or_default(),
        case.diff.as_deref()?,
    ]
    .map(code_and_tests);
    let is_fit = case.decision == Label::Accepted
        && case.is_proven()
        && case.withheld.is_none()
        && !case.tests.is_empty()
        && !patch.is_empty()
        && code_before.is_empty()
        // Two diffs of one file do not make one.
        && (tests_before.is_empty() || tests.is_empty());
    let repository = case.remote.as_ref().unwrap_or(&case.repository);
    is_fit.then(|| {
        json!({
            "instance_id": format!("{}-{}", repository.replace('/', "__"), case.bug_id),
            "repo": repository,
            "base_commit": case.base_commit,
            "patch": patch,
            "test_patch": tests_before + &tests,
            "problem_statement": problem(case),
            "hints_text": "",
            "created_at": time(case.decided_at),
            "version": "",
            "FAIL_TO_PASS": json!(case.tests).to_string(),
            "PASS_TO_PASS": json!(case.passing_tests).to_string(),
            "environment_setup_commit": case.base_commit,
        })
    })
}

fn code_and_tests(diff: &str) -> (String, String) {
    let of = |is_test| {
        parts(diff)
            .iter()
            .filter(|it| (role(it.path) == FileRole::Test) == is_test)
            .map(|it| it.text)
            .collect()
    };
    (of(false), of(true))
}
