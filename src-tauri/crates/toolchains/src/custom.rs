//! Any other tool, through a command and the report that it writes.

use std::collections::BTreeMap;
use std::path::Path;

use darner_domain::{Failure, FailureKind, Result, SourceTree};
use darner_sandbox::{Command, Needs, Shell, program_needs};

use crate::adapter::{Analyser, Requirements, Toolchain, cannot_start};
use crate::chain::Chain;
use crate::report::{Report, Selection};
use crate::run_failure::RunFailure;
use crate::variant::VariantBuilder;
use crate::{random_id, tap, words};

const JUNIT: &str = "junit.xml";
const JUNIT_VARIABLE: &str = "DARNER_JUNIT";
const SARIF_VARIABLE: &str = "DARNER_SARIF";

pub(crate) struct CustomCommands {
    pub build: Option<String>,
    pub test: String,
    /// A glob for the JUnit files that `test` writes into the package.
    pub junit: Option<String>,
    /// Those of the toolchains found beside it, which the commands may call.
    pub needs: Needs,
    pub tools: BTreeMap<String, String>,
    /// Those toolchains. The first lends its analysers and fetches the dependencies.
    pub(crate) beside: Vec<Box<dyn Toolchain>>,
}

impl CustomCommands {
    /// With `every_step`, it goes on past a failing test, which would hide the steps after its runner.
    fn run(&self, shell: &Shell<'_>, every_step: bool) -> Result<Report> {
        if let Some(broken) = self.build(shell, &[])?.filter(Report::is_blocked) {
            return Ok(broken);
        }
        let (chain, mut report, mut first) = (Chain::of(&self.test), Report::default(), 0);
        loop {
            let junit = |command: Command| command.env(JUNIT_VARIABLE, shell.report_path(JUNIT));
            let (finished, last) = chain.run(shell, first, junit)?;
            let results = self.results(shell, &finished.output)?;
            let shows_failure = results.tests.values().any(|it| it.failure.is_some());
            report.absorb(results);
            let step = format!("`{}`", chain.step(last).unwrap_or(&self.test));
            // From 126 on, a program could not start or was killed.
            let has_ended = finished.code.is_some_and(|code| code < 126);
            if finished.succeeded() {
                return Ok(report);
            } else if shows_failure {
                report.status = report.status.max(finished.code.unwrap_or_default());
                (report.run_failures).extend(RunFailure::beside_failing_tests(&step, &finished));
            } else if last > 0 && !report.tests.is_empty() && has_ended {
                report.run_failures.push(RunFailure::of(&step, &finished));
            } else {
                let cause = match report.tests.is_empty() {
                    true => {
                        "It failed, and gave neither TAP nor a JUnit report with tests (name one with `junit` in darner.toml)"
                    }
                    false => "It failed, though its report shows no failing test",
                };
                report.incomplete = Some(format!("{cause}:\n{}", finished.last_words()));
            }
            first = last + 1;
            if !every_step || report.is_blocked() || chain.step(first).is_none() {
                return Ok(report);
            }
        }
    }

    fn results(&self, shell: &Shell<'_>, output: &str) -> Result<Report> {
        let mut documents = shell.take_reports(JUNIT)?;
        if let Some(glob) = &self.junit {
            documents.extend(shell.take_written(glob)?.into_iter().map(|(_, xml)| xml));
        }
        let mut report = Report::default();
        for xml in &documents {
            match darner_intake::junit(xml) {
                Ok(tests) => {
                    for (test, mut result) in tests {
                        result.failure = result.failure.map(|failure| shell.localize(failure));
                        let file = file_of(shell, &test);
                        let source = || shell.tree().text(file.as_ref()?);
                        report.add(&random_id::steady(&test, source), result);
                        report.test_files.extend(file);
                    }
                }
                Err(error) => report.incomplete = Some(error.message),
            }
        }
        if let Some(stream) = tap::read(output).filter(|_| documents.is_empty()) {
            for mut test in stream.tests {
                test.result.failure = test.result.failure.map(|it| shell.localize(it));
                let name = random_id::steady(&test.titles.join(" > "), || None);
                report.add(&name, test.result);
            }
            let reason = "It did not give as many results as its TAP plan says.";
            report.incomplete = (!stream.is_complete).then(|| reason.to_owned());
        }
        Ok(report)
    }
}

