//! What the user's own test run has and the sandbox lacks, and whether a test depends on it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use darner_domain::{Failure, FailureKind, Mention, Permission, Wanted, pattern};
use darner_redact::detect::is_secret_file;
use darner_sandbox::{Needs, Policy, host};
use darner_syntax::{Language, TestFiles, is_test_path};
use darner_toolchains::is_local_state;

use crate::beside::names::{OUTPUTS, is_listed, name_of};
use crate::environmental::Lack;
use crate::listing::Listing;

pattern!(
    NOT_FOUND = r"(?i)no such file|not ?found|ENOENT|cannot (?:find|open|import)|no module named|failed to (?:resolve|load)|does not exist|could(?: not|n't) (?:read|find)|is not in std|no required module"
);
pattern!(ASSIGNED = r"(?m)^\s*(?:export\s+)?([A-Za-z_]\w{2,})\s*=");
pattern!(LACKS_A_SETTING = r"(?i)required|missing|not (?:set|defined|found)|must be");
pattern!(HAS_NO_VALUE = r"None|undefined|null|NotPresent|empty");
pattern!(ABSOLUTE_PATH = r#"(?:^|[\s'"`(=])(/[^\s'"`):,]+)"#);
pattern!(
    STRING_OR_IMPORT = r#"(?m)"[^"\n]*"|'[^'\n]*'|`[^`\n]*`|^\s*(?:from|import|(?:pub )?mod) .*"#
);
pattern!(
    OPENS_A_FILE = r"(?i)open|path|join|exists|read|require|import|\bmod\b|glob|dir|file|stat\b|load|include|resource"
);
pattern!(
    SKIPS_WITHOUT_A_SERVER = r"(?:onnect\w*|\.Dial\w*|\.Ping\w*|urlopen)\((?:[^\n]*\n){0,4}[^\n]*(?i:skip)|(?i:skip\w*\([^\n]*(?:reachable|can_?connect|is_?running|has_?network))"
);
// A check whose first statement leaves the test, which then passes with nothing done.
pattern!(
    LEAVES_EARLY = r"(?m)(?:^.*\n)?^\s*(?:if\b|let .* else\b).*(?:\n.*){0,2}?\breturn(?: Ok\(\(\)\))?\s*(?:[;}]|$)"
);
pattern!(
    READS_VARIABLE = r#"(?i:environ|getenv|lookupenv|env::var(?:_os)?|env!|\benv)\W{1,4}(?:get\W{1,3})?([A-Za-z_]\w+)|['"]([A-Z][A-Z0-9]*_[A-Z0-9_]+)['"]"#
);

/// A test that names one of these most likely writes it.
const SCRATCH: &str = "coverage htmlcov tmp temp log logs";
/// The sandbox sets these itself, or they describe only the terminal and the session.
const SESSION_VARIABLES: &str = "PATH HOME TMPDIR LANG CI PWD OLDPWD USER LOGNAME SHELL SHLVL TERM \
    COLORTERM COLUMNS LINES NO_COLOR FORCE_COLOR EDITOR PAGER HOSTNAME VIRTUAL_ENV LC_ALL LC_CTYPE";

#[derive(Default)]
pub(crate) struct LeftOut {
    root: PathBuf,
    /// Files and folders of the checkout that git does not track. Folders end in a slash.
    paths: Vec<String>,
    /// Those of them that git does not ignore either.
    untracked: Vec<String>,
    /// Those of them that were built from the tracked code.
    built: Vec<String>,
    /// Those of them that are `.env` files, each with the names that it sets.
    keys: Vec<(String, Vec<String>)>,
    /// Those of the user's environment.
    variables: BTreeSet<String>,
    has_network: bool,
}

impl LeftOut {
    pub(crate) fn find(
        root: &Path,
        tracked: &[String],
        [lacking, built, untracked]: [&[String]; 3],
        needs: &Needs,
        policy: &Policy,
    ) -> Self {
        let installed = needs.installed.iter().map(|item| &item.at);
        let shown: Vec<_> = installed
            .chain(needs.caches.iter().filter_map(|cache| cache.at.as_ref()))
            .collect();
        let is_left_out = |path: &&String| {
            let is_tool_state =
                is_local_state(root, &format!("{path}/.")) && !host::is_env_file(name_of(path));
            !is_tool_state && !shown.iter().any(|at| Path::new(path).starts_with(at))
        };
        let env_files: Vec<_> = (host::names_in(root).into_iter())
            .filter(|name| host::is_env_file(name) && !tracked.contains(name))
            .collect();
        let is_withheld = |name: &String| {
            !SESSION_VARIABLES.split_whitespace().any(|it| it == name)
                && !needs.env.contains_key(name)
                && !policy.env.contains(name)
        };
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let paths = BTreeSet::from_iter(
            lacking
                .iter()
                .chain(&env_files)
                .filter(is_left_out)
                .cloned(),
        );
        let keys_of = |path: &String| {
            let text = std::fs::read_to_string(root.join(path)).ok()?;
            let keys = ASSIGNED.captures_iter(&text).map(|it| it[1].to_owned());
            Some((path.clone(), keys.collect()))
        };
        let is_dotenv = |path: &&String| host::is_env_file(name_of(path)) || path.ends_with(".env");
        Self {
            root: root.to_owned(),
            keys: paths.iter().filter(is_dotenv).filter_map(keys_of).collect(),
            untracked: untracked
                .iter()
                .filter(|it| paths.contains(*it))
                .cloned()
                .collect(),
            paths: paths.iter().chain(built).cloned().collect(),
            built: built.to_vec(),
            variables: (names.chain(needs.withheld.keys().cloned()))
                .filter(is_withheld)
                .collect(),
            has_network: policy.network,
        }
    }

    /// The files, or else the variable, that `failure` plainly comes from lacking.
    pub(crate) fn wanted_by(&self, failure: &Failure) -> Option<Lack> {
        let said = format!("{}\n{}", failure.headline(), failure.message);
        let mut names = names_in([said.as_str()]);
        let not_found = names_in(said.lines().filter(|it| NOT_FOUND.is_match(it)));
        let is_not_found =
            |path: &&String| is_named(path, &not_found) && !self.built.contains(path);
        let mut files = BTreeSet::from_iter(self.paths.iter().filter(is_not_found));
        let line = self.line_of(failure).unwrap_or_default();
        // A wrong answer that quotes a name does not come from lacking it.
        if failure.is_a_failed_check() && !LACKS_A_SETTING.is_match(&said) {
            names.clear();
        } else if HAS_NO_VALUE.is_match(&said) {
            let read = READS_VARIABLE.captures_iter(&line);
            names.extend(read.filter_map(|it| Some(it.get(1)?.as_str())));
        }
        // pydantic names the field, and not the variable.
        let names_fields =
            said.to_lowercase().contains("field required") && said.contains("Settings");
        let is_missed = |key: &String| {
            names.contains(key.as_str()) || names_fields && names.contains(&*key.to_lowercase())
        };
        let setting = self.keys.iter().filter(|it| it.1.iter().any(is_missed));
        // Tests have no need of the keys to production.
        files.extend(
            setting
                .map(|it| &it.0)
                .filter(|it| !it.contains(".prod") && !it.contains(".stag")),
        );
        let include = Vec::from_iter(files.iter().map(|it| it.trim_end_matches('/').to_owned()));
        if !include.is_empty() {
            let sentence = include_all(&include);
            return Some(Lack::of(
                sentence,
                Wanted {
                    include,
                    ..Wanted::default()
                },
            ));
        }
        let name = self
            .variables
            .iter()
            .find(|it| it.len() > 3 && names.contains(it.as_str()))?;
        Some(Lack::of(
            pass_in(name),
            Wanted {
                env: vec![name.clone()],
                ..Wanted::default()
            },
        ))
    }

    fn line_of(&self, failure: &Failure) -> Option<String> {
        let file = failure.file.as_ref().filter(|it| !it.starts_with('/'))?;
        let text = std::fs::read_to_string(self.root.join(file)).ok()?;
        Some(
            text.lines()
                .nth(failure.line?.checked_sub(1)? as usize)?
                .to_owned(),
        )
    }

    /// What `failure` says that it lacked, and how to supply it.
    pub(crate) fn missed_by(&self, failure: &Failure) -> Option<String> {
        let said = format!("{}\n{}", failure.headline(), failure.message);
        let names = names_in([said.as_str()]);
        let variable = self.variables.iter().find(|it| names.contains(it.as_str()));
        let is_beside = |path: &&String| {
            let folder = |path: &str| Path::new(path).parent().map(Path::to_owned);
            failure.kind == FailureKind::BuildError
                && Language::of(path).is_some()
                && failure.file.as_deref().map(folder) == Some(folder(path))
        };
        if let Some(lack) = self.wanted_by(failure) {
            return Some(lack.sentence);
        } else if let Some(name) = variable.filter(|name| name.len() > 3) {
            return Some(pass_in(name));
        } else if let Some(path) = self.paths.iter().find(is_beside) {
            return Some(include(path));
        } else if !NOT_FOUND.is_match(&said) {
            return None;
        } else if let Some(path) = self.built.iter().find(|path| is_named(path, &names)) {
            return Some(format!(
                "It uses {path}, which was built from your code and would stand in for the patch. Let the test command build it."
            ));
        } else if let Some(path) = self.paths.iter().find(|path| is_named(path, &names)) {
            return Some(include(path));
        }
        let is_hidden = |path: &PathBuf| {
            !path.starts_with(&self.root) && !path.starts_with("/usr") && !path.starts_with("/bin")
        };
        let absolute = ABSOLUTE_PATH.captures_iter(&said);
        let files = absolute.map(|found| PathBuf::from(&found[1]));
        let above = said
            .split(['\'', '"', ' '])
            .filter(|word| word.starts_with("../"));
        let files = files.chain(above.map(|path| host::normalized(&self.root.join(path))));
        let programs = names_in(said.lines().take(1))
            .into_iter()
            .filter_map(host::program);
        let outside = (files.filter(|it| it.exists()).chain(programs)).find(is_hidden)?;
        Some(format!(
            "It needs {}, which lies outside the repository. {allow} lets the sandbox read it.",
            outside.display(),
            allow = Mention::Allow(Permission::Read(&outside))
        ))
    }

    /// What the source text `code` reads and the sandbox lacks, and how to supply it.
    pub(crate) fn read_by(&self, code: &str) -> Option<String> {
        let mut read = READS_VARIABLE
            .captures_iter(code)
            .map(|found| found.extract::<1>().1[0]);
        if let Some(name) = read.find(|name| self.variables.contains(*name)) {
            return Some(pass_in(name));
        }
        let names = paths_in(code);
        let is_read = |path: &&String| {
            let name = name_of(path);
            !is_written(name) && is_named(path, &names)
                || name == ".env" && code.to_lowercase().contains("dotenv")
        };
        self.paths.iter().find(is_read).map(|path| include(path))
    }

    /// The same for test code that may skip its tests.
    pub(crate) fn skips_in(&self, code: &str) -> Option<String> {
        let needs_server = !self.has_network && SKIPS_WITHOUT_A_SERVER.is_match(code);
        let remedy = format!(
            "It looks for a server that the sandbox cannot reach. {network} lets this repository's tests use the network, and a [[service]] in darner.toml gives them a server of their own.",
            network = Mention::Allow(Permission::Network)
        );
        (self.read_by(code)).or(needs_server.then_some(remedy))
    }

    /// What `code`, the text of `file`, may do without and still pass, and how to supply it.
    pub(crate) fn passed_over_by(&self, file: &str, code: &str, is_test: bool) -> Option<String> {
        let listed = Listing::of(file, code).and_then(|listing| {
            let mut paths = self.paths.iter().filter(|it| !is_written(name_of(it)));
            paths.find(|path| listing.may_find(path))
        });
        let mut checks = LEAVES_EARLY.find_iter(if is_test { code } else { "" });
        (listed.map(|path| include(path)))
            .or_else(|| checks.find_map(|it| self.read_by(it.as_str())))
    }

    /// An untracked file that the tests use and the sandbox lacks, with the remedy. A test that goes
    /// through a folder of cases passes without it.
    pub(crate) fn test_data(&self, test_files: &TestFiles) -> Option<String> {
        let path = self.untracked.iter().find(|it| test_files.holds(it))?;
        Some(format!(
            "The tests may use {path}, which looks secret or is too large to copy, so the sandbox lacks it. {allow} brings it in.",
            allow = Mention::Allow(Permission::Include(&[path]))
        ))
    }

    /// The files of tests that the user's runner would find and the sandbox lacks, each with the remedy.
    pub(crate) fn test_files(&self) -> impl Iterator<Item = (&str, String)> {
        let is_test = |path: &&String| Language::of(path).is_some() && is_test_path(name_of(path));
        let tests = self.paths.iter().filter(is_test);
        tests.map(|path| (path.as_str(), include(path)))
    }
}

/// The parts of the paths in the source text `code`.
fn paths_in(code: &str) -> HashSet<&str> {
    // A bare word is a folder's name only where a file is opened.
    let is_path = |line: &str, text: &str| text.contains(['/', '.']) || OPENS_A_FILE.is_match(line);
    names_in(code.lines().flat_map(|line| {
        let strings = STRING_OR_IMPORT.find_iter(line).map(|it| it.as_str());
        strings.filter(move |text| is_path(line, text))
    }))
}

fn is_written(name: &str) -> bool {
    is_listed(OUTPUTS, name) || is_listed(SCRATCH, name)
}

/// Each name, and also its parts between dots, as in the name of a Python module.
fn names_in<'a>(texts: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.');
    let names = (texts.into_iter()).flat_map(|text| text.split(move |letter| !is_in_name(letter)));
    let all = names.flat_map(|name| name.split('.').chain([name]));
    all.filter(|name| !name.is_empty()).collect()
}

