//! Tests Darner's promise on generated projects and patches: when a patch is `verified`, the
//! project's own test command, run outside Darner, is no worse than before.
//!
//! By default a few fixed seeds run. These variables choose others; add `-- --nocapture` to see each case.
//!
//! - `DIFFERENTIAL_SECONDS`: go on for this long, on all cores.
//! - `DIFFERENTIAL_FIRST_SEED`: where a long run starts.
//! - `DIFFERENTIAL_ECOSYSTEMS`: some of `python,rust,javascript,go,java`.
//! - `DIFFERENTIAL_SEED`: replay one seed, and print its patch.

mod base;
mod go;
mod java;
mod javascript;
mod oracle;
mod patch;
mod python;
mod report;
mod runner;
mod rust;
mod shop;
mod trial;

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, thread};

use fastrand::Rng;

use crate::support::{Home, assert_verdict};
use base::Base;
use patch::Patch;
use report::Report;
use runner::Runner;
use trial::Trial;

/// Consecutive seeds share a base, because setting one up costs as much as several patches.
const SEEDS_PER_BASE: u64 = 10;

/// Only a harmful patch can break the promise, and a harmless one is the slowest to prove. So a
/// long run gives Darner every harmful patch, but only one in this many of the others.
const HARMLESS_SAMPLE: u64 = 7;

fn runner_of(seed: u64) -> Runner {
    Runner::ROTATION[(seed / SEEDS_PER_BASE) as usize % Runner::ROTATION.len()]
}

fn setting(name: &str) -> Option<u64> {
    let text = env::var(name).ok()?;
    let number = text.parse();
    Some(number.unwrap_or_else(|_| panic!("{name} must be a whole number, not {text:?}")))
}

fn chosen_ecosystems() -> Vec<String> {
    let known = Runner::ROTATION.map(Runner::ecosystem);
    let chosen = env::var("DIFFERENTIAL_ECOSYSTEMS").unwrap_or_else(|_| known.join(","));
    let names = chosen.split(',').inspect(|name| {
        assert!(known.contains(name), "{name:?} is not a known ecosystem");
    });
    names.map(str::to_owned).collect()
}

/// Runs seeds that share a base. `deadline` is set in a long run.
fn run_seeds(seeds: Range<u64>, deadline: Option<Instant>, report: &Report) {
    let mut random = Rng::with_seed(seeds.start / SEEDS_PER_BASE);
    let base = Base::generate(runner_of(seeds.start), random.fork());
    let risky = base.risky_changes(SEEDS_PER_BASE as usize, &mut random);
    let home = Home::new();
    let trial = match Trial::set_up(&home, &base) {
        Ok(trial) => trial,
        Err(problem) => return report.add_broken_base(seeds.start, &base, &problem),
    };
    for seed in seeds.take_while(|_| deadline.is_none_or(|end| Instant::now() < end)) {
        // Inverted, so that a patch and a base never draw the same numbers.
        let mut random = Rng::with_seed(!seed);
        let patch = Patch::generate(&base, risky[(seed % SEEDS_PER_BASE) as usize], &mut random);
        if setting("DIFFERENTIAL_SEED").is_some() {
            println!("{}", trial.diff(&patch));
        }
        let harm = trial.harm_of(&patch);
        let is_asked = harm.is_some() || deadline.is_none() || seed % HARMLESS_SAMPLE == 0;
        let answer = is_asked.then(|| trial.verify(&patch));
        report.add(seed, &base, &patch, harm.as_ref(), answer.as_ref());
    }
}

fn run_all(batches: impl Iterator<Item = Range<u64>> + Send, deadline: Option<Instant>) -> Report {
    let ecosystems = chosen_ecosystems();
    let batches = batches
        .take_while(|_| deadline.is_none_or(|end| Instant::now() < end))
        .filter(|seeds| !seeds.is_empty())
        .filter(|seeds| ecosystems.contains(&runner_of(seeds.start).ecosystem().to_owned()));
    let (batches, report) = (Mutex::new(batches), Report::default());
    let next = || batches.lock().unwrap().next();
    let workers = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                while let Some(seeds) = next() {
                    run_seeds(seeds, deadline, &report);
                }
            });
        }
    });
    report
}

/// The first seeds of each runner's first base. Slower runners get fewer.
fn fixed_seeds() -> impl Iterator<Item = Range<u64>> + Send {
    (0..).zip(Runner::ALL).map(|(base, runner)| {
        let count = match runner {
            Runner::Unittest => 4,
            Runner::Pytest | Runner::Mocha => 2,
            Runner::Node | Runner::Go | Runner::Cargo | Runner::Maven => 1,
            Runner::Jest | Runner::Vitest => 0,
        };
        base * SEEDS_PER_BASE..base * SEEDS_PER_BASE + count
    })
}

#[test]
fn a_verified_patch_leaves_the_projects_own_command_no_worse() {
    if let Some(seed) = setting("DIFFERENTIAL_SEED") {
        return run_all(std::iter::once(seed..seed + 1), None).assert_promise_kept();
    }
    let report = match setting("DIFFERENTIAL_SECONDS") {
        None => run_all(fixed_seeds(), None),
        Some(seconds) => {
            let first = setting("DIFFERENTIAL_FIRST_SEED").unwrap_or(0);
            let batches = (first / SEEDS_PER_BASE..)
                .map(|base| first.max(base * SEEDS_PER_BASE)..(base + 1) * SEEDS_PER_BASE);
            run_all(batches, Some(Instant::now() + Duration::from_secs(seconds)))
        }
    };
    report.assert_promise_kept();
    report.assert_promise_tested();
}

/// Darner could keep the promise by verifying nothing.
#[test]
fn the_right_fix_on_a_plain_base_is_verified() {
    let ecosystems = chosen_ecosystems();
    let runners = match setting("DIFFERENTIAL_SECONDS") {
        Some(_) => &Runner::ALL[..],
        None => &[Runner::Unittest, Runner::Node, Runner::Cargo],
    };
    for &runner in runners {
        if ecosystems.iter().any(|it| it == runner.ecosystem()) {
            let (home, base) = (Home::new(), Base::plain(runner));
            let project = trial::check_out(&home, &base);
            let answer = trial::verify(&project, &base, &Patch::right_fix(&base));
            assert_verdict(&answer, "verified", "");
        }
    }
}
