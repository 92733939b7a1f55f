//! How every Gradle run of one package starts.

use std::path::PathBuf;

use darner_domain::{Result, pattern};
use darner_sandbox::{Command, Shell};

use super::{LAYOUT, output};
use crate::java::jdk::SHORT_LIVED_JVM;
use crate::site::Site;

const INIT_SCRIPT: &str = include_str!("darner.init.gradle");

pattern!(JVM_ARGUMENTS = r"(?mR)^\s*org\.gradle\.jvmargs\s*[=:]\s*(.*)$");

#[derive(Clone)]
pub(super) struct Start {
    options: Vec<String>,
    /// The cache that is Gradle's home. It keeps compiled build scripts, and no results.
    pub(super) home: String,
    /// The folder around the downloaded dependencies, `modules-2`.
    pub(super) downloads: PathBuf,
}

impl Start {
    pub(super) fn new(site: &Site<'_>, options: &[String], downloads: PathBuf) -> Self {
        Self {
            options: options.iter().cloned().chain(jvm_option(site)).collect(),
            home: site.cache_name("gradle"),
            downloads,
        }
    }

    pub(super) fn steered(&self, shell: &Shell<'_>, program: Command) -> Result<Command> {
        Ok(program
            .args([
                "--no-daemon",
                "--no-build-cache",
                "--continue",
                "--console=plain",
            ])
            .args([
                "-Dorg.gradle.configuration-cache=false",
                "-Dorg.gradle.vfs.watch=false",
            ])
            .args([
                "--init-script",
                &shell.provide("darner.init.gradle", INIT_SCRIPT)?,
            ])
            .args([format!(
                "-Ddarner.events={}",
                shell.report_path(output::EVENTS)
            )])
            .args(&self.options))
    }

    pub(super) fn offline(&self, shell: &Shell<'_>) -> Result<Command> {
        let program = Command::new([LAYOUT.program, "--offline"])
            .env(LAYOUT.home_variable, shell.cache(&self.home))
            .env("GRADLE_RO_DEP_CACHE", self.downloads.display().to_string());
        self.steered(shell, program)
    }
}

/// The project's own arguments for the build's JVM, or Gradle's defaults, and ours.
fn jvm_option(site: &Site<'_>) -> Option<String> {
    let properties = site.text("gradle.properties").unwrap_or_default();
    let own = JVM_ARGUMENTS.captures(&properties).and_then(|it| it.get(1));
    let own = own.map_or("-Xmx512m -XX:MaxMetaspaceSize=384m", |it| it.as_str());
    // A value with escapes, or on several lines, is left for Gradle to read.
    (!own.contains('\\')).then(|| format!("-Dorg.gradle.jvmargs={own} {SHORT_LIVED_JVM}"))
}
