//! The gates' rules, over a runner that only reads what each tree says of itself.
//!
//! A tree holds a source file whose one string has a word for each test: `a` passes, `a:fail` fails, `a:skip`
//! is skipped, and `a:flaky` fails in every second run. `a:slow` fails in its first two runs, and is stopped
//! in a run with little patience. `!` starts a word about the run as a whole.

use std::path::PathBuf;
use std::time::Duration;

use darner_domain::Cause::*;
use darner_domain::Gate::{Applies, Builds, FailureGone, NoRegression};
use darner_domain::Verdict::{Rejected, Unproven, Verified};
use darner_domain::{
    Cancel, Cause, Failure, FailureKind, File, Gate, Isolation, Overrides, Patch, Result,
    SourceTree, Symptoms, TestResult, Verdict,
};
use darner_git::{Checkout, ObjectStore, Tree};
use darner_sandbox::{Policy, Sandbox};
use darner_toolchains::{Package, Report};
use parking_lot::Mutex;

use crate::run_results::StepRun;
use crate::runner::Task;
use crate::runs::for_the_repository;
use crate::{Evidence, Prover, Setup, USUAL_PATIENCE};

const SOURCE: &str = "program.py";

/// The cache of each run's prover.
static RUNS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn failure(error_type: &str, message: &str) -> Failure {
    Failure {
        kind: FailureKind::BuildError,
        error_type: Some(error_type.to_owned()),
        message: message.to_owned(),
        ..Failure::default()
    }
}

fn fake(
    prover: &Prover,
    tree: &Tree,
    package: &Package,
    task: Task<'_>,
    _: Duration,
) -> Result<StepRun> {
    let (mut report, mut log, mut seconds) = (Report::default(), String::new(), 0.0);
    let mut runs = RUNS.lock();
    let earlier = runs.iter().filter(|it| *it == prover.cache()).count();
    let is_odd_run = earlier % 2 == 1;
    let is_hurried = matches!(task, Task::Test(it) if prover.patience(tree, Some(it)).is_some());
    runs.push(prover.cache().to_owned());
    let failed = |kind, message| TestResult::failed(failure(kind, message));
    let source = tree.text(SOURCE).unwrap();
    for word in source.split('"').nth(1).unwrap().split_whitespace() {
        let (name, state) = word
            .rsplit_once(':')
            .filter(|it| !it.0.ends_with(':'))
            .unwrap_or((word, ""));
        match (name, task) {
            ("!unbuilt", _) => report.errors.push(failure("SyntaxError", state)),
            ("!full", _) => log.push_str("No space left on device"),
            (_, Task::Build(_) | Task::BuildAhead(_)) => {}
            ("!hang", _) => report.incomplete = Some("Stopped.".to_owned()),
            ("!unloaded", _) => report.errors.push(failure("ImportError", state)),
            ("!slow", Task::TestWithChecks(_)) => seconds = 60.0,
            ("!status", Task::TestWithChecks(_)) => report.status = state.parse().unwrap(),
            ("!status" | "!slow", _) => {}
            (_, Task::Test(chosen))
                if chosen
                    .tests()
                    .is_some_and(|it| !it.contains(&name.to_owned())) => {}
            _ => report.add(
                name,
                match state {
                    "" => TestResult::PASSED,
                    "skip" => TestResult::SKIPPED,
                    "stopped" => TestResult::failed(Failure::default().into_hang()),
                    "endless" => TestResult::failed(Failure::default().into_endless_loop()),
                    "slow" if is_hurried => TestResult::failed(Failure::default().into_hang()),
                    "slow" if earlier > 2 => TestResult::PASSED,
                    "flaky" if is_odd_run => TestResult::PASSED,
                    "offline" => failed("ConnectionRefusedError", "[Errno 111] Connection refused"),
                    _ => failed("AssertionError", "wrong"),
                },
            ),
        }
    }
    let run = StepRun {
        report: for_the_repository(report, package),
        happened: true,
        seconds,
        remembered: false,
        rewritten: Vec::new(),
        log,
    };
    if tree == prover.base() {
        prover.note_hangs(&run, Some(USUAL_PATIENCE));
    }
    Ok(run)
}

