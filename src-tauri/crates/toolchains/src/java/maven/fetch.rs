//! Fills a local repository by building, since plugins ask for much of what they need only as they run.

use std::path::Path;

use darner_domain::Result;
use darner_sandbox::{Command, Shell};

use super::analysers::ANALYSERS;
use super::{Maven, output};
use crate::java::messages::could_not_fetch;

/// Surefire fetches its runner only for a module with a compiled test, which a broken tree lacks.
const PLANT_EMPTY_TEST: &str = r#"source=$1; shift
javac -d "$TMPDIR" "$source" || exit
for module; do
    classes=./${module}target/test-classes
    mkdir -p "$classes" && cp "$TMPDIR/DarnerEmptyTest.class" "$classes"
done"#;

impl Maven {
    pub(super) fn fetch(&self, shell: &Shell<'_>, store: &Path) -> Result<()> {
        let source = shell.provide("DarnerEmptyTest.java", "class DarnerEmptyTest {}")?;
        let plant = Command::new(["sh", "-c", PLANT_EMPTY_TEST, "sh", &source]);
        shell.run(plant.args(&self.poms.modules))?;

        let program = self.launcher.fetching_program(shell, store)?;
        let maven = self
            .configured(program, &store.join("repository"))
            .args([
                "--no-transfer-progress",
                "-Dmaven.compiler.failOnError=false",
            ])
            .args(["-Dtest=*Test#darnerRunsNoTest", "-DskipITs"])
            .args(super::WHATEVER_THE_TESTS_DO);
        let finished = shell.run(maven.clone().args(&self.invocation.goals))?;
        if !finished.succeeded() {
            return Err(could_not_fetch("Maven", &output::reason(&finished)));
        }
        // The checks may fail on this tree, and some download their tools only as they run.
        if super::checks::were_skipped_in(&finished.output) {
            let program = self.launcher.fetching_program(shell, store)?;
            let checking = self.with_users_options(program, &store.join("repository"));
            shell.run(
                checking
                    .args(["--fail-never", "-DskipTests"])
                    .args(&self.invocation.goals),
            )?;
        }
        // An analyser may well fail on this tree, but by then it has what it needs.
        for analyser in ANALYSERS
            .iter()
            .filter(|it| self.poms.has_plugin(it.plugin))
        {
            shell.run(maven.clone().args(analyser.arguments.iter().copied()))?;
        }
        Ok(())
    }
}