/// Source files are imported without their extension.
fn is_named(path: &str, names: &HashSet<&str>) -> bool {
    let name = name_of(path);
    let stem = name
        .rsplit_once('.')
        .filter(|_| Language::of(name).is_some());
    names.contains(name) || stem.is_some_and(|(stem, _)| names.contains(stem))
}

fn include(path: &str) -> String {
    include_all(&[path.trim_end_matches('/').to_owned()])
}

fn include_all(paths: &[String]) -> String {
    let why = match paths.iter().all(|it| is_secret_file(it)) {
        true => "The sandbox keeps out what looks secret.",
        false => "The sandbox keeps out what holds a secret, is withheld or is very large.",
    };
    let paths = Vec::from_iter(paths.iter().map(String::as_str));
    format!(
        "It uses {}. {why} {allow} lets the tests read that.",
        paths.join(" and "),
        allow = Mention::Allow(Permission::Include(&paths))
    )
}

fn pass_in(variable: &str) -> String {
    format!(
        "It uses the variable {variable}, which is not passed to the sandbox. {allow} passes it.",
        allow = Mention::Allow(Permission::Variable(variable))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left_out() -> LeftOut {
        let paths = [
            "src/generated/",
            "prices.csv",
            "api/api.pb.go",
            "dist/",
            ".env",
        ];
        LeftOut {
            root: "/shop".into(),
            untracked: Vec::new(),
            built: vec!["dist/".into()],
            keys: vec![(".env".into(), vec!["SHOP_NAME".into()])],
            paths: paths.map(str::to_owned).into(),
            variables: ["DATABASE_URL", "RATE"].map(str::to_owned).into(),
            has_network: false,
        }
    }

    #[track_caller]
    fn assert_remedy(found: Option<String>, expected: &str, case: &str) {
        let remedy = found.as_ref().and_then(|text| text.split('`').nth(1));
        let remedy = remedy.map_or("", |it| it.trim_start_matches("darner allow "));
        assert_eq!(remedy, expected, "{case}");
    }

    #[test]
    fn a_failure_names_what_the_sandbox_lacks() {
        for (message, expected) in [
            (
                "Cannot find module '../src/generated/client'",
                "--include src/generated",
            ),
            ("No module named 'src.generated'", "--include src/generated"),
            (
                "open prices.csv: no such file or directory",
                "--include prices.csv",
            ),
            ("KeyError: 'DATABASE_URL'", "--env DATABASE_URL"),
            ("SHOP_NAME is not set", "--include .env"),
            (
                "1 validation error for Settings\nshop_name\n  Field required",
                "--include .env",
            ),
            ("expected 'SHOP_NAME' to equal 'shop'", ""),
            ("open() missing 1 required argument: 'shop_name'", ""),
            ("Cannot find module '../dist/cart'", ""),
            ("No such file or directory: 'other.csv'", ""),
            ("expected 'generated' to equal 'written'", ""),
        ] {
            let failure = Failure {
                message: message.into(),
                ..Failure::default()
            };
            assert_remedy(left_out().missed_by(&failure), expected, message);
        }
        let undefined = Failure {
            kind: FailureKind::BuildError,
            file: Some("api/server.go".into()),
            message: "undefined: Request".into(),
            ..Failure::default()
        };
        assert_remedy(
            left_out().missed_by(&undefined),
            "--include api/api.pb.go",
            "Go",
        );
    }

    #[test]
    fn a_test_may_skip_itself_for_lack_of_a_server() {
        let probe = "try:\n    socket.create_connection(DB)\nexcept OSError:\n    pytest.skip('no database')";
        assert_remedy(left_out().skips_in(probe), "--network", probe);
        assert_remedy(
            left_out().skips_in("pytest.skip('Windows only')"),
            "",
            "platform",
        );
    }

    #[test]
    fn a_test_may_return_before_it_checks_anything() {
        for (code, expected) in [
            (
                "let Ok(url) = env::var(\"DATABASE_URL\") else {\n    return;\n};",
                "--env DATABASE_URL",
            ),
            (
                "url := os.Getenv(\"DATABASE_URL\")\nif url == \"\" {\n\treturn\n}",
                "--env DATABASE_URL",
            ),
            (
                "if not exists('prices.csv'):\n    return\ncheck()",
                "--include prices.csv",
            ),
            ("if (!process.env.RATE) return;", "--env RATE"),
            ("if os.getenv('RATE'):\n    return 5", ""),
            ("os.environ['RATE'] = '5'\ncheck()", ""),
        ] {
            assert_remedy(
                left_out().passed_over_by("test", code, true),
                expected,
                code,
            );
        }
    }

    #[test]
    fn code_names_what_the_sandbox_lacks() {
        for (code, expected) in [
            ("rate = int(os.environ.get('RATE', 0))", "--env RATE"),
            ("if (!process.env.RATE) t.skip();", "--env RATE"),
            ("url := setting(\"DATABASE_URL\")", "--env DATABASE_URL"),
            ("if exists('prices.csv'): ...", "--include prices.csv"),
            ("from dotenv import load_dotenv", "--include .env"),
            ("RATE = generated(os.environ['OTHER'])", ""),
            ("require('../dist/cart')", ""),
            ("KINDS = ['written', 'generated']", ""),
        ] {
            assert_remedy(left_out().read_by(code), expected, code);
        }
    }
}
