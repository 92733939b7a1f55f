//! The tests of a build, each with the cases that its program holds.

use std::collections::{BTreeMap, BTreeSet};

use darner_domain::{Result, SourceTree, file_name, pattern};
use darner_sandbox::{Command, Shell, host};
use darner_syntax::is_test_path;
use serde_json::Value;

use super::LISTS;
use super::build::place_of;
use super::catch2::Catch2;
use super::ctest::{CTest, Definition, Job, Options};
use super::files::Files;
use super::framework::{Framework, Listed};
use super::googletest::GoogleTest;

/// A text that a program holds if it uses the framework, also through a shared library. The first
/// match wins.
const SIGNS: [(&str, &dyn Framework); 5] = [
    ("MakeAndRegisterTestInfo", &GoogleTest),
    (
        "This program contains tests written using Google Test",
        &GoogleTest,
    ),
    ("--list-test-names-only", &Catch2::Second),
    ("_ZN5Catch7AutoReg", &Catch2::Third),
    ("--list-reporters", &Catch2::Third),
];

struct Executable {
    sources: Vec<String>,
    is_installed: bool,
}

pub(super) struct Case {
    pub(super) id: String,
    /// As its framework knows it.
    pub(super) name: String,
    /// The file of the repository that defines it, and the line.
    pub(super) place: Option<(String, u32)>,
}

/// What one `add_test` runs. Without a framework, it is one case.
pub(super) struct Program {
    pub(super) framework: Option<&'static dyn Framework>,
    pub(super) cases: Vec<Case>,
    /// It has a framework that lists no case for it, so its success shows nothing.
    pub(super) is_empty: bool,
}

pub(super) struct Suite<'a> {
    pub(super) ctest: CTest<'a>,
    /// One for each of CTest's definitions.
    pub(super) programs: Vec<Program>,
}

/// Cases of one program, by their positions, to be run in one process.
#[derive(Clone)]
pub(super) struct Group {
    pub(super) program: usize,
    pub(super) cases: Vec<usize>,
}

impl<'a> Suite<'a> {
    pub(super) fn list(shell: &Shell<'_>, folder: &str, options: &'a Options) -> Result<Self> {
        let ctest = CTest::list(shell, place_of(shell, folder), options)?;
        let executables = executables(shell, &ctest.folder)?;
        let executable_of = |it: &Definition| executables.get(it.command.first()?);
        let built = ctest
            .definitions
            .iter()
            .filter(|it| executable_of(it).is_some());
        let frameworks = frameworks(shell, built.map(|it| &it.command[0]).collect())?;
        let framework_of = |it: &Definition| {
            let framework = *frameworks.get(it.command.first()?)?;
            tells_cases_apart(it, framework).then_some(framework)
        };
        let listings = listings(shell, &ctest, &framework_of)?;

        let (files, mut ids) = (Files::of(shell), Ids::new(shell));
        let mut programs = Vec::new();
        for (definition, listed) in ctest.definitions.iter().zip(listings) {
            let is_empty = listed.as_ref().is_some_and(Vec::is_empty);
            let listed = listed.filter(|_| !is_empty);
            let framework = framework_of(definition).filter(|_| listed.is_some());
            let whole = || Listed {
                name: definition.name.clone(),
                title: definition.name.clone(),
                parameters: Vec::new(),
                file: (executable_of(definition)
                    .and_then(|it| it.test_source(shell, &files, definition)))
                .unwrap_or_default(),
                line: 1,
            };
            let cases = listed
                .unwrap_or_else(|| vec![whole()])
                .into_iter()
                .map(|listed| {
                    let file = Some(&listed.file)
                        .filter(|it| !it.is_empty())
                        .and_then(|it| files.own(it));
                    Case {
                        id: ids.next(file.as_deref(), &listed, &definition.name),
                        place: file.map(|it| (it, listed.line)),
                        name: listed.name,
                    }
                });
            programs.push(Program {
                cases: cases.collect(),
                framework,
                is_empty,
            });
        }
        Ok(Self { ctest, programs })
    }

