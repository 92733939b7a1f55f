//! Maven, with Surefire.

mod analysers;
mod checks;
mod fetch;
mod output;
mod poms;
mod settings;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use darner_domain::{Coverage, Remedy, Result, content_id};
use darner_sandbox::{Command, Needs, Shell};
use poms::Poms;
use settings::Settings;

use super::invocation::{BuildTool, Invocation};
use super::jdk::{Jdk, SHORT_LIVED_JVM};
use super::junit;
use super::launcher::{Launcher, Layout};
use super::sources::{self, Sources};
use crate::adapter::{Analyser, Detected, Requirements, Tester, Toolchain, cannot_start};
use crate::report::{Report, Selection};
use crate::site::Site;

const LAYOUT: Layout = Layout {
    title: "Maven",
    program: "mvn",
    wrapper: "mvnw",
    wrapper_properties: ".mvn/wrapper/maven-wrapper.properties",
    home_variable: "MAVEN_USER_HOME",
    default_home: ".m2",
    versioned_jar: "maven-core-",
};

/// These compile and test nothing, and one that fails on the base would hide every result. They
/// get a run of their own.
const CHECKS_OFF: [&str; 9] = [
    "-Danimal.sniffer.skip",
    "-Dcheckstyle.skip",
    "-Denforcer.skip",
    "-Djacoco.skip",
    "-Dlicense.skip",
    "-Dpmd.failOnViolation=false",
    "-Drat.skip",
    "-Dspotless.apply.skip",
    "-Dspotless.check.skip",
];

/// Every module's tests run, once each.
const WHATEVER_THE_TESTS_DO: [&str; 6] = [
    "-Dmaven.test.failure.ignore",
    "-Dsurefire.skipAfterFailureCount=0",
    "-Dsurefire.rerunFailingTestsCount=0",
    "-Dsurefire.failIfNoSpecifiedTests=false",
    "-DfailIfNoTests=false",
    "-DtrimStackTrace=false",
];

struct Maven {
    jdk: Jdk,
    launcher: Launcher,
    settings: Settings,
    poms: Poms,
    invocation: Invocation,
    /// Whether the arguments are the user's, and so not ours to narrow.
    chosen_by_user: bool,
    /// The prepared repository, or else the user's.
    repository: PathBuf,
    /// Not with JVM options of the user's or the project's: some of them end a JVM that makes an archive.
    may_archive_classes: bool,
    needs: Needs,
    analysers: Vec<Box<dyn Analyser>>,
}

pub(super) fn detect(site: &Site<'_>, chosen: Option<Invocation>) -> Detected {
    let jdk = Jdk::find(site, None)?;
    let launcher = Launcher::find(site, &LAYOUT)?;
    let settings = Settings::read(site, launcher.users_home());
    let prepared = site.prepared.map(|store| store.join("repository"));
    if prepared.is_none() && !settings.repository.is_dir() && !site.preparing {
        return Err(cannot_start(
            "This is a Maven project, but none of its dependencies is installed.",
            (
                "Let Darner fetch them, or build it once yourself.",
                Remedy::Prepare,
            ),
        ));
    }
    let mut needs = jdk.needs();
    needs.merge(launcher.needs());
    needs.merge(settings.needs.clone());
    needs.layered.insert(settings.repository.clone());
    needs.layered.extend(site.prepared.map(Into::into));
    // The log must say how the build ended, even if `.mvn/maven.config` asks for quiet.
    let events = "org.slf4j.simpleLogger.log.org.apache.maven.cli.event.ExecutionEventLogger";
    needs.set("MAVEN_OPTS", format!("{SHORT_LIVED_JVM} -D{events}=info"));
    needs.inherit(&["MAVEN_OPTS", "MAVEN_ARGS"]);
    let mut maven = Maven {
        repository: prepared.unwrap_or_else(|| settings.repository.clone()),
        poms: Poms::read(site),
        may_archive_classes: jdk.can_archive_classes()
            && !needs.inherited.contains_key("MAVEN_OPTS")
            && !site.paths.iter().any(|it| it.ends_with(".mvn/jvm.config")),
        chosen_by_user: chosen.is_some(),
        invocation: chosen.unwrap_or(Invocation::plain_test(BuildTool::Maven)),
        analysers: Vec::new(),
        jdk,
        launcher,
        settings,
        needs,
    };
    maven.analysers = analysers::of(&maven, site);
    Ok(Some(Box::new(maven)))
}

