//! Runs a selection of tests. A case passes only if its own framework reports that it did.

use std::collections::{BTreeMap, BTreeSet};

use darner_domain::{Failure, Frame, Result, TestOutcome, TestResult, without_parameters};
use darner_sandbox::{Finished, Shell};

use super::crash;
use super::ctest::{Ending, Status};
use super::files::Files;
use super::framework::Reported;
use super::suite::{Group, Suite};
use crate::report::{Report, Selection};
use crate::run_failure::RunFailure;

/// A longer filter may not fit a command line.
const MOST_NAMES: usize = 500;
/// Each costs one more run of its case.
const MOST_TRACES: usize = 80;

/// By the positions of the program and the case.
type Results = BTreeMap<(usize, usize), Reported>;

pub(super) struct GroupRun {
    ending: Ending,
    /// By position. A case that the program did not report is missing.
    pub(super) results: BTreeMap<usize, Reported>,
}

pub(super) fn run(shell: &Shell<'_>, suite: &Suite<'_>, selection: &Selection) -> Result<Report> {
    let named = selection
        .tests()
        .map(|it| BTreeSet::from_iter(it.iter().map(String::as_str)));
    let mut groups = suite.groups(|case| {
        let is_named = |it: &BTreeSet<&str>| {
            it.contains(&*case.id) || it.contains(without_parameters(&case.id))
        };
        named.as_ref().is_none_or(is_named)
    });
    for group in groups.iter_mut().filter(|it| it.cases.len() > MOST_NAMES) {
        group.cases = Vec::from_iter(0..suite.programs[group.program].cases.len());
    }
    let is_screening = matches!(selection, Selection::Screen(_));
    let (mut report, mut results) = (Report::default(), Results::new());
    let (mut doubtful, mut alone, mut hung) = (Vec::new(), Vec::new(), Vec::new());
    for (group, run) in groups
        .iter()
        .zip(run_groups(shell, suite, &groups, &|_| Vec::new())?)
    {
        let definition = &suite.ctest.definitions[group.program];
        if definition.command.is_empty() && run.ending.status != Status::Skipped {
            let name = &definition.name;
            report.incomplete = Some(format!(
                "The build does not make the program of the test {name}."
            ));
            continue;
        }
        if run.ending.status == Status::Hung {
            hung.push(group.program);
        }
        let again = run.doubtful_cases(group);
        let GroupRun {
            ending,
            results: own,
        } = run;
        if let Some(cases) = again {
            let is_explained = own.values().any(has_crashed);
            alone.extend(cases.into_iter().map(|it| group.only(it)));
            doubtful.extend((!is_explained).then_some((group.program, ending)));
        }
        results.extend(
            own.into_iter()
                .map(|(case, it)| ((group.program, case), it)),
        );
    }
    if is_screening {
        alone.clear();
    }
    for (group, run) in alone
        .iter()
        .zip(run_groups(shell, suite, &alone, &|_| Vec::new())?)
    {
        if run.ending.status == Status::Hung {
            hung.push(group.program);
        }
        if run.ended_badly() {
            doubtful.retain(|(program, _)| *program != group.program);
        }
        results.extend(
            run.results
                .into_iter()
                .map(|(case, it)| ((group.program, case), it)),
        );
    }
    // A program whose cases are only slow together has no case to blame.
    let has_a_hang = |program: &&usize| {
        let own = results.range((**program, 0)..(**program + 1, 0));
        { own }.any(|(_, it)| it.result.failure.as_ref().is_some_and(Failure::is_a_hang))
    };
    shell.explain_stalls(hung.iter().filter(has_a_hang).count());
    // No case does this by itself, so it comes from their order or from outside them.
    for (program, ending) in doubtful {
        let step = format!("the test {}", suite.ctest.definitions[program].name);
        let reason = crash::failure(&ending).headline();
        let finished = Finished {
            code: Some(1),
            output: ending.output,
            captured: String::new(),
        };
        report
            .run_failures
            .push(RunFailure::of(&step, &finished).because(&reason));
    }
    if !is_screening {
        add_traces(shell, suite, &mut results)?;
    }
    add_results(shell, suite, results, &mut report);
    Ok(report)
}

/// `env` gives the further variables for the group of that number.
pub(super) fn run_groups(
    shell: &Shell<'_>,
    suite: &Suite<'_>,
    groups: &[Group],
    env: &dyn Fn(usize) -> Vec<String>,
) -> Result<Vec<GroupRun>> {
    let name = |number: usize| format!("cases-{number}.xml");
    let job = |(number, group)| suite.job(group, &shell.report_path(&name(number)), env(number));
    let jobs = Vec::from_iter(groups.iter().enumerate().map(job));
    let mut runs = Vec::new();
    for (number, ending) in suite.ctest.run(shell, &jobs)?.into_iter().enumerate() {
        let report = shell.take_reports(&name(number))?.concat();
        runs.push(GroupRun::read(suite, &groups[number], ending, &report));
    }
    Ok(runs)
}