    /// One for each program that has a wanted case.
    pub(super) fn groups(&self, is_wanted: impl Fn(&Case) -> bool) -> Vec<Group> {
        let group = |(program, it): (usize, &Program)| {
            let cases = Vec::from_iter((0..it.cases.len()).filter(|at| is_wanted(&it.cases[*at])));
            (!cases.is_empty()).then_some(Group { program, cases })
        };
        self.programs.iter().enumerate().filter_map(group).collect()
    }

    /// `report` is where its framework is to write.
    pub(super) fn job(&self, group: &Group, report: &str, env: Vec<String>) -> Job {
        let program = &self.programs[group.program];
        let mut command = self.ctest.definitions[group.program].command.clone();
        if let Some(framework) = program.framework {
            let is_all = group.cases.len() == program.cases.len();
            let only = group.cases.iter().filter(|_| !is_all);
            let only = Vec::from_iter(only.map(|it| program.cases[*it].name.as_str()));
            let arguments = command.split_off(1);
            command.extend(framework.running(&arguments, &only, report));
        }
        Job {
            test: group.program,
            command,
            env,
        }
    }
}

/// False where CTest's verdict is not that of the cases, or where a test must run whole.
fn tells_cases_apart(definition: &Definition, framework: &dyn Framework) -> bool {
    let has = |name| definition.property(name).is_some();
    let reads_the_output = has("FAIL_REGULAR_EXPRESSION") || has("SKIP_REGULAR_EXPRESSION");
    !(has("WILL_FAIL") || has("PASS_REGULAR_EXPRESSION") || definition.is_a_fixture())
        && (framework.keeps_its_output() || !reads_the_output)
}

/// The programs that the build makes, by their paths.
fn executables(shell: &Shell<'_>, folder: &str) -> Result<BTreeMap<String, Executable>> {
    let targets = r#"cat "$0"/.cmake/api/v1/reply/target-*.json"#;
    let finished = shell.run(Command::new(["sh", "-c", targets, folder]).capture())?;
    let targets = serde_json::Deserializer::from_str(&finished.captured).into_iter::<Value>();
    let executable = |target: Value| {
        let path = target["artifacts"][0]["path"].as_str();
        let path =
            std::path::Path::new(folder).join(path.filter(|_| target["type"] == "EXECUTABLE")?);
        let sources = target["sources"]
            .as_array()?
            .iter()
            .filter_map(|it| it["path"].as_str());
        let path = host::normalized(&path).display().to_string();
        let executable = Executable {
            sources: sources.map(str::to_owned).collect(),
            is_installed: target.get("install").is_some(),
        };
        Some((path, executable))
    };
    Ok(targets
        .map_while(std::result::Result::ok)
        .filter_map(executable)
        .collect())
}

fn frameworks(
    shell: &Shell<'_>,
    programs: BTreeSet<&String>,
) -> Result<BTreeMap<String, &'static dyn Framework>> {
    if programs.is_empty() {
        return Ok(BTreeMap::new());
    }
    let signs = SIGNS.iter().flat_map(|it| ["-e", it.0]);
    let command = Command::new(["grep", "-aoHF"])
        .args(signs)
        .args(programs.iter().copied());
    let found = shell.run(command.env("LC_ALL", "C").capture())?.captured;
    let found: BTreeSet<_> = found.lines().filter_map(|it| it.rsplit_once(':')).collect();
    let framework = |program: &String| {
        let sign = SIGNS
            .iter()
            .find(|it| found.contains(&(program.as_str(), it.0)))?;
        Some((program.clone(), sign.1))
    };
    Ok(programs.into_iter().filter_map(framework).collect())
}

