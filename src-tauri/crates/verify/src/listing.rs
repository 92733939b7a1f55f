//! Code that finds files by a pattern or by going through a folder. It passes with fewer files too,
//! so no failure shows that the sandbox lacks one.

use darner_domain::pattern;
use globset::Glob;

pattern!(
    LISTS = r"(?i)glob\w*(?:\.\w+)?\(|iterdir|list_?dir|scandir|read_?dir|walk\w*(?:::new)?\(|Files\.(?:list|find|newDirectoryStream)\(|listFiles"
);
pattern!(DESCENDS = r"(?i)rglob|walk|recursive|\*\*/");
pattern!(STRING = r#""([^"\n]*)"|'([^'\n]*)'|`([^`\n]*)`"#);
pattern!(ENDING = r"^\.\w+$");

/// What the code of one file may list.
pub(crate) struct Listing<'a> {
    own_folder: &'a str,
    /// The parts of the paths in its strings.
    names: Vec<&'a str>,
    /// For the names of files, such as `*.json`.
    patterns: Vec<String>,
    descends: bool,
}

impl<'a> Listing<'a> {
    /// `None` when `code`, the text of `file`, lists nothing.
    pub(crate) fn of(file: &'a str, code: &'a str) -> Option<Self> {
        LISTS.find(code)?;
        let strings = STRING.captures_iter(code).map(|it| it.extract::<1>().1[0]);
        let paths = Vec::from_iter(strings.filter(|it| !it.contains(' ')));
        let pattern = |path: &&str| match split(path).1 {
            ending if ENDING.is_match(ending) && ending == *path => Some(format!("*{ending}")),
            name => name.contains('*').then(|| name.to_owned()),
        };
        Some(Self {
            own_folder: split(file).0,
            names: paths.iter().flat_map(|path| path.split('/')).collect(),
            patterns: paths.iter().filter_map(pattern).collect(),
            descends: DESCENDS.is_match(code),
        })
    }

    /// A `path` that ends in a slash is a whole folder.
    pub(crate) fn may_find(&self, path: &str) -> bool {
        let is_named = |name: &str| !name.is_empty() && self.names.contains(&name);
        let (folder, name) = split(path);
        if name.is_empty() {
            return is_named(split(folder).1);
        }
        let is_hidden = name.starts_with('.');
        let mut fitting = self.patterns.iter().filter(|pattern| {
            is_hidden == pattern.starts_with('.')
                && Glob::new(pattern).is_ok_and(|it| it.compile_matcher().is_match(name))
        });
        if is_named(split(folder).1) || self.descends && folder.split('/').any(is_named) {
            return self.patterns.is_empty() && !is_hidden || fitting.next().is_some();
        }
        let is_near = self.descends || folder.is_empty() || folder == self.own_folder;
        is_near && fitting.any(|pattern| !pattern.trim_matches(['*', '.']).is_empty())
    }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_may_be_found_by_its_folder_or_by_a_pattern() {
        for (code, path, expected) in [
            ("glob.glob('certs/*.pem')", "certs/old.pem", true),
            ("glob.glob('certs/*.pem')", "certs/old.key", false),
            ("glob.glob('certs/*.pem')", "deploy/old.pem", false),
            ("ROOT.rglob('*.pem')", "deploy/old.pem", true),
            ("HERE.glob('*.pem')", "tests/old.pem", true),
            (
                "fs.readdirSync(join(__dirname, '..', 'certs'))",
                "certs/a.pem",
                true,
            ),
            ("fs.readdirSync('certs')", "certs/.DS_Store", false),
            (
                "os.ReadDir(\"certs\"); HasSuffix(n, \".pem\")",
                "certs/a.log",
                false,
            ),
            ("Files.walk(Path.of(\"data\"))", "data/2024/all.csv", true),
            ("fs::read_dir(\"local_cases\")", "local_cases/", true),
            ("tmp.glob('*')", "notes.pem", false),
            ("open('certs/a.pem')", "certs/b.pem", false),
        ] {
            let listing = Listing::of("tests/test_certs.py", code);
            let found = listing.is_some_and(|it| it.may_find(path));
            assert_eq!(found, expected, "{code} {path}");
        }
    }
}