impl Maven {
    fn configured(&self, program: Command, repository: &Path) -> Command {
        self.with_users_options(program.args(CHECKS_OFF), repository)
    }

    fn with_users_options(&self, program: Command, repository: &Path) -> Command {
        // From Maven 3.9 on, what the first repository lacks is taken from the tail.
        let users = &self.settings.repository;
        let tail =
            (users != repository).then(|| format!("-Dmaven.repo.local.tail={}", users.display()));
        program
            .args(["--batch-mode", "-Dmaven.build.cache.enabled=false"])
            .args(&self.invocation.options)
            .args([format!("-Dmaven.repo.local={}", repository.display())])
            .args(tail)
    }

    fn offline(&self, shell: &Shell<'_>) -> Result<Command> {
        Ok(self.offline_with(self.program(shell)?))
    }

    fn offline_with(&self, program: Command) -> Command {
        self.configured(program, &self.repository)
            .args(["--offline", "--fail-at-end"])
    }

    /// A fifth of a short run goes into loading Maven's own classes, so the JVM keeps an archive of them.
    fn program(&self, shell: &Shell<'_>) -> Result<Command> {
        let folder = shell.compiled_folder();
        // Maven's script splits the JVM's options at spaces.
        if !self.may_archive_classes || folder.contains(char::is_whitespace) {
            return Ok(self.launcher.program());
        }
        let script = shell.provide("java/archived.sh", include_str!("archived.sh"))?;
        let archive = format!(
            "{folder}/maven-{}.jsa",
            content_id([self.launcher.version()])
        );
        Ok(Command::new(["sh", &script, &archive, LAYOUT.program]))
    }

    fn testing(&self, maven: Command, shell: &Shell<'_>, selection: &Selection) -> Command {
        maven
            .args(WHATEVER_THE_TESTS_DO)
            .args(self.narrowed(shell, selection))
            .args(&self.invocation.goals)
    }

    /// Runs the tests' class once, to build it and to learn its class path.
    fn screener<'a>(
        &self,
        shell: &Shell<'_>,
        selection: &'a Selection,
    ) -> Result<Option<Tester<'a>>> {
        let (Selection::Screen(tests), false) = (selection, self.poms.configure_the_jvm) else {
            return Ok(None);
        };
        let Some(class) = junit::Class::first_of(shell, tests) else {
            return Ok(None);
        };
        let selection = Selection::Screen(class.tests.clone());
        let finished = shell.run(self.testing(self.offline(shell)?, shell, &selection))?;
        let written = shell.take_written(output::REPORTS)?;
        let own = written
            .iter()
            .find(|(path, _)| path.contains(&format!("TEST-{}", class.name)));
        let usual = output::read(shell, &finished, &self.poms, &written);
        match own.and_then(|(_, xml)| output::class_path(xml)) {
            Some(class_path) => junit::screener(shell, class, &class_path, &usual),
            None => Ok(None),
        }
    }

    fn narrowed(&self, shell: &Shell<'_>, selection: &Selection) -> Vec<String> {
        if self.chosen_by_user {
            return Vec::new();
        } else if let Selection::Modules(modules) = selection {
            return with_what_they_need(modules.iter().map(String::as_str));
        }
        let tests = selection.tests().unwrap_or_default();
        let Some(classes) = Sources::of(shell).classes_of(tests) else {
            return Vec::new();
        };
        let modules: BTreeSet<_> = classes.iter().map(|(module, _)| *module).collect();
        let patterns: Vec<_> = classes
            .iter()
            .map(|(_, class)| class.replace('.', "/"))
            .map(|class| format!("{class},{class}$*"))
            .collect();
        let mut arguments = vec![format!("-Dtest={}", patterns.join(","))];
        if !modules.contains("") {
            arguments.extend(with_what_they_need(modules));
        }
        arguments
    }
}