/// The patch is held against the base's first defect.
fn prove(base: &str, patched: &str) -> Evidence {
    let folder = tempfile::tempdir().unwrap();
    let [root, objects, cache] = ["project", "objects", "cache"].map(|it| folder.path().join(it));
    std::fs::create_dir(&root).unwrap();
    std::fs::write(
        root.join("darner.toml"),
        "test = 'fake'\njunit = 'fake.xml'\n",
    )
    .unwrap();
    let source = |words| format!("RESULTS = {words:?}\n");
    std::fs::write(root.join(SOURCE), source(base)).unwrap();
    let checkout = Checkout::create(&root, "Start").unwrap();
    let setup = Setup {
        base: checkout
            .committed(&ObjectStore::open(&objects).unwrap())
            .unwrap(),
        locks: cache.clone(),
        policy: Policy::default(),
        overrides: Overrides::default(),
        fresh: true,
        preparing: false,
        history: None,
        shows_ignored: true,
        is_withheld: Box::new(|_| false),
        cancel: Cancel::default(),
        checkout,
        cache,
    };
    let sandbox = |_: &_, policy: &_| Ok(Sandbox::unprobed(Isolation::Overlay, policy));
    let prover = Prover::with_runner(setup, sandbox, fake).unwrap();
    let first = prover
        .baseline(&Symptoms::default())
        .unwrap()
        .defects
        .into_iter()
        .next();
    let target = first.map(|it| prover.reproduce(it).unwrap());
    let files = [(SOURCE.to_owned(), Some(File::regular(source(patched))))].into();
    let patched = prover.base().patched(&Patch { files }).unwrap();
    prover
        .prove(&patched, target.as_ref(), &crate::NoExam, &|_| {})
        .unwrap()
}

#[track_caller]
fn assert_stopped(cases: &[(&str, &str, Verdict, Gate, Cause)]) {
    for &(base, patched, verdict, gate, cause) in cases {
        let checks = prove(base, patched).checks;
        let (found, decisive) = Verdict::of(&checks);
        let found = (found, decisive.unwrap().name, decisive.unwrap().cause);
        assert_eq!(
            found,
            (verdict, gate, Some(cause)),
            "{base} -> {patched}: {decisive:#?}"
        );
    }
}

#[track_caller]
fn assert_verified(base: &str, patched: &str) {
    let checks = prove(base, patched).checks;
    assert_eq!(Verdict::of(&checks).0, Verified, "{checks:#?}");
    assert!(checks.iter().all(|it| it.cause.is_none()));
}

#[test]
fn the_failing_test_must_run_and_pass() {
    assert_verified("a:fail b", "a b");
    assert_stopped(&[
        ("a:fail b", "a:fail b", Rejected, Applies, NoChange),
        ("a:fail b", "a:fail b c", Rejected, FailureGone, TestFails),
        ("a:fail b", "a:skip b", Rejected, FailureGone, TestSkipped),
        ("a:fail b", "b", Rejected, FailureGone, TestMissing),
        ("a:fail b", "a:flaky b", Rejected, FailureGone, TestFlaky),
        (
            "a:fail b",
            "a b !hang",
            Rejected,
            FailureGone,
            TestsUnfinished,
        ),
    ]);
}

#[test]
fn without_a_steady_failure_nothing_is_proven() {
    assert_stopped(&[
        ("a b", "a b c", Unproven, FailureGone, NothingFailed),
        (
            "a:offline b",
            "a:offline b c",
            Unproven,
            FailureGone,
            FailsWithoutPatch,
        ),
    ]);
}

#[test]
fn no_other_test_may_be_worse_off() {
    assert_verified("a:fail b:fail", "a b:fail");
    assert_stopped(&[
        ("a:fail b", "a b:fail", Rejected, NoRegression, TestFails),
        ("a:fail b", "a b:skip", Rejected, NoRegression, TestSkipped),
        ("a:fail b", "a", Rejected, NoRegression, TestMissing),
        ("a:fail b", "a b c:fail", Rejected, NoRegression, TestFails),
        (
            "a:fail b:skip",
            "a b:fail",
            Rejected,
            NoRegression,
            TestFails,
        ),
        (
            "a:fail b:fail",
            "a b:skip",
            Rejected,
            NoRegression,
            TestSkipped,
        ),
    ]);
}

