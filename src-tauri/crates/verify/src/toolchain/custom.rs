//! Any other tool, through a command and the report that it writes.

use std::collections::BTreeMap;
use std::path::Path;

use darner_domain::{Failure, FailureKind, Result, SourceTree};

use super::{Analyser, Report, Selection, Toolchain, VariantBuilder, cannot_start};
use crate::host;
use crate::needs::Needs;
use crate::run_failure::RunFailure;
use crate::shell::{Command, Shell};

const JUNIT_VARIABLE: &str = "DARNER_JUNIT";
const SARIF_VARIABLE: &str = "DARNER_SARIF";

pub(crate) struct CustomCommands {
    pub(crate) build: Option<String>,
    pub(crate) test: String,
    /// A glob for the JUnit files that `test` writes into the package.
    pub(crate) junit: Option<String>,
    /// Those of the toolchains found beside it, which the commands may call.
    pub(crate) needs: Needs,
    pub(crate) tools: BTreeMap<String, String>,
    /// Those toolchains. The first lends its analysers and fetches the dependencies.
    pub(crate) beside: Vec<Box<dyn Toolchain>>,
}

impl Toolchain for CustomCommands {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn command(&self) -> String {
        self.build
            .iter()
            .chain([&self.test])
            .cloned()
            .collect::<Vec<_>>()
            .join(" && ")
    }

    fn needs(&self) -> Needs {
        let mut needs = self.needs.clone();
        for line in self.build.iter().chain([&self.test]) {
            needs.merge(program_needs(line));
        }
        needs
    }

    fn tools(&self) -> BTreeMap<String, String> {
        self.tools.clone()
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
            Some(_) => Report {
                errors: vec![Failure {
                    kind: FailureKind::BuildError,
                    message: format!("`{line}` fails"),
                    output: finished.output,
                    ..Failure::default()
                }],
                ..Report::default()
            },
        }))
    }

    fn test(&self, shell: &Shell<'_>, _selection: &Selection) -> Result<Report> {
        if let Some(broken) = self.build(shell, &[])?.filter(Report::is_blocked) {
            return Ok(broken);
        }
        let command =
            Command::script(&self.test).env(JUNIT_VARIABLE, shell.report_path("junit.xml"));
        let finished = shell.run(command)?;
        let mut documents = shell.take_reports("junit.xml")?;
        if let Some(glob) = &self.junit {
            documents.extend(shell.take_written(glob)?.into_iter().map(|(_, xml)| xml));
        }
        let mut report = Report::default();
        for xml in &documents {
            match darner_intake::junit(xml) {
                Ok(tests) => {
                    for (test, mut result) in tests {
                        result.failure = result.failure.map(|failure| shell.localize(failure));
                        report.test_files.extend(file_of(shell, &test));
                        report.add(&test, result);
                    }
                }
                Err(error) => report.incomplete = Some(error.message),
            }
        }
        if !finished.succeeded() && report.tests.values().all(|result| result.failure.is_none()) {
            let cause = match documents.is_empty() {
                true => {
                    "It failed and wrote no JUnit report (name one with `junit` in darner.toml)"
                }
                false => "It failed, though its report shows no failing test",
            };
            report.incomplete = Some(format!("{cause}:\n{}", finished.last_words()));
        }
        report.status = finished.code.unwrap_or_default();
        let step = format!("`{}`", self.test);
        (report.run_failures).extend(RunFailure::beside_failing_tests(&step, &finished));
        Ok(report)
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
    pub(crate) name: String,
    pub(crate) command: String,
    /// The file that it writes into the package; without it, `$DARNER_SARIF` or standard output.
    pub(crate) sarif: Option<String>,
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

/// Makes the program that starts a command line available, wherever the user installed it.
pub(super) fn program_needs(line: &str) -> Needs {
    let words = shlex::split(line).unwrap_or_default();
    let name = words.iter().find(|word| !word.contains('='));
    // A path would let a repository choose which of the user's files come into the sandbox.
    let program = name
        .filter(|name| !name.contains('/'))
        .and_then(|name| host::program(name));
    let mut needs = Needs::default();
    if let Some(program) = program {
        needs.read.extend(host::installation(&program));
        needs.path.extend(program.parent().map(Into::into));
    }
    needs
}
