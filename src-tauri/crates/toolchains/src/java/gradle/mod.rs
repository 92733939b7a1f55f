//! Gradle, steered by an init script.

mod home;
mod output;
mod start;

use std::path::Path;
use std::sync::OnceLock;

use darner_domain::{Coverage, Mention, Remedy, Result, content_id, pattern};
use darner_sandbox::{Cache, Needs, Shell, host};
use home::UsersHome;
use start::Start;

use super::analysis::{Kind, Plugin};
use super::invocation::{BuildTool, Invocation};
use super::jdk::{Jdk, SHORT_LIVED_JVM};
use super::launcher::{Launcher, Layout};
use super::messages::could_not_fetch;
use super::sources::{self, Sources};
use crate::adapter::{Analyser, Detected, Requirements, Toolchain, cannot_start};
use crate::report::{Report, Selection};
use crate::site::Site;

const LAYOUT: Layout = Layout {
    title: "Gradle",
    program: "gradle",
    wrapper: "gradlew",
    wrapper_properties: "gradle/wrapper/gradle-wrapper.properties",
    home_variable: "GRADLE_USER_HOME",
    default_home: ".gradle",
    versioned_jar: "gradle-launcher-",
};

pattern!(USES_PMD = r#"(?mR)["']pmd["']|^\s*pmd\s*$|\{\s*pmd\s*\}"#);

struct Gradle {
    jdk: Jdk,
    launcher: Launcher,
    start: Start,
    invocation: Invocation,
    /// Whether the arguments are the user's, and so not ours to narrow.
    chosen_by_user: bool,
    needs: Needs,
    /// Subfolders that are builds of their own, with tests.
    independent: Vec<String>,
    modules: OnceLock<Vec<output::Module>>,
    analysers: Vec<Box<dyn Analyser>>,
}

pub(super) fn detect(site: &Site<'_>, chosen: Option<Invocation>) -> Detected {
    let launcher = Launcher::find(site, &LAYOUT)?;
    let users_home = host::folder(LAYOUT.home_variable, LAYOUT.default_home);
    let settings = UsersHome::read(site, &users_home);
    let jdk = Jdk::find(site, settings.jdk.clone())?;
    let downloads = site.prepared.unwrap_or(&users_home).join("caches");
    if site.prepared.is_none() && !site.preparing && !downloads.join("modules-2").is_dir() {
        return Err(cannot_start(
            "This is a Gradle project, but none of its dependencies is installed.",
            (
                "Let Darner fetch them, or build it once yourself.",
                Remedy::Prepare,
            ),
        ));
    }
    let chosen_by_user = chosen.is_some();
    let invocation = chosen.unwrap_or(Invocation::plain_test(BuildTool::Gradle));
    let start = Start::new(
        site,
        &[settings.arguments(), invocation.options.clone()].concat(),
        downloads,
    );
    let mut needs = jdk.needs();
    needs.merge(launcher.needs());
    // The rest of the user's Gradle home stays out, and with it the passwords in gradle.properties.
    needs.read.insert(match site.prepared {
        Some(store) => store.to_owned(),
        None => start.downloads.join("modules-2"),
    });
    needs.set("GRADLE_OPTS", SHORT_LIVED_JVM);
    needs.inherit(&["GRADLE_OPTS"]);
    if !settings.options.is_empty() {
        let name = "your gradle.properties".to_owned();
        needs.inherited.insert(name, content_id(settings.options));
    }
    for (script, text) in settings.init_scripts {
        needs.inherit_file(script, text);
    }
    needs.caches.push(Cache {
        name: start.home.clone(),
        ..Cache::default()
    });
    Ok(Some(Box::new(Gradle {
        analysers: vec![Box::new(pmd(site, start.clone()))],
        independent: independent_builds(site),
        modules: OnceLock::new(),
        jdk,
        launcher,
        start,
        invocation,
        chosen_by_user,
        needs,
    })))
}

fn pmd(site: &Site<'_>, start: Start) -> Plugin {
    let scripts = site.files().filter(|file| is_script(file));
    let is_applied = scripts
        .filter_map(|file| site.text(file))
        .any(|text| USES_PMD.is_match(&text));
    Plugin {
        kind: Kind::Pmd,
        missing: (!is_applied).then(|| {
            format!(
                "Apply Gradle's `pmd` plugin, and run {prepare}.",
                prepare = Mention::Prepare
            )
        }),
        command: Box::new(move |shell| Ok(start.offline(shell)?.args(["pmdMain"]))),
        reports: "**/reports/pmd/*.xml",
        reason: output::reason,
        base: site.tree.clone(),
    }
}

pub(super) fn is_script(file: &str) -> bool {
    file.ends_with(".gradle") || file.ends_with(".gradle.kts")
}

fn independent_builds(site: &Site<'_>) -> Vec<String> {
    let roots = site.files().filter_map(|file| {
        let file = file.strip_suffix(".kts").unwrap_or(file);
        file.strip_suffix("settings.gradle")
    });
    let has_tests = |root: &&str| {
        let mut inside = site.files().filter_map(|file| file.strip_prefix(root));
        inside.any(|file| file.contains("src/test/"))
    };
    let nested = roots.filter(|root| !root.is_empty() && !root.contains("src/"));
    nested.filter(has_tests).map(str::to_owned).collect()
}

impl Gradle {
    fn tasks(&self, shell: &Shell<'_>, selection: &Selection) -> Vec<String> {
        let mut tasks = self.invocation.goals.clone();
        match (selection, selection.tests()) {
            _ if self.chosen_by_user => {}
            (Selection::Modules(chosen), _) => tasks.clone_from(chosen),
            (_, Some(tests)) => {
                let classes = Sources::of(shell).classes_of(tests).into_iter().flatten();
                let patterns: Vec<_> = classes.map(|(_, it)| format!("{it},{it}$*")).collect();
                tasks.extend(
                    (!patterns.is_empty())
                        .then(|| format!("-Ddarner.tests={}", patterns.join(","))),
                );
            }
            (_, None) => {}
        }
        tasks
    }
}

impl Toolchain for Gradle {
    fn name(&self) -> &'static str {
        "gradle"
    }

    fn command(&self) -> String {
        self.invocation.line(self.launcher.typed())
    }

    fn requirements(&self) -> Requirements {
        Requirements {
            needs: self.needs.clone(),
            tools: [
                ("java".to_owned(), self.jdk.version.clone()),
                ("gradle".to_owned(), self.launcher.version()),
            ]
            .into(),
            notes: self.launcher.note().into_iter().collect(),
            ..Requirements::default()
        }
    }

    fn covers(&self, subfolder: &str) -> bool {
        !self
            .independent
            .iter()
            .any(|root| subfolder.starts_with(root))
    }

    fn owns(&self, test: &str) -> bool {
        sources::module_and_class(test).is_some()
    }

    fn build(&self, shell: &Shell<'_>, _changed: &[String]) -> Result<Option<Report>> {
        let finished = shell.run(self.start.offline(shell)?.args(["testClasses"]))?;
        Ok(Some(output::build(shell, &finished)))
    }

    fn build_ahead(&self, _: &Shell<'_>, _: &Selection) -> Result<Option<Report>> {
        Ok(None)
    }

    fn test(&self, shell: &Shell<'_>, selection: &Selection) -> Result<Report> {
        let command = self
            .start
            .offline(shell)?
            .args(self.tasks(shell, selection));
        output::tests(shell, &shell.run(command)?)
    }

    fn dependents(&self, shell: &Shell<'_>, changed: &[String]) -> Result<Option<Vec<String>>> {
        if self.chosen_by_user {
            return Ok(None);
        } else if self.modules.get().is_none() {
            let finished = shell.run(self.start.offline(shell)?.args(["darnerDescribe"]))?;
            let modules = output::modules(shell)?;
            self.modules.get_or_init(|| {
                if finished.succeeded() {
                    modules
                } else {
                    Vec::new()
                }
            });
        }
        // One module's tests are the whole suite, whose results may be known already.
        let modules = self.modules.get().filter(|modules| modules.len() > 1);
        Ok(modules.and_then(|modules| output::dependents(shell, modules, changed)))
    }

    fn coverage(&self, shell: &Shell<'_>, failing: &[String]) -> Result<Coverage> {
        super::coverage::measure(self, shell, failing)
    }

    fn analysers(&self) -> &[Box<dyn Analyser>] {
        &self.analysers
    }

    fn prepare(&self, shell: &Shell<'_>, store: &Path) -> Result<()> {
        let program = self.launcher.fetching_program(shell, store)?;
        let program = program.env(LAYOUT.home_variable, store.display().to_string());
        let gradle = self.start.steered(shell, program)?;
        let finished = shell.run(gradle.clone().args(["darnerFetch"]))?;
        if !finished.succeeded() {
            return Err(could_not_fetch("Gradle", &output::reason(&finished)));
        }
        // Some tasks ask for their tools only as they run. This may fail, as the tree may be broken.
        let goals = &self.invocation.goals;
        shell.run(gradle.args(["-Ddarner.tests=DarnerRunsNoTest"]).args(goals))?;
        Ok(())
    }
}
