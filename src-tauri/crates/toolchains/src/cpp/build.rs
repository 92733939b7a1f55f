//! Configures and builds in a folder of Darner's, which never holds the output of another tree.

use darner_domain::{Result, content_id, file_name};
use darner_sandbox::{Command, Shell};
use darner_syntax::FileRole;

use super::{CPP, diagnostics, lists};
use crate::report::Report;

/// In the package, since tests often look for their data at `..` from the build folder.
pub(super) const FOLDER: &str = ".darner-build";

pub(super) struct Build {
    pub(super) package: String,
    pub(super) generator: &'static str,
    pub(super) options: Vec<String>,
    /// The options that say where fetched sources lie.
    pub(super) sources: Vec<String>,
    /// A digest of the tools, the options and the dependencies.
    pub(super) tools: String,
    pub(super) copies_sources: bool,
    /// Added to the reason when the project cannot be configured.
    pub(super) advice: String,
}

impl Build {
    /// `more` is CMake code that runs after each `project()`.
    pub(super) fn run(&self, shell: &Shell<'_>, folder: &str, more: &str) -> Result<Report> {
        let (setup, sources) = self.digests(shell)?;
        let included = [include_str!("lines.cmake"), more].concat();
        let included = shell.provide(
            &format!("cmake/{}.cmake", content_id([&included])),
            included,
        )?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let command = Command::new([
            "sh".to_owned(),
            shell.provide("cmake/build.sh", include_str!("build.sh"))?,
            cleaner(shell)?,
            place_of(shell, folder),
            content_id([&setup, &included]),
            shell.provide("cmake/sources", sources)?,
            format!("-G{}", self.generator),
            format!("-DCMAKE_PROJECT_INCLUDE={included}"),
        ]);
        let command = (command.args(&self.sources).args(&self.options))
            .env("CMAKE_BUILD_PARALLEL_LEVEL", cores.to_string());
        let mut report = diagnostics::outcome(shell, &shell.run(command)?);
        report.incomplete = report.incomplete.map(|reason| reason + &self.advice);
        Ok(report)
    }

    /// A digest of all that calls for a build from nothing, and a line for each source file.
    ///
    /// The build tool is trusted only with edits to sources. CMake's cache keeps old answers, a new
    /// header can hide another, and a deleted target leaves its program behind.
    fn digests(&self, shell: &Shell<'_>) -> Result<(String, String)> {
        let (mut setup, mut sources) = (vec![self.tools.clone()], String::new());
        for (path, version) in shell.tree().versions()? {
            let is_an_input = path.starts_with(&self.package) || lists::is_script(file_name(&path));
            if CPP.is_source(&path) && !self.copies_sources {
                sources += &format!("{version}\t{}\n", shell.root().join(&path).display());
                setup.push(path);
            } else if CPP.is_source(&path) || is_an_input && FileRole::of(&path) != FileRole::Prose
            {
                setup.extend([path, version]);
            }
        }
        Ok((content_id(setup), sources))
    }
}

pub(super) fn place_of(shell: &Shell<'_>, folder: &str) -> String {
    shell.folder().join(folder).display().to_string()
}

/// The script that removes what tests wrote into a build folder.
pub(super) fn cleaner(shell: &Shell<'_>) -> Result<String> {
    shell.provide("cmake/clean.sh", include_str!("clean.sh"))
}
