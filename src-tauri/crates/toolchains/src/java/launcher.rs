//! Finds the Maven or Gradle to run: the release that the project's wrapper names, where that is
//! downloaded, or else the one on PATH. Nothing is run to find it.

use std::path::{Path, PathBuf};

use darner_domain::{Mention, Remedy, Result, pattern};
use darner_sandbox::{Command, Needs, Shell, host};

use super::messages::could_not_fetch;
use crate::adapter::cannot_start;
use crate::site::Site;

pattern!(
    RELEASE = r"(?mR)^\s*distributionUrl\s*[=:].*/(\w[\w.-]*?)(?:-bin|-all)?\.(?:zip|tar\.gz)\s*$"
);
pattern!(VERSION = r"-(\d+\.\d.*)\.jar$");

/// How one build tool is laid out.
pub(super) struct Layout {
    pub(super) title: &'static str,
    pub(super) program: &'static str,
    pub(super) wrapper: &'static str,
    pub(super) wrapper_properties: &'static str,
    /// Names the folder under which the wrapper keeps its downloads.
    pub(super) home_variable: &'static str,
    pub(super) default_home: &'static str,
    /// How the name of a jar in `lib` starts that goes on with the tool's version.
    pub(super) versioned_jar: &'static str,
}

pub(super) struct Launcher {
    layout: &'static Layout,
    /// The release that the wrapper names, such as `gradle-9.3.1`.
    wanted: Option<String>,
    /// The installation's folder. `None` only while preparing, when the wrapper is yet to fetch it.
    pub(super) home: Option<PathBuf>,
    is_wanted: bool,
    is_prepared: bool,
}

impl Launcher {
    pub(super) fn find(site: &Site<'_>, layout: &'static Layout) -> Result<Self> {
        let wanted = site
            .text(layout.wrapper_properties)
            .filter(|_| site.has(layout.wrapper))
            .and_then(|properties| Some(RELEASE.captures(&properties)?[1].to_owned()));
        let downloaded = |home: &Path| unpacked(home, wanted.as_ref()?, layout.program);
        let users = downloaded(&host::folder(layout.home_variable, layout.default_home));
        let prepared = site
            .prepared
            .filter(|_| users.is_none())
            .and_then(downloaded);
        let launcher = Self {
            layout,
            is_wanted: users.is_some() || prepared.is_some(),
            is_prepared: prepared.is_some(),
            home: users.or(prepared).or_else(|| installed(site, layout)),
            wanted,
        };
        match (&launcher.home, &launcher.wanted) {
            (None, Some(release)) if !site.preparing => Err(cannot_start(
                format!("The project's wrapper has not downloaded {release}."),
                ("Let Darner fetch it.", Remedy::Prepare),
            )),
            (None, None) => Err(cannot_start(
                format!(
                    "This is a {0} project, but {0} is not installed.",
                    layout.title
                ),
                format!("Install it, so that `{}` is on PATH.", layout.program),
            )),
            _ => Ok(launcher),
        }
    }

    /// Its folder, unless the project's code wrote that: no path may be taken from such a one.
    pub(super) fn users_home(&self) -> Option<&Path> {
        self.home.as_deref().filter(|_| !self.is_prepared)
    }

    pub(super) fn needs(&self) -> Needs {
        let mut needs = Needs::default();
        if let Some(home) = self.users_home() {
            let parts = ["bin", "boot", "conf", "lib"];
            needs.read.extend(parts.map(|part| home.join(part)));
        }
        needs
            .path
            .extend(self.home.iter().map(|home| home.join("bin")));
        needs
    }

    /// The program, as a person would type it.
    pub(super) fn typed(&self) -> String {
        match self.is_wanted {
            true => format!("./{}", self.layout.wrapper),
            false => self.layout.program.to_owned(),
        }
    }

    pub(super) fn program(&self) -> Command {
        Command::new([self.layout.program])
    }

    /// The program to fetch dependencies with: the wrapper, if it can download its release.
    pub(super) fn fetching_program(&self, shell: &Shell<'_>, store: &Path) -> Result<Command> {
        if self.wanted.is_some() && !self.is_wanted {
            // Git does not always keep a script executable.
            let wrapper = Command::new(["bash", &format!("./{}", self.layout.wrapper)])
                .env(self.layout.home_variable, store.display().to_string());
            let finished = shell.run(wrapper.clone().args(["--version"]))?;
            if finished.succeeded() {
                return Ok(wrapper);
            } else if self.home.is_none() {
                return Err(could_not_fetch("The wrapper", &finished.last_words()));
            }
        }
        Ok(self.program())
    }

    /// A distribution's package may leave the version out of its jars' names; then a digest stands in.
    pub(super) fn version(&self) -> String {
        let libraries = self.home.clone().unwrap_or_default().join("lib");
        let jar = host::names_in(&libraries)
            .into_iter()
            .find(|name| name.starts_with(self.layout.versioned_jar))
            .unwrap_or_default();
        match VERSION.captures(&jar) {
            Some(found) => found[1].to_owned(),
            None => host::stamp(&libraries),
        }
    }

    pub(super) fn note(&self) -> Option<String> {
        let release = self.wanted.as_ref().filter(|_| !self.is_wanted)?;
        Some(format!(
            "The wrapper's {release} is not downloaded, so the {} on PATH is used. {prepare} tries to fetch it.",
            self.layout.title,
            prepare = Mention::Prepare
        ))
    }
}

/// Wrappers unpack to `wrapper/dists/RELEASE[-bin]/HASH[/RELEASE]`.
fn unpacked(home: &Path, release: &str, program: &str) -> Option<PathBuf> {
    ["", "-bin", "-all"]
        .map(|kind| home.join(format!("wrapper/dists/{release}{kind}")))
        .iter()
        .flat_map(|folder| {
            host::names_in(folder)
                .into_iter()
                .map(|hash| folder.join(hash))
        })
        .flat_map(|folder| [folder.join(release), folder])
        .find(|folder| folder.join("bin").join(program).is_file())
}

/// Shims and launch scripts are followed to the installation, which has `lib` beside `bin`.
fn installed(site: &Site<'_>, layout: &Layout) -> Option<PathBuf> {
    let managed = ["mise", "asdf"].into_iter().filter_map(|manager| {
        let manager = host::program(manager).filter(|program| !site.holds(program))?;
        host::ask(&manager, &["which", layout.program], &site.folder()).map(PathBuf::from)
    });
    let has_jars = |home: &PathBuf| {
        let names = host::names_in(&home.join("lib"));
        names
            .iter()
            .any(|name| name.starts_with(layout.versioned_jar))
    };
    host::programs(layout.program)
        .into_iter()
        .chain(managed)
        .filter(|program| !site.holds(program))
        .filter_map(|program| Some(program.canonicalize().ok()?.ancestors().nth(2)?.to_owned()))
        .flat_map(|prefix| [prefix.join("libexec"), prefix.join("maven"), prefix])
        .find(has_jars)
}