/// Without `--also-make`, Maven would take other modules from the repository, as last installed.
fn with_what_they_need<'a>(modules: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let modules: Vec<_> = modules.into_iter().collect();
    vec![
        format!("--projects={}", modules.join(",")),
        "--also-make".to_owned(),
    ]
}

impl Toolchain for Maven {
    fn name(&self) -> &'static str {
        "maven"
    }

    fn command(&self) -> String {
        self.invocation.line(self.launcher.typed())
    }

    fn requirements(&self) -> Requirements {
        let mut tools = self.poms.snapshots_in(&self.repository);
        tools.insert("java".to_owned(), self.jdk.version.clone());
        tools.insert("maven".to_owned(), self.launcher.version());
        Requirements {
            needs: self.needs.clone(),
            tools,
            notes: self.launcher.note().into_iter().collect(),
            lacking: self
                .poms
                .lacking(&[&self.repository, &self.settings.repository]),
        }
    }

    fn covers(&self, subfolder: &str) -> bool {
        self.poms.modules.contains(subfolder) || subfolder.split('/').any(|part| part == "src")
    }

    fn owns(&self, test: &str) -> bool {
        sources::module_and_class(test)
            .is_some_and(|(module, _)| self.poms.modules.contains(module))
    }

    fn build(&self, shell: &Shell<'_>, _changed: &[String]) -> Result<Option<Report>> {
        // Modules may use each other's jars, if the user's command goes as far as making them.
        let command = match self.invocation.goals == ["test"] {
            true => self.offline(shell)?.args(["test-compile"]),
            false => self.offline(shell)?.args(["-DskipTests", "package"]),
        };
        Ok(Some(output::build(shell, &shell.run(command)?)))
    }

    fn test(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        let command = self.testing(self.offline(shell)?, shell, selection);
        output::tests(shell, &shell.run(command)?, &self.poms)
    }

    fn test_with_checks(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        let finished = shell.run(self.testing(self.offline(shell)?, shell, selection))?;
        let mut report = output::tests(shell, &finished, &self.poms)?;
        if !report.is_blocked() && checks::were_skipped_in(&finished.output) {
            report
                .run_failures
                .extend(self.run_checks(shell, selection)?);
        }
        Ok(report)
    }

    fn tester<'a>(&'a self, shell: &Shell<'_>, selection: &'a Selection) -> Result<Tester<'a>> {
        let quick = self.screener(shell, selection)?;
        Ok(quick.unwrap_or_else(|| Tester::new(|shell| self.test(shell, selection))))
    }

    fn dependents(&self, shell: &Shell<'_>, changed: &[String]) -> Result<Option<Vec<String>>> {
        let modules = || self.poms.modules.iter().map(String::as_str);
        let holders: Option<BTreeSet<_>> = changed
            .iter()
            .map(|path| sources::module_of_source(path, modules()))
            .collect();
        let Some(holders) = holders.filter(|it| !it.contains("") && !self.chosen_by_user) else {
            return Ok(None);
        };
        // No plugin is bound to `pre-clean`, so Maven only lists the modules.
        let projects = format!("--projects={}", Vec::from_iter(holders).join(","));
        let list = self
            .offline(shell)?
            .args([&projects, "--also-make-dependents", "pre-clean"]);
        let finished = shell.run(list)?;
        Ok(finished.succeeded().then(|| output::modules(&finished)))
    }

    fn coverage(&self, shell: &Shell<'_>, failing: &[String]) -> Result<Coverage> {
        super::coverage::measure(self, shell, failing)
    }

    fn analysers(&self) -> &[Box<dyn Analyser>] {
        &self.analysers
    }

    fn prepare(&self, shell: &Shell<'_>, store: &Path) -> Result<()> {
        self.fetch(shell, store)
    }
}