/// For each definition. `None` where its program did not list its cases.
fn listings(
    shell: &Shell<'_>,
    ctest: &CTest<'_>,
    framework_of: &dyn Fn(&Definition) -> Option<&'static dyn Framework>,
) -> Result<Vec<Option<Vec<Listed>>>> {
    let (mut asked, mut jobs, mut wanted) = (Vec::new(), Vec::new(), Vec::new());
    for (test, definition) in ctest.definitions.iter().enumerate() {
        wanted.push(framework_of(definition).map(|framework| {
            let (mut command, filter) = framework.split_filter(&definition.command[1..]);
            command.insert(0, definition.command[0].clone());
            let question = (command.clone(), definition.surroundings());
            let number = asked
                .iter()
                .position(|it| *it == question)
                .unwrap_or(asked.len());
            if number == asked.len() {
                command.extend(framework.listing(&shell.report_path(&format!("list-{number}"))));
                asked.push(question);
                let env = Vec::new();
                jobs.push((Job { test, command, env }, framework));
            }
            (number, framework, filter)
        }));
    }
    let (jobs, frameworks): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
    let mut listings = Vec::new();
    for (number, ending) in ctest.ask(shell, &jobs)?.into_iter().enumerate() {
        let written = shell.take_reports(&format!("list-{number}"))?.pop();
        listings.push(frameworks[number].cases(&written.unwrap_or(ending.output)));
    }
    let own = |(number, framework, filter): (usize, &dyn Framework, Option<String>)| {
        let is_chosen = |it: &&Listed| {
            filter
                .as_ref()
                .is_none_or(|own| framework.chooses(own, &it.name))
        };
        let chosen = Vec::from_iter(listings[number].as_ref()?.iter().filter(is_chosen).cloned());
        // A filter can also choose a case that is hidden from the list.
        (filter.is_none() || !chosen.is_empty() || framework.keeps_its_output()).then_some(chosen)
    };
    Ok(wanted.into_iter().map(|it| it.and_then(own)).collect())
}

impl Executable {
    /// The file with `main`, unless the program seems to be the product, which a test gives work to.
    fn test_source(
        &self,
        shell: &Shell<'_>,
        files: &Files<'_>,
        test: &Definition,
    ) -> Option<String> {
        let is_a_test = |printed: &&String| {
            files.own(printed).is_some_and(|path| {
                let text = shell.tree().text(&path).unwrap_or_default();
                let checks_itself =
                    test.command.len() == 1 || pattern!(r"\bassert\s*\(").is_match(&text);
                let is_named_so = is_test_path(&path)
                    || pattern!(r"(?i)(^|[^a]|[^l]a)tests?[^a-z]").is_match(file_name(&path));
                (is_named_so || checks_itself && !self.is_installed)
                    && pattern!(r"\bmain\s*\(").is_match(&text)
            })
        };
        self.sources.iter().find(is_a_test).cloned()
    }
}

/// Gives ids that do not depend on which tests are selected.
struct Ids {
    package: String,
    taken: BTreeSet<String>,
}

impl Ids {
    fn new(shell: &Shell<'_>) -> Self {
        let package = format!("{}/", shell.relative("."));
        Self {
            package: package.trim_start_matches('/').to_owned(),
            taken: BTreeSet::new(),
        }
    }

    /// A case that a further test runs again has that test's name as a parameter.
    fn next(&mut self, file: Option<&str>, case: &Listed, test: &str) -> String {
        let file = file.and_then(|it| it.strip_prefix(&self.package));
        let file = file.filter(|it| super::CPP.is_source(it)).unwrap_or(LISTS);
        let numbered = (2..).map(|number| Some(format!("{test} #{number}")));
        let more = [None, Some(test.to_owned())].into_iter().chain(numbered);
        let mut ids = more.map(|more| {
            match Vec::from_iter(case.parameters.iter().cloned().chain(more)).join("/") {
                none if none.is_empty() => format!("{file}::{}", case.title),
                parameters => format!("{file}::{}[{parameters}]", case.title),
            }
        });
        ids.find(|id| self.taken.insert(id.clone()))
            .unwrap_or_default()
    }
}
