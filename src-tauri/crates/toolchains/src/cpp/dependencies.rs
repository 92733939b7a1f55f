//! The sources that FetchContent would download: those that the user's build or `prepare` has fetched.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darner_domain::{Error, ErrorCode, Result, content_id};
use darner_sandbox::{Command, Needs, Shell, host};

use super::build::Build;
use super::build_folder::BuildFolder;
use super::lists::Lists;
use crate::site::Site;

/// In the store. It holds a digest of the declarations that were fetched.
const FETCHED_FOR: &str = "declarations";

/// Keeps only the sources. `$1` is the store, and `$2` the digest.
const FETCH: &str = r#"store=$1 digest=$2
shift 2
cmake "$@" -B "$store/build" "-DFETCHCONTENT_BASE_DIR=$store/_deps" || exit
rm -rf "$store/build" "$store"/_deps/*-build "$store"/_deps/*-subbuild
printf %s "$digest" >"$store/declarations""#;

/// By name in lower case.
type Declarations = BTreeMap<String, Declaration>;

struct Declaration {
    arguments: Vec<String>,
    is_always_needed: bool,
}

pub(super) struct Dependencies {
    declared: Declarations,
    /// By name in lower case.
    sources: BTreeMap<String, PathBuf>,
}

impl Dependencies {
    pub(super) fn find(site: &Site<'_>, lists: &Lists, folder: Option<&BuildFolder>) -> Self {
        let declared = declarations(lists);
        let is_current = |store: &&Path| {
            std::fs::read_to_string(store.join(FETCHED_FOR)).is_ok_and(|it| it == digest(&declared))
        };
        let own = folder.map(|it| site.root.join(&it.path));
        let places = own
            .as_deref()
            .into_iter()
            .chain(site.prepared.filter(is_current));
        let mut sources = BTreeMap::new();
        for place in places
            .map(|it| it.join("_deps"))
            .filter(|it| !it.is_symlink())
        {
            for entry in host::names_in(&place) {
                let source = place.join(&entry);
                // A download that failed leaves an empty folder.
                let is_there = !source.is_symlink() && !host::names_in(&source).is_empty();
                let name = entry.strip_suffix("-src").filter(|_| is_there);
                sources.extend(name.map(|name| (name.to_owned(), source)));
            }
        }
        Self { declared, sources }
    }

    pub(super) fn needs(&self, site: &Site<'_>) -> Needs {
        let mut needs = Needs::default();
        for source in self.sources.values() {
            match source.strip_prefix(site.root).ok().and_then(Path::to_str) {
                Some(inside) => needs.installed.push(site.installed(inside)),
                None => drop(needs.layered.insert(source.clone())),
            }
        }
        needs
    }

    pub(super) fn options(&self) -> Vec<String> {
        let option = |(name, source): (&String, &PathBuf)| {
            let (name, source) = (name.to_uppercase(), source.display());
            format!("-DFETCHCONTENT_SOURCE_DIR_{name}={source}")
        };
        self.sources.iter().map(option).collect()
    }

    pub(super) fn stamps(&self) -> impl Iterator<Item = (String, String)> {
        self.sources.iter().map(|(name, source)| {
            let entries = host::names_in(source).into_iter().filter(|it| it != ".git");
            let stamps = entries.map(|it| host::stamp(&source.join(it)));
            (name.clone(), content_id(stamps))
        })
    }

    pub(super) fn lacking(&self) -> Vec<String> {
        let needed = self.declared.iter().filter(|it| it.1.is_always_needed);
        let names = needed.map(|it| it.0.clone());
        names.filter(|it| !self.sources.contains_key(it)).collect()
    }

    /// About sources in the user's build folder that were fetched for another version.
    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        self.sources.iter().filter_map(|(name, source)| {
            let script = source.with_file_name(format!("{name}-subbuild/CMakeLists.txt"));
            let fetched = std::fs::read_to_string(script).ok()?;
            let mut arguments = self.declared.get(name)?.arguments.windows(2);
            let wanted = &arguments.find(|it| it[0] == "GIT_TAG" || it[0] == "URL")?[1];
            (!wanted.contains('$') && !fetched.contains(wanted)).then(|| {
                format!("The {name} in your build folder is not the version that the project declares. Run CMake there again.")
            })
        })
    }

    /// Why a patch with these lists would be tested with other sources than it declares.
    pub(super) fn changed_in(&self, lists: &Lists) -> Option<String> {
        let is_new = |(name, new): &(String, Declaration)| match self.declared.get(name) {
            Some(old) => old.arguments != new.arguments,
            None => true,
        };
        let (name, _) = declarations(lists).into_iter().find(is_new)?;
        Some(format!(
            "The patch changes how {name} is fetched, and tests run offline with the sources from before."
        ))
    }

    pub(super) fn fetch(&self, shell: &Shell<'_>, store: &Path, build: &Build) -> Result<()> {
        if self.declared.is_empty() {
            return Ok(());
        }
        let store = store.display().to_string();
        let command = Command::new(["sh", "-c", FETCH, "sh", &store, &digest(&self.declared)]);
        let finished = shell.run(command.args(["-G", build.generator]).args(&build.options))?;
        match finished.succeeded() {
            true => Ok(()),
            false => Err(Error::new(
                ErrorCode::TestsCannotStart,
                format!(
                    "CMake could not fetch the dependencies:\n{}",
                    finished.last_words()
                ),
                "Configure the project yourself. Darner uses the sources in your build folder.",
            )),
        }
    }
}

fn declarations(lists: &Lists) -> Declarations {
    let mut all = Declarations::new();
    for call in lists.calls() {
        let name = match (call.command.as_str(), call.arguments.as_slice()) {
            ("cpmaddpackage", [key, name, ..]) if key == "NAME" => name,
            ("fetchcontent_declare" | "cpmaddpackage", [name, ..]) => name,
            _ => continue,
        };
        let has = |word: &str| call.arguments.iter().any(|it| it == word);
        let is_remote = has("GIT_REPOSITORY") || call.arguments.iter().any(|it| it.contains("://"));
        let known = all.entry(name.to_lowercase()).or_insert(Declaration {
            arguments: Vec::new(),
            is_always_needed: is_remote && !call.is_in_a_branch && !has("FIND_PACKAGE_ARGS"),
        });
        known
            .arguments
            .extend(call.arguments.iter().map(|it| expanded(it, lists)));
    }
    all
}

/// A version is often kept in a variable of its own.
fn expanded(argument: &str, lists: &Lists) -> String {
    let settings = lists.calls().filter(|it| it.command == "set");
    settings.fold(argument.to_owned(), |text, call| {
        match call.arguments.as_slice() {
            [name, value, ..] if text.contains('$') => text.replace(&format!("${{{name}}}"), value),
            _ => text,
        }
    })
}

fn digest(declared: &Declarations) -> String {
    content_id(declared.values().flat_map(|it| &it.arguments))
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    #[test]
    fn a_patch_to_a_version_is_noticed_also_through_a_variable() {
        let lists = |version: &str, more: &str| {
            let text = format!(
                "set(TAG {version})\nFetchContent_Declare(Fmt GIT_REPOSITORY x GIT_TAG ${{TAG}})\n\
                 if(A)\nFetchContent_Declare(zip URL https://example.com/z)\nendif()\n{more}"
            );
            Lists::read(&MemoryTree::of(&[("CMakeLists.txt", &text)]), "")
        };
        let base = Dependencies {
            declared: declarations(&lists("1", "")),
            sources: BTreeMap::new(),
        };
        assert_eq!(base.lacking(), ["fmt"]);
        assert_eq!(base.changed_in(&lists("1", "add_library(a a.c)")), None);
        assert!(base.changed_in(&lists("2", "")).unwrap().contains("fmt"));
    }
}
