//! A user's own `mvn` or `gradle` command.

use darner_sandbox::Command;

use crate::words::plain_words;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum BuildTool {
    Maven,
    Gradle,
}

#[derive(Debug, PartialEq)]
pub(super) struct Invocation {
    pub(super) tool: BuildTool,
    pub(super) options: Vec<String>,
    /// Maven's phases or Gradle's tasks, with the options that belong to a task.
    pub(super) goals: Vec<String>,
}

/// These change the output that results are read from, or do nothing in a fresh offline tree.
const DROPPED: [&str; 10] = [
    "clean",
    "-q",
    "--quiet",
    "-X",
    "--debug",
    "-U",
    "--update-snapshots",
    "--refresh-dependencies",
    "--daemon",
    "--scan",
];
const MAVEN_OPTIONS_WITH_VALUE: [&str; 12] = [
    "-D",
    "--define",
    "-P",
    "--activate-profiles",
    "-pl",
    "--projects",
    "-s",
    "--settings",
    "-T",
    "--threads",
    "-f",
    "--file",
];
const GRADLE_OPTIONS_WITH_VALUE: [&str; 6] =
    ["-D", "-P", "-x", "--exclude-task", "-I", "--init-script"];

impl Invocation {
    pub(super) fn parse(command: &str) -> Option<Self> {
        let mut words = plain_words(command)?.into_iter();
        let (tool, with_value) = match words.next()?.as_str() {
            "mvn" | "./mvnw" => (BuildTool::Maven, &MAVEN_OPTIONS_WITH_VALUE[..]),
            "gradle" | "./gradlew" => (BuildTool::Gradle, &GRADLE_OPTIONS_WITH_VALUE[..]),
            _ => return None,
        };
        let (mut options, mut goals) = (Vec::new(), Vec::new());
        while let Some(word) = words.next() {
            match word.as_str() {
                word if DROPPED.contains(&word) => {}
                option if with_value.contains(&option) => options.extend([word, words.next()?]),
                option if option.starts_with('-') && !option.starts_with("--tests") => {
                    options.push(word)
                }
                // The local repository is read-only, and `verify` runs the same tests.
                "install" if tool == BuildTool::Maven => goals.push("verify".to_owned()),
                _ => goals.push(word),
            }
        }
        (!goals.is_empty()).then_some(Self {
            tool,
            options,
            goals,
        })
    }

    pub(super) fn line(&self, program: String) -> String {
        Command::new([program])
            .args(&self.options)
            .args(&self.goals)
            .line()
    }

    pub(super) fn plain_test(tool: BuildTool) -> Self {
        Self {
            tool,
            options: Vec::new(),
            goals: vec!["test".to_owned()],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn goals_are_told_from_the_values_of_options() {
        let maven = Invocation::parse("./mvnw -q clean install -pl core -Pci").unwrap();
        assert_eq!(maven.options, ["-pl", "core", "-Pci"]);
        assert_eq!(maven.goals, ["verify"]);
        let gradle = Invocation::parse("gradle :core:test --tests Cart -x lint").unwrap();
        assert_eq!(gradle.options, ["-x", "lint"]);
        assert_eq!(gradle.goals, [":core:test", "--tests", "Cart"]);
        assert_eq!(Invocation::parse("mvn test && echo done"), None);
    }
}