impl Toolchain for CustomCommands {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn coverage_gap(&self) -> Option<String> {
        Some("Darner measures them only with a runner that it knows.".to_owned())
    }

    fn command(&self) -> String {
        self.build
            .iter()
            .chain([&self.test])
            .cloned()
            .collect::<Vec<_>>()
            .join(" && ")
    }

    fn requirements(&self) -> Requirements {
        let mut needs = self.needs.clone();
        let lines = self.build.iter().chain([&self.test]);
        for command in lines.flat_map(|line| words::commands(line)) {
            needs.merge(program_needs(&command.join(" ")));
        }
        Requirements {
            needs,
            tools: self.tools.clone(),
            ..Requirements::default()
        }
    }

    fn covers(&self, _subfolder: &str) -> bool {
        true
    }

    fn owns(&self, _test: &str) -> bool {
        true
    }

    fn build(&self, shell: &Shell<'_>, _changed: &[String]) -> Result<Option<Report>> {
        let Some(line) = &self.build else {
            return Ok(None);
        };
        let finished = shell.run(Command::script(line))?;
        Ok(Some(match finished.code {
            Some(0) => Report::default(),
            None | Some(126 | 127) => Report::incomplete(finished.last_words()),
            Some(_) => Report::of_errors(vec![Failure {
                kind: FailureKind::BuildError,
                message: format!("`{line}` fails"),
                output: finished.output,
                ..Failure::default()
            }]),
        }))
    }

    fn test(&self, shell: &Shell<'_>, _selection: &Selection) -> Result<Report> {
        self.run(shell, false)
    }

    fn test_with_checks(&self, shell: &Shell<'_>, _selection: &Selection) -> Result<Report> {
        self.run(shell, true)
    }

    fn variant_builders(&self) -> Vec<&dyn VariantBuilder> {
        self.beside
            .iter()
            .flat_map(|it| it.variant_builders())
            .collect()
    }

    fn analysers(&self) -> &[Box<dyn Analyser>] {
        self.beside
            .first()
            .map_or(&[], |toolchain| toolchain.analysers())
    }

    fn prepare(&self, shell: &Shell<'_>, store: &Path) -> Result<()> {
        self.beside
            .first()
            .map_or(Ok(()), |toolchain| toolchain.prepare(shell, store))
    }
}

/// A report names a test's file by its path, or as a module with dots.
fn file_of(shell: &Shell<'_>, test: &str) -> Option<String> {
    let place = test.split("::").next()?;
    let modules = place
        .match_indices('.')
        .map(|(dot, _)| &place[..dot])
        .chain([place]);
    let files = modules.map(|module| format!("{}.py", module.replace('.', "/")));
    let mut paths = [place.to_owned()]
        .into_iter()
        .chain(files)
        .map(|it| shell.relative(&it));
    paths.find(|path| !path.ends_with(".rs") && shell.tree().file(path).is_some())
}

/// An analyser that the user gave as a command, which writes SARIF.
pub(crate) struct SarifCommand {
    pub name: String,
    pub command: String,
    /// The file that it writes into the package; without it, `$DARNER_SARIF` or standard output.
    pub sarif: Option<String>,
}

impl SarifCommand {
    pub(crate) fn needs(&self) -> Needs {
        program_needs(&self.command)
    }
}

impl Analyser for SarifCommand {
    fn name(&self) -> &str {
        &self.name
    }

    fn missing(&self) -> Option<String> {
        None
    }

    fn alerts(&self, shell: &Shell<'_>) -> Result<Vec<Failure>> {
        let command =
            Command::script(&self.command).env(SARIF_VARIABLE, shell.report_path("alerts.sarif"));
        let finished = shell.run(command.capture())?;
        let written = match &self.sarif {
            Some(file) => shell.take_written(file)?.pop().map(|(_, json)| json),
            None => shell.take_reports("alerts.sarif")?.pop(),
        };
        let alerts =
            darner_intake::sarif(written.as_ref().unwrap_or(&finished.captured)).map_err(|_| {
                cannot_start(
                    format!("{} wrote no SARIF: {}", self.name, finished.last_words()),
                    "Check its `command` and `sarif` in darner.toml.",
                )
            })?;
        Ok(alerts
            .into_iter()
            .map(|alert| shell.localize(alert))
            .collect())
    }
}