impl Group {
    pub(super) fn only(&self, case: usize) -> Self {
        Self {
            program: self.program,
            cases: vec![case],
        }
    }
}

impl GroupRun {
    fn read(suite: &Suite<'_>, group: &Group, ending: Ending, report: &str) -> Self {
        let program = &suite.programs[group.program];
        let reported = program
            .framework
            .map(|it| it.results(report))
            .unwrap_or_default();
        let whole = |result| Reported {
            result,
            failed_parts: 0,
        };
        let mut results = BTreeMap::new();
        for &case in &group.cases {
            let mut own = reported.get(&program.cases[case].name).cloned();
            // Catch2 takes Darner's signal for a crash of the case.
            own.take_if(|it| ending.status == Status::Hung && has_crashed(it));
            let own_outcome = own.as_ref().map(|it| it.result.outcome);
            let result = match (own_outcome, ending.status) {
                (Some(TestOutcome::Failed), _) => own,
                // Catch2 fails a run in which every case is skipped.
                (Some(TestOutcome::Skipped), Status::Failed) => own,
                (_, Status::Skipped) => Some(whole(TestResult::SKIPPED)),
                (None, Status::Passed) if program.is_empty => Some(whole(TestResult::SKIPPED)),
                (None, Status::Passed) if program.framework.is_none() => {
                    Some(whole(TestResult::PASSED))
                }
                (Some(_), Status::Passed) => own,
                // With one case in the program, whatever went wrong is that case's.
                _ if group.cases.len() == 1 => {
                    Some(whole(TestResult::failed(crash::failure(&ending))))
                }
                _ => own,
            };
            results.extend(result.map(|it| (case, it)));
        }
        Self { ending, results }
    }

    /// Those that must run alone, because the program ended early or failed outside its checks.
    fn doubtful_cases(&self, group: &Group) -> Option<Vec<usize>> {
        let outcome = |case: &usize| self.results.get(case).map(|it| it.result.outcome);
        let with = |wanted| {
            Vec::from_iter(
                group
                    .cases
                    .iter()
                    .copied()
                    .filter(|it| outcome(it) == wanted),
            )
        };
        let is_unexplained = match self.ending.status {
            Status::Passed | Status::Skipped => false,
            Status::Failed if !crash::is_from_a_sanitizer(&self.ending.output) => {
                with(Some(TestOutcome::Failed)).is_empty()
            }
            _ => !self.results.values().any(has_crashed),
        };
        match with(None) {
            missing if !missing.is_empty() => Some(missing),
            _ => (is_unexplained && group.cases.len() > 1).then(|| with(Some(TestOutcome::Passed))),
        }
    }

    /// Whether its one case failed in another way than by a check or an exception.
    fn ended_badly(&self) -> bool {
        let failures = self
            .results
            .values()
            .filter(|it| it.result.failure.is_some());
        { failures }.any(|it| it.failed_parts == 0 || has_crashed(it))
    }
}

fn has_crashed(case: &Reported) -> bool {
    let failure = case.result.failure.as_ref();
    failure.is_some_and(|it| it.error_type.as_deref() == Some(crash::SIGNAL))
}

/// Runs each case that crashed or threw once more, to learn where. That run decides no result.
fn add_traces(shell: &Shell<'_>, suite: &Suite<'_>, results: &mut Results) -> Result<()> {
    let failures = results
        .iter_mut()
        .filter_map(|(at, it)| Some((*at, it.result.failure.as_mut()?)));
    let (places, failures): (Vec<_>, Vec<_>) = failures
        .filter(|it| crash::lacks_a_trace(it.1))
        .take(MOST_TRACES)
        .unzip();
    let groups = Vec::from_iter(places.into_iter().map(|(program, case)| Group {
        program,
        cases: vec![case],
    }));
    crash::add_traces(shell, failures, &|env| {
        run_groups(shell, suite, &groups, env).map(drop)
    })
}

fn add_results(shell: &Shell<'_>, suite: &Suite<'_>, results: Results, report: &mut Report) {
    let files = Files::of(shell);
    for (
        (program, case),
        Reported {
            mut result,
            failed_parts,
        },
    ) in results
    {
        let case = &suite.programs[program].cases[case];
        result.failure = result.failure.map(|failure| {
            let mut frames = files.own_frames(failure.frames);
            if frames.is_empty() {
                let place = case.place.clone();
                frames.extend(place.map(|(file, line)| Frame {
                    file,
                    line,
                    function: None,
                }));
            }
            let (file, line) = frames.first().map(|it| (it.file.clone(), it.line)).unzip();
            Failure {
                file,
                line,
                frames,
                ..failure
            }
        });
        if let Some(failure) = result.failure.as_ref().filter(|_| failed_parts > 0) {
            shell.note(&format!("{}: {}", case.id, failure.headline()));
            report.failed_parts.insert(case.id.clone(), failed_parts);
        }
        report.test_files.extend(case.place.clone().map(|it| it.0));
        report.add(&case.id, result);
    }
}
