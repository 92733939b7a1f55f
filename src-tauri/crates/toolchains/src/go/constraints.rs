//! Finds the build tags and platforms that compile the files which a patch affects.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::Peekable;

use darner_domain::pattern;

use crate::variant::{Change, Variant};

pattern!(BUILD_LINE = r"(?m)^//go:build (.+)");
pattern!(TOKEN = r"[\w.]+|&&|\|\||[!()]");

const SYSTEMS: &str = "linux windows darwin freebsd openbsd netbsd dragonfly solaris illumos aix \
    plan9 android ios js wasip1";
const PROCESSORS: &str =
    "amd64 arm64 386 arm riscv64 ppc64 ppc64le s390x mips mipsle mips64 mips64le loong64 wasm";
/// Each further tag doubles the combinations to try.
const MOST_TAGS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Setting {
    system: &'static str,
    processor: &'static str,
    cgo: bool,
    tags: Vec<String>,
}

pub(super) fn variants(change: &Change<'_>, modules: &[String]) -> Vec<Variant> {
    let mut folders: BTreeMap<Setting, BTreeSet<String>> = BTreeMap::new();
    let paths = change.patched.paths();
    let all_modules: Vec<_> = (paths.iter())
        .filter_map(|it| it.strip_suffix("go.mod")?.strip_prefix(change.folder))
        .collect();
    for path in &paths {
        let Some(inner) = path
            .strip_prefix(change.folder)
            .filter(|it| it.ends_with(".go"))
        else {
            continue;
        };
        let (folder, name) = inner.rsplit_once('/').unwrap_or(("", inner));
        let holders = all_modules
            .iter()
            .copied()
            .filter(|module| inner.starts_with(module));
        let module = holders.max_by_key(|module| module.len());
        let is_passed_over =
            |part: &str| part.starts_with(['.', '_']) || ["testdata", "vendor"].contains(&part);
        if inner.split('/').any(is_passed_over) || !modules.iter().any(|it| Some(&**it) == module) {
            continue;
        }
        let text = change.patched.text(path).unwrap_or_default();
        let setting = setting_for(&constraint_of(name, &text)).filter(|it| *it != Setting::host());
        if let Some(setting) = setting.filter(|_| change.affects(path, &text, &(0..text.len()))) {
            folders
                .entry(setting)
                .or_default()
                .insert(format!("./{folder}"));
        }
    }
    let variant = |(setting, folders): (Setting, BTreeSet<String>)| setting.variant(folders);
    folders.into_iter().map(variant).collect()
}

