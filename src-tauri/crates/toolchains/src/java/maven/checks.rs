//! Runs the plugins that can fail a build apart from its tests, such as Checkstyle and JaCoCo.

use darner_domain::{Mention, Result, pattern};
use darner_sandbox::Shell;

use super::{Maven, output};
use crate::report::Selection;
use crate::run_failure::RunFailure;

// The heading of a goal, which Maven prints even when the goal is told to skip.
pattern!(
    CHECK = r"(?m)^\[INFO\] --- \S*(?:animal-sniffer|checkstyle|enforcer|license|pmd|rat|spotless)(?:-maven)?(?:-plugin)?:|^\[INFO\] --- jacoco\S*:check "
);

/// The log tells, since a parent POM outside the repository can bind such a plugin too.
pub(super) fn were_skipped_in(log: &str) -> bool {
    CHECK.is_match(log)
}

impl Maven {
    pub(super) fn run_checks(
        &self,
        shell: &Shell<'_>,
        selection: &Selection,
    ) -> Result<Option<RunFailure>> {
        let maven = self
            .with_users_options(self.program(shell)?, &self.repository)
            .args(["--offline", "--fail-at-end"]);
        let finished = shell.run(self.testing(maven, shell, selection))?;
        let is_offline = |option: &String| option == "-o" || option == "--offline";
        let lacks_a_download = finished.output.contains("offline mode")
            && !self.invocation.options.iter().any(is_offline);
        Ok((!finished.succeeded()).then(|| {
            let step = format!("`{}`", self.invocation.line(self.launcher.typed()));
            let failure = RunFailure::of(&step, &finished).because(&output::reason(&finished));
            failure
                .only_reading_code()
                .in_the_sandbox(lacks_a_download.then_some(format!(
                "A plugin is not downloaded. Run {prepare}, or build the project once yourself.",
                prepare = Mention::Prepare
            )))
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_shows_whether_a_check_is_bound() {
        for (goal, expected) in [
            ("maven-checkstyle-plugin:3.3.1:check (style)", true),
            ("enforcer:3.4.1:enforce (rules)", true),
            ("apache-rat-plugin:0.16:check (rat)", true),
            ("jacoco-maven-plugin:0.8.12:check (floor)", true),
            ("jacoco:0.8.12:report (report)", false),
            ("maven-surefire-plugin:3.2.5:test (default-test)", false),
        ] {
            assert_eq!(
                were_skipped_in(&format!("[INFO] --- {goal} @ shop ---")),
                expected,
                "{goal}"
            );
        }
    }
}
