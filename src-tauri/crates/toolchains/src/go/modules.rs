//! Reads `go.mod` and `go.work`, which must be known before any command runs.

use std::path::Path;

use darner_domain::SourceTree;
use darner_sandbox::host;

use crate::site::Site;

/// One module, or those of a workspace.
pub(super) struct Modules {
    /// Relative to the package: empty, or else with a trailing slash.
    pub(super) folders: Vec<String>,
    /// Whether a tracked `go.work` uses them.
    pub(super) in_workspace: bool,
    pub(super) is_vendored: bool,
    /// Of `go.work` and each `go.mod`.
    texts: Vec<String>,
}

impl Modules {
    pub(super) fn read(site: &Site<'_>) -> Option<Self> {
        let work = site.text("go.work");
        let folders = match &work {
            Some(work) => used_folders(work, "").collect(),
            None => site.has("go.mod").then(|| vec![String::new()])?,
        };
        let nearest = |above| Some((above, site.tree.text(&format!("{above}go.work"))?));
        let is_used = site
            .upwards()
            .find_map(nearest)
            .is_some_and(|(above, text)| {
                used_folders(&text, above).any(|folder| folder == site.package)
            });
        let manifests = folders
            .iter()
            .filter_map(|folder| site.text(&format!("{folder}go.mod")));
        Some(Self {
            in_workspace: work.is_some() || is_used,
            is_vendored: site.has("vendor/modules.txt"),
            texts: work.into_iter().chain(manifests).collect(),
            folders,
        })
    }

    /// `./...` stops at a nested module, even one of the same workspace.
    pub(super) fn patterns(&self) -> Vec<String> {
        let folders = self.folders.iter();
        folders.map(|folder| format!("./{folder}...")).collect()
    }

    /// Each required module as its folder in a module cache.
    pub(super) fn required(&self) -> Vec<String> {
        let requirements = self.all("require");
        requirements
            .map(|words| in_a_cache(&words.join("@")))
            .collect()
    }

    /// As `PATH@VERSION`, those that its own code imports and that have to be downloaded.
    pub(super) fn direct(&self) -> Vec<String> {
        let at_hand = self.all("replace").chain(self.all("module"));
        let at_hand: Vec<_> = at_hand
            .filter_map(|words| words.into_iter().next())
            .collect();
        let lines = self.texts.iter().flat_map(|text| text.lines());
        let lines: Vec<_> = lines.filter(|line| !line.contains("// indirect")).collect();
        directives(&lines.join("\n"), "require")
            .into_iter()
            .filter(|words| words.first().is_some_and(|path| !at_hand.contains(path)))
            .map(|words| words.join("@"))
            .collect()
    }

    /// The versions of Go that are named by `go` or by `toolchain` lines.
    pub(super) fn versions(&self, verb: &'static str) -> impl Iterator<Item = Version> {
        self.all(verb).filter_map(|words| version(words.first()?))
    }

    fn all(&self, verb: &'static str) -> impl Iterator<Item = Vec<String>> {
        self.texts
            .iter()
            .flat_map(move |text| directives(text, verb))
    }
}

pub(super) fn in_a_cache(module: &str) -> String {
    let escaped = |letter: char| match letter.is_ascii_uppercase() {
        true => format!("!{}", letter.to_ascii_lowercase()),
        false => letter.to_string(),
    };
    module.chars().map(escaped).collect()
}

pub(super) type Version = [u32; 3];

/// From `1.21`, `go1.21.3` or `go1.22rc1`.
pub(super) fn version(text: &str) -> Option<Version> {
    let text = text.trim_start_matches("go");
    let numeric = text
        .split(|it: char| !it.is_ascii_digit() && it != '.')
        .next()?;
    let mut numbers = numeric.split('.').map_while(|number| number.parse().ok());
    Some([
        numbers.next()?,
        numbers.next()?,
        numbers.next().unwrap_or(0),
    ])
}

/// The modules that a `go.work` in the folder `at` uses, but for any that lie above it.
fn used_folders(work: &str, at: &str) -> impl Iterator<Item = String> {
    directives(work, "use")
        .into_iter()
        .filter_map(move |words| {
            let folder = host::normalized(&Path::new(at).join(words.first()?));
            match folder.to_str()? {
                "." => Some(String::new()),
                _ if folder.is_absolute() || folder.starts_with("..") => None,
                inside => Some(format!("{inside}/")),
            }
        })
}

/// The arguments of each use of `verb`, on its own line or in a block.
fn directives(text: &str, verb: &str) -> Vec<Vec<String>> {
    let mut found = Vec::new();
    let mut block = None;
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or(line).replace('(', " (");
        let words = shlex::split(code.trim()).unwrap_or_default();
        match (&block, words.as_slice()) {
            (_, []) => {}
            (None, [name, opening]) if opening == "(" => block = Some(name.clone()),
            (Some(_), [closing]) if closing == ")" => block = None,
            (Some(name), arguments) | (None, [name, arguments @ ..]) => {
                found.extend((name == verb).then(|| arguments.to_vec()));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workspace_lists_folders_by_line_or_in_blocks() {
        let work = "go 1.22\r\nuse .\r\nuse (\r\n\t./api // served\r\n\t\"my cli/\"\r\n\t../out\r\n)\r\n\
                    replace (\n\tuse => ./x\n)\n";
        let folders: Vec<_> = used_folders(work, "").collect();
        assert_eq!(folders, ["", "api/", "my cli/"]);
    }
}