/// From the file's `//go:build` line and the end of its name.
fn constraint_of(name: &str, text: &str) -> String {
    let header = text.split("\npackage ").next().unwrap_or(text);
    let line = BUILD_LINE
        .captures(header)
        .map(|found| format!("({})", &found[1]));
    let stem = name.trim_end_matches(".go").trim_end_matches("_test");
    let mut parts: Vec<_> = stem.split('_').skip(1).collect();
    let processor = parts.pop_if(|part| is_in(PROCESSORS, part));
    let system = parts.pop_if(|part| is_in(SYSTEMS, part));
    let terms = line.as_deref().into_iter().chain(system).chain(processor);
    Vec::from_iter(terms).join(" && ")
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

/// The setting nearest to this machine's that meets `constraint`.
fn setting_for(constraint: &str) -> Option<Setting> {
    let tokens: Vec<_> = TOKEN.find_iter(constraint).map(|it| it.as_str()).collect();
    let host = Setting::host();
    if tokens.is_empty() {
        return Some(host);
    }
    // `ignore` and `tools` mark files that are no part of any build.
    let is_tag = |word: &&str| {
        word.starts_with(char::is_alphanumeric)
            && !host.has(word)
            && !is_in(SYSTEMS, word)
            && !is_in(PROCESSORS, word)
            && !is_in("ignore tools unix gccgo", word)
    };
    let tags: Vec<_> = tokens
        .iter()
        .copied()
        .filter(is_tag)
        .take(MOST_TAGS)
        .collect();
    let processors = || {
        [host.processor]
            .into_iter()
            .chain(PROCESSORS.split_whitespace())
    };
    for system in [host.system].into_iter().chain(SYSTEMS.split_whitespace()) {
        let fits = |it: &&str| (*it == "wasm") == is_in("js wasip1", system);
        for processor in processors().filter(fits) {
            let is_host = (system, processor) == (host.system, host.processor);
            for cgo in [is_host, false] {
                for chosen in 0..1usize << tags.len() {
                    let tags = tags
                        .iter()
                        .enumerate()
                        .filter(|(bit, _)| chosen >> bit & 1 == 1);
                    let setting = Setting {
                        system,
                        processor,
                        cgo,
                        tags: tags.map(|(_, tag)| (*tag).to_owned()).collect(),
                    };
                    if setting.meets_any(&mut tokens.iter().copied().peekable()) {
                        return Some(setting);
                    }
                }
            }
        }
    }
    None
}

impl Setting {
    fn host() -> Self {
        Self {
            system: if cfg!(target_os = "macos") {
                "darwin"
            } else {
                "linux"
            },
            processor: if cfg!(target_arch = "aarch64") {
                "arm64"
            } else {
                "amd64"
            },
            cgo: true,
            tags: Vec::new(),
        }
    }

    fn has(&self, word: &str) -> bool {
        match word {
            "cgo" => self.cgo,
            "gc" => true,
            "unix" => !is_in("windows plan9 js wasip1", self.system),
            _ => {
                [self.system, self.processor].contains(&word)
                    || word.starts_with("go1.")
                    || self.tags.iter().any(|tag| tag == word)
            }
        }
    }

    fn meets_any<'a>(&self, tokens: &mut Peekable<impl Iterator<Item = &'a str>>) -> bool {
        let mut any = false;
        loop {
            let mut all = self.meets_one(tokens);
            while tokens.next_if_eq(&"&&").is_some() {
                all &= self.meets_one(tokens);
            }
            any |= all;
            if tokens.next_if_eq(&"||").is_none() {
                return any;
            }
        }
    }

    fn meets_one<'a>(&self, tokens: &mut Peekable<impl Iterator<Item = &'a str>>) -> bool {
        match tokens.next() {
            Some("!") => !self.meets_one(tokens),
            Some("(") => self.meets_any(tokens) & tokens.next().is_some(),
            word => word.is_some_and(|word| self.has(word)),
        }
    }

    fn variant(self, folders: BTreeSet<String>) -> Variant {
        let host = Self::host();
        let env = [
            ("GOOS", self.system, self.system != host.system),
            ("GOARCH", self.processor, self.processor != host.processor),
            ("CGO_ENABLED", "0", !self.cgo),
        ];
        let env = env.into_iter().filter(|(.., differs)| *differs);
        let env: Vec<_> = env
            .map(|(name, value, _)| (name, value.to_owned()))
            .collect();
        let tags = (!self.tags.is_empty()).then(|| format!("-tags={}", self.tags.join(",")));
        let words = env.iter().map(|(name, value)| format!("{name}={value}"));
        Variant {
            name: format!("`{}`", Vec::from_iter(words.chain(tags.clone())).join(" ")),
            arguments: tags.into_iter().chain(folders).collect(),
            env,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constraint_gives_the_nearest_setting_that_meets_it() {
        for (name, line, expected) in [
            ("a.go", "", "``"),
            ("windows.go", "unix && !race && go1.21", "``"),
            (
                "a_test.go",
                "integration && (db || !slow)",
                "`-tags=integration`",
            ),
            ("a.go", "!cgo", "`CGO_ENABLED=0`"),
            ("a_windows_test.go", "", "`GOOS=windows CGO_ENABLED=0`"),
            (
                "a.go",
                "!unix && pro",
                "`GOOS=windows CGO_ENABLED=0 -tags=pro`",
            ),
            ("a.go", "js && wasm", "`GOOS=js GOARCH=wasm CGO_ENABLED=0`"),
            ("a.go", "ignore", "none"),
        ] {
            let text = format!("//go:build {line}\n\npackage a\n");
            let setting = setting_for(&constraint_of(name, &text));
            let name = setting.map(|it| it.variant(BTreeSet::new()).name);
            assert_eq!(name.as_deref().unwrap_or("none"), expected, "{line}");
        }
    }
}
