//! A first `darner.toml`.

use darner_domain::DetectedPackage;
use darner_toolchains::FILE_NAME;

const HEAD: &str = "\
# How Darner builds and tests this repository. Every key is optional.

# Seconds that one build or test run may take.
# timeout = 1200

# For a suite that takes over a minute. With this key, a proof runs only the tests of the changed
# modules and of those that depend on them, and also the tests that you name here.
# smoke = [\"tests/test_cart.py::test_checkout\"]
";

const OWN_COMMANDS: &str = r#"
# Darner found no tests that it knows how to run. Give the commands, and the JUnit
# file that the test command writes.
# build = "make"
# test = "make test"
# junit = "build/junit.xml"
"#;

const ANALYSER: &str = r#"
# Any analyser that writes SARIF, to standard output or to the file named by `sarif`.
# [[analyser]]
# name = "semgrep"
# command = "semgrep scan --config rules --sarif"
"#;

/// The file's name, and a text that changes nothing about what is run until it is edited.
pub fn draft_config(packages: &[DetectedPackage]) -> (&'static str, String) {
    let quoted = |text: &str| toml::Value::from(text.replace('\n', " ")).to_string();
    let mut text = HEAD.to_owned();
    for package in packages {
        text += &format!(
            "\n# Detected: {}. To run something else:\n",
            package.toolchain
        );
        if packages.len() > 1 || package.path != "." {
            text += &format!("# [[package]]\n# path = {}\n", quoted(&package.path));
        }
        text += &format!("# test = {}\n", quoted(&package.test_command));
    }
    if packages.is_empty() {
        text += OWN_COMMANDS;
    }
    (FILE_NAME, text + ANALYSER)
}
