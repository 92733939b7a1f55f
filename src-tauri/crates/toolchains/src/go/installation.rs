//! Finds the Go toolchain and the user's settings for it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darner_domain::{Result, content_id};
use darner_sandbox::{Cache, Needs, host, user_settings};

use super::arguments::is_dropped;
use super::downloads::cache_in;
use super::modules::{Modules, Version, version};
use crate::adapter::cannot_start;
use crate::site::Site;

/// One for the whole repository: Go finds its entries by content.
pub(super) const BUILD_CACHE: &str = "go-build";

/// Copying a larger build cache takes longer than compiling the standard library.
const LARGEST_SEED: u64 = 1 << 30;

const ASKED: [&str; 13] = [
    "GOROOT",
    "GOVERSION",
    "GOMODCACHE",
    "GOCACHE",
    "GOFLAGS",
    "CGO_ENABLED",
    "GOEXPERIMENT",
    "GOARCH",
    "GOPROXY",
    "GOSUMDB",
    "GOPRIVATE",
    "GONOPROXY",
    "GONOSUMDB",
];

pub(super) struct Installation {
    root: PathBuf,
    version: String,
    settings: BTreeMap<String, String>,
    /// Whether the project needs a newer Go, and the user lets Go download one.
    pub(super) may_upgrade: bool,
}

impl Installation {
    pub(super) fn find(site: &Site<'_>, modules: &Modules) -> Result<Self> {
        let absent = || {
            cannot_start(
                "This is a Go module, but Go is not installed.",
                "Install Go, and put `go` on your PATH.",
            )
        };
        let go = host::program("go").filter(|go| !site.holds(go));
        let go = go.ok_or_else(absent)?;
        let settings = settings(&go, &site.folder()).ok_or_else(absent)?;
        let setting = |name: &str| settings.get(name).cloned().unwrap_or_default();
        let mut found = Self {
            root: setting("GOROOT").into(),
            version: setting("GOVERSION"),
            may_upgrade: false,
            settings,
        };
        let own = version(&found.version);
        let least = modules.versions("go").max();
        let preferred = modules.versions("toolchain").max().max(least);
        let caches = [Some(found.module_cache()), site.prepared.map(cache_in)];
        let downloaded = downloaded_toolchains(caches.into_iter().flatten());
        let newer =
            |wanted: Option<Version>| downloaded.range(wanted.filter(|_| wanted > own)?..).next();
        if let Some((numbers, root)) = newer(preferred).or_else(|| newer(least)) {
            found.version = numbers.map(|number| number.to_string()).join(".");
            found.root.clone_from(root);
        } else if least > own {
            let choice = host::ask(&go, &["env", "GOTOOLCHAIN"], Path::new("/"));
            found.may_upgrade = choice.is_some_and(|choice| choice.ends_with("auto"));
        }
        Ok(found)
    }

    pub(super) fn setting(&self, name: &str) -> &str {
        self.settings.get(name).map_or("", String::as_str)
    }

    pub(super) fn module_cache(&self) -> PathBuf {
        self.setting("GOMODCACHE").into()
    }

    /// The user's settings that decide what is compiled.
    fn build_settings(&self) -> [(&'static str, String); 4] {
        let flags = user_settings::usable_options(self.setting("GOFLAGS"));
        // The sandbox's `.git` is not one that Go could stamp a program from.
        let flags = flags
            .split_whitespace()
            .filter(|flag| !is_dropped(flag))
            .chain(["-buildvcs=false"]);
        [
            ("GOFLAGS", flags.collect::<Vec<_>>().join(" ")),
            ("CGO_ENABLED", self.setting("CGO_ENABLED").to_owned()),
            ("GOEXPERIMENT", self.setting("GOEXPERIMENT").to_owned()),
            ("GOARCH", self.setting("GOARCH").to_owned()),
        ]
    }

    pub(super) fn tools(&self) -> BTreeMap<String, String> {
        let settings = content_id(self.build_settings().map(|(_, value)| value));
        let version = self.version.trim_start_matches("go").to_owned();
        [("go".to_owned(), version), ("go env".to_owned(), settings)].into()
    }

    pub(super) fn needs(&self, site: &Site<'_>) -> Needs {
        let mut needs = Needs::default();
        needs.read.insert(self.root.clone());
        needs.path.push(self.root.join("bin"));
        needs.set("GOTOOLCHAIN", "local");
        needs.inherit(&["GODEBUG", "GORACE", "GOMAXPROCS"]);
        for (name, value) in self.build_settings() {
            needs.set(name, value);
        }
        let built = PathBuf::from(self.setting("GOCACHE"));
        let is_seed = built.is_absolute() && !site.holds(&built) && size_of(&built) <= LARGEST_SEED;
        needs
            .cache_variables
            .insert("GOCACHE".to_owned(), BUILD_CACHE.to_owned());
        needs.caches.push(Cache {
            name: BUILD_CACHE.to_owned(),
            at: None,
            seeds: is_seed
                .then(|| (built, String::new()))
                .into_iter()
                .collect(),
        });
        needs
    }
}

/// A version manager chooses by folder, but Go must not fetch or run what a `go.mod` there names.
fn settings(go: &Path, folder: &Path) -> Option<BTreeMap<String, String>> {
    let words = [
        "GOTOOLCHAIN=local",
        "GOWORK=off",
        go.to_str()?,
        "env",
        "-json",
    ];
    let answer = host::ask(
        &host::program("env")?,
        &[&words[..], &ASKED].concat(),
        folder,
    )?;
    serde_json::from_str(&answer).ok()
}

/// The toolchains that Go has downloaded as modules.
fn downloaded_toolchains(caches: impl Iterator<Item = PathBuf>) -> BTreeMap<Version, PathBuf> {
    let mut found = BTreeMap::new();
    for folder in caches.map(|cache| cache.join("golang.org")) {
        for name in host::names_in(&folder) {
            let numbers = name.strip_prefix("toolchain@v0.0.1-").and_then(version);
            found.extend(numbers.map(|numbers| (numbers, folder.join(&name))));
        }
    }
    found
}

/// Estimated from a sixteenth of the 256 folders over which a build cache is spread.
fn size_of(cache: &Path) -> u64 {
    let folders = (0..16).filter_map(|number| cache.join(format!("{number:02x}")).read_dir().ok());
    let files = folders
        .flatten()
        .filter_map(|entry| entry.ok()?.metadata().ok());
    16 * files.map(|file| file.len()).sum::<u64>()
}