#[test]
fn a_slow_suite_is_not_run_for_a_patch_that_breaks_a_neighbour() {
    let others = String::from_iter((0..70).map(|it| format!(" far::{it}")));
    let proof = |base, patched| {
        let [base, patched] = [base, patched].map(|it| format!("{it} !slow{others}"));
        let checks = prove(&base, &patched).checks;
        let gate = checks.iter().find(|it| it.name == NoRegression).unwrap();
        let listed = Vec::from_iter(gate.tests.iter().map(|it| it.test.clone()));
        (Verdict::of(&checks).0, listed.join(" "))
    };
    let base = "f::a:fail f::b z";
    // `z` would be listed too, had the whole suite run.
    assert_eq!(
        proof(base, "f::a f::b:fail z:fail"),
        (Rejected, "f::b".into())
    );
    assert_eq!(proof(base, "f::a f::b z:fail"), (Rejected, "z".into()));
    assert_eq!(proof(base, "f::a f::b z").0, Verified);
    assert_eq!(proof("f::a:fail f::b:flaky", "f::a f::b:flaky").0, Verified);
}

#[test]
fn the_whole_outcome_of_the_run_counts() {
    assert_verified("a:fail b !status:3", "a b !status:3");
    assert_stopped(&[
        (
            "a:fail b",
            "a b !status:3",
            Rejected,
            NoRegression,
            CommandFails,
        ),
        (
            "a:fail b",
            "a b !unloaded:c",
            Rejected,
            NoRegression,
            TestsNotLoaded,
        ),
    ]);
}

#[test]
fn a_flaky_test_is_excused_only_if_it_can_still_pass() {
    assert_verified("a:fail b:flaky", "a b:flaky");
    assert_stopped(&[(
        "a:fail b:flaky",
        "a b:fail",
        Rejected,
        NoRegression,
        TestFails,
    )]);
}

#[test]
fn a_test_that_the_sandbox_stops_is_a_blind_spot() {
    assert_stopped(&[(
        "a:fail b:offline",
        "a b:offline",
        Unproven,
        NoRegression,
        BlindSpot,
    )]);
}

#[test]
fn a_build_must_get_no_new_error() {
    assert_verified("!unbuilt:old", "a");
    assert_stopped(&[
        (
            "a:fail b",
            "a b !unbuilt:new",
            Rejected,
            Builds,
            DoesNotBuild,
        ),
        (
            "!unbuilt:old",
            "!unbuilt:old a",
            Rejected,
            FailureGone,
            DoesNotBuild,
        ),
        ("!unbuilt:old", "", Rejected, FailureGone, TestMissing),
    ]);
}

#[test]
fn a_full_disk_is_not_held_against_the_patch() {
    assert_stopped(&[(
        "a:fail b",
        "a:fail b !full",
        Unproven,
        FailureGone,
        DiskFull,
    )]);
}

#[test]
fn a_proof_lists_what_else_passes() {
    let evidence = prove("a:fail b c:fail", "a b c");
    assert_eq!(evidence.also_passing, ["c"]);
    assert_eq!(evidence.still_passing, ["b"]);
}

#[test]
fn no_patch_is_verified_by_a_test_that_may_only_be_slow() {
    for (base, patched, expected) in [
        ("a:endless b", "a b", Verified),
        ("a:fail b:endless", "a b:endless", Verified),
        ("a:stopped b", "a b", Verdict::Suspect),
        ("a:fail b:stopped", "a b:stopped", Unproven),
    ] {
        let checks = prove(base, patched).checks;
        assert_eq!(Verdict::of(&checks).0, expected, "{base}: {checks:#?}");
    }
}

#[test]
fn a_hang_takes_no_time_from_the_repeats_of_another_test() {
    assert_stopped(&[(
        "a:slow z:endless",
        "a z:endless",
        Unproven,
        FailureGone,
        NotReproduced,
    )]);
}
