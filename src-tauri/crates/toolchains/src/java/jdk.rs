//! Finds the JDK.

use std::path::{Path, PathBuf};

use darner_domain::Result;
use darner_sandbox::{Needs, host};

use crate::adapter::cannot_start;
use crate::site::Site;

pub(super) struct Jdk {
    home: PathBuf,
    pub(super) version: String,
}

impl Jdk {
    /// `chosen` is the home that the user gave to the build tool.
    pub(super) fn find(site: &Site<'_>, chosen: Option<PathBuf>) -> Result<Self> {
        let homes = [chosen, std::env::var_os("JAVA_HOME").map(Into::into)];
        let named = homes.into_iter().flatten().map(|it| it.join("bin/java"));
        let programs = named.chain(host::programs("java"));
        programs
            .filter(|java| java.is_absolute() && !site.holds(java))
            .find_map(|java| Self::behind(&java, &site.folder()))
            .ok_or_else(|| {
                cannot_start(
                    "This is a Java project, but no JDK is installed.",
                    "Install a JDK, and put it on PATH or in JAVA_HOME.",
                )
            })
    }

    /// `java` may be a version manager's shim, so only the JVM knows where it lies.
    fn behind(java: &Path, folder: &Path) -> Option<Self> {
        let script = r#""$0" -XshowSettings:properties -version 2>&1"#;
        let settings = host::ask(
            Path::new("/bin/sh"),
            &["-c", script, java.to_str()?],
            folder,
        )?;
        let property = |name: &str| {
            let mut lines = settings.lines();
            lines.find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "))
        };
        let runtime = property("java.home")?;
        let home = PathBuf::from(runtime.strip_suffix("/jre").unwrap_or(runtime));
        let version = property("java.runtime.version")?.to_owned();
        home.join("bin/javac")
            .exists()
            .then_some(Self { home, version })
    }

    /// That takes Java 17, and the archive of the JDK's own classes.
    pub(super) fn can_archive_classes(&self) -> bool {
        let major = self.version.split(['.', '+', '-']).next();
        major.and_then(|it| it.parse::<u32>().ok()) >= Some(17)
            && self.home.join("lib/server/classes.jsa").exists()
    }

    pub(super) fn needs(&self) -> Needs {
        let mut needs = Needs::default();
        needs.read.insert(self.home.clone());
        // A JDK inside a prefix, such as conda's, links to the libraries beside it.
        let libraries = self.home.parent().filter(|folder| folder.ends_with("lib"));
        needs.read.extend(libraries.map(Into::into));
        needs.path.push(self.home.join("bin"));
        needs.set("JAVA_HOME", self.home.display().to_string());
        needs.inherit(&["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"]);
        needs
    }
}

/// For a JVM that lives a few seconds, the optimising compiler costs more than it saves.
pub(super) const SHORT_LIVED_JVM: &str = "-XX:TieredStopAtLevel=1 -XX:-UsePerfData";
