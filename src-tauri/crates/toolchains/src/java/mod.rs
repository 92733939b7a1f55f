//! Java: Maven and Gradle.

mod analysis;
mod coverage;
mod gradle;
mod invocation;
mod javac;
mod jdk;
mod junit;
mod launcher;
mod maven;
mod messages;
mod probed;
mod sources;

use invocation::{BuildTool, Invocation};

use crate::adapter::{Detected, Ecosystem};
use crate::site::Site;

pub(crate) const JAVA: Ecosystem = Ecosystem {
    name: "Java",
    manifests: &MANIFESTS,
    sources: &sources::EXTENSIONS,
    formatters: &["google-java-format -"],
    tool_folders: &[".gradle"],
    registry_variables: &[],
    is_configuration,
    recognises: |command| Invocation::parse(command).is_some(),
    follows_scripts: false,
    follows_targets: |_| true,
    reads_whole_recipes: false,
    detect,
};

const MANIFESTS: [&str; 5] = [
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "settings.gradle",
    "settings.gradle.kts",
];

fn detect(site: &Site<'_>) -> Detected {
    if !site.files().any(sources::is_source) {
        return Ok(None);
    }
    let chosen = site.command.and_then(Invocation::parse);
    let allows = |tool| chosen.as_ref().is_none_or(|chosen| chosen.tool == tool);
    if allows(BuildTool::Maven) && site.has("pom.xml") {
        maven::detect(site, chosen)
    } else if allows(BuildTool::Gradle)
        && MANIFESTS
            .iter()
            .any(|name| gradle::is_script(name) && site.has(name))
    {
        gradle::detect(site, chosen)
    } else {
        Ok(None)
    }
}

fn is_configuration(name: &str) -> bool {
    let is_analysers = ["pmd", "ruleset", "spotbugs", "findbugs"]
        .iter()
        .any(|word| name.contains(word));
    [
        "pom.xml",
        "maven.config",
        "jvm.config",
        "extensions.xml",
        "gradle.properties",
        "junit-platform.properties",
        "testng.xml",
    ]
    .contains(&name)
        || gradle::is_script(name)
        || is_analysers && name.ends_with(".xml")
}
