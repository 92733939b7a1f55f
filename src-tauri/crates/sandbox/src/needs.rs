use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use darner_domain::content_id;

use crate::{host, user_settings};

/// What a toolchain must find in the sandbox, besides the system's folders and the tree.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// Toolchains and package caches, read-only at their own paths. Absent ones are passed over.
    pub read: BTreeSet<PathBuf>,
    /// The same, but taking writes that are thrown away, where the sandbox has overlays.
    pub layered: BTreeSet<PathBuf>,
    /// Files shown with this content instead of their own, to keep credentials out.
    pub masked: BTreeMap<PathBuf, String>,
    /// Searched before the system's folders.
    pub path: Vec<PathBuf>,
    pub env: BTreeMap<String, String>,
    /// Variables that the repository sets. They could make a program load its code, so they
    /// take effect only inside the sandbox.
    pub declared: BTreeMap<String, String>,
    /// The user's settings that came in, by name. A proof is bound to them.
    pub inherited: BTreeMap<String, String>,
    /// Variables that a tool sets in the user's own runs, and that wait for `darner allow --env`.
    pub withheld: BTreeMap<String, String>,
    /// Variables that are set to where commands see a cache, each with the cache's name.
    pub cache_variables: BTreeMap<String, String>,
    pub installed: Vec<Installed>,
    pub caches: Vec<Cache>,
}

/// A file or folder that git does not track, shown in the tree. Writes never reach it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Installed {
    /// Relative to the repository's root.
    pub at: String,
    pub from: PathBuf,
    /// Folders inside it to which tools insist on writing.
    pub scratch: Vec<&'static str>,
    /// Changes when the content does. Needed only with `scratch`.
    pub stamp: String,
}

/// A build folder of Darner's own that is kept between runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cache {
    /// Unique in the project, and fit for a folder's name.
    pub name: String,
    /// Where in the tree it appears; without it, only at `Shell::cache`.
    pub at: Option<String>,
    /// Folders that are copied in when the cache is new, each with its place inside the cache.
    pub seeds: Vec<(PathBuf, String)>,
}

impl Needs {
    /// Tests in any language may ask for these.
    pub fn of_any_run() -> Self {
        let mut needs = Self::default();
        needs.inherit(&["CI", "TZ"]);
        needs
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.env.insert(name.to_owned(), value.into());
    }

    /// Takes the user's values of variables that change how tools build and test.
    pub fn inherit(&mut self, names: &[&str]) {
        for name in names {
            if let Some(options) = user_settings::options(name) {
                let own = self.env.entry((*name).to_owned()).or_default();
                *own = format!("{own} {options}").trim_start().to_owned();
                self.inherited.insert((*name).to_owned(), options);
            }
        }
    }

    /// The same for a file of the user's, which is shown with `content`.
    pub fn inherit_file(&mut self, file: PathBuf, content: String) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let digest = self.inherited.entry(format!("your {name}")).or_default();
        *digest = content_id([&*digest, &content]);
        self.masked.insert(file, content);
    }

    /// Adds what `other` needs. Where they disagree, `self` wins.
    pub fn merge(&mut self, other: Self) {
        self.read.extend(other.read);
        self.layered.extend(other.layered);
        self.masked.extend(other.masked);
        self.inherited.extend(other.inherited);
        self.withheld.extend(other.withheld);
        self.cache_variables.extend(other.cache_variables);
        self.path.extend(other.path);
        for (name, value) in other.env {
            self.env.entry(name).or_insert(value);
        }
        for installed in other.installed {
            if self.installed.iter().all(|ours| ours.at != installed.at) {
                self.installed.push(installed);
            }
        }
        for cache in other.caches {
            if self.caches.iter().all(|ours| ours.name != cache.name) {
                self.caches.push(cache);
            }
        }
    }
}

/// Makes the program that starts a command line available, wherever the user installed it.
pub fn program_needs(line: &str) -> Needs {
    let words = shlex::split(line).unwrap_or_default();
    let name = words.iter().find(|word| !word.contains('='));
    // A path would let a repository choose which of the user's files come into the sandbox.
    let program = name
        .filter(|name| !name.contains('/'))
        .and_then(|name| host::program(name));
    let mut needs = Needs::default();
    if let Some(program) = program {
        needs.read.extend(host::installation(&program));
        needs.path.extend(program.parent().map(Into::into));
    }
    needs
}
