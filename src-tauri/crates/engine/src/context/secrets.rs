//! Tells the redactor what is secret for this user, and what is only an example.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use darner_domain::Result;
use darner_git::Checkout;
use darner_redact::detect::{is_secret_file, values_in_file};
use darner_sandbox::Policy;
use darner_syntax::{Language, inline_tests, is_test_path};
use darner_toolchains::is_local_state;
use parking_lot::Mutex;
use walkdir::WalkDir;

use crate::Engine;

/// The window runs for days, in which files change.
const BETWEEN_READINGS: Duration = Duration::from_secs(10);
const LARGEST_FILE: u64 = 1 << 20;
/// Of one folder that git does not track. It may be a data set or a build's output.
const MOST_ENTRIES: usize = 200;
/// Where tools keep credentials in the home folder.
const CREDENTIAL_FILES: [&str; 23] = [
    ".aws/credentials",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".config/composer/auth.json",
    ".config/gcloud/application_default_credentials.json",
    ".config/gh/hosts.yml",
    ".config/git/credentials",
    ".config/glab-cli/config.yml",
    ".config/pypoetry/auth.toml",
    ".docker/config.json",
    ".gem/credentials",
    ".git-credentials",
    ".gradle/gradle.properties",
    ".kube/config",
    ".m2/settings.xml",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
    ".yarnrc.yml",
];
/// The variables that move such a file, or a folder of them.
const MOVED_BY: [(&str, &str); 11] = [
    (".aws/credentials", "AWS_SHARED_CREDENTIALS_FILE"),
    (".cargo", "CARGO_HOME"),
    (".config", "XDG_CONFIG_HOME"),
    (
        ".config/gcloud/application_default_credentials.json",
        "GOOGLE_APPLICATION_CREDENTIALS",
    ),
    (".config/gh", "GH_CONFIG_DIR"),
    (".docker", "DOCKER_CONFIG"),
    (".gradle", "GRADLE_USER_HOME"),
    (".kube/config", "KUBECONFIG"),
    (".netrc", "NETRC"),
    (".npmrc", "NPM_CONFIG_USERCONFIG"),
    (".pgpass", "PGPASSFILE"),
];

impl Engine {
    /// For work that covers every repository, such as an export.
    pub(crate) fn learn_from_all_checkouts(&self) -> Result<()> {
        for repository in self.store.checkouts()? {
            if let Ok(checkout) = Checkout::open(Path::new(&repository.path)) {
                learn_from(&checkout, &Policy::default())?;
            }
        }
        Ok(())
    }
}

pub(crate) fn learn_from_environment() {
    let variables = std::env::vars_os();
    let as_text =
        variables.filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    darner_redact::learn_variables(as_text);
    learn_from_credential_files();
}

/// Reads only those that have changed, so a value that was found to be public stays forgotten.
fn learn_from_credential_files() {
    static READ: LazyLock<Mutex<HashMap<PathBuf, SystemTime>>> = LazyLock::new(Mutex::default);
    let mut read = READ.lock();
    for name in CREDENTIAL_FILES {
        for file in places_of(name) {
            if let Ok(changed) = file.metadata().and_then(|it| it.modified())
                && read.insert(file.clone(), changed) != Some(changed)
            {
                learn_from_file(name, &file);
            }
        }
    }
}

/// The usual place of a credential file, and those that variables give it.
fn places_of(name: &str) -> impl Iterator<Item = PathBuf> {
    let moved = MOVED_BY.iter().filter_map(move |(usual, variable)| {
        let rest = Path::new(name).strip_prefix(usual).ok()?;
        let mut place = PathBuf::from(std::env::var_os(variable).filter(|it| !it.is_empty())?);
        place.extend(rest);
        Some(place)
    });
    moved.chain(dirs::home_dir().map(|it| it.join(name)))
}

/// Reads the secret files of the checkout, and of the paths that its tests may see.
pub(crate) fn learn_from(checkout: &Checkout, policy: &Policy) -> Result<()> {
    static READ: LazyLock<Mutex<HashMap<Vec<PathBuf>, Instant>>> = LazyLock::new(Mutex::default);
    let root = checkout.root();
    let allowed = policy.include.iter().map(|it| root.join(it));
    let allowed: Vec<_> = allowed.chain(policy.read.iter().cloned()).collect();
    let key = [&[root.to_owned()], &allowed[..]].concat();
    // Held throughout, so that no thread goes on before the values are known.
    let mut read = READ.lock();
    if read
        .get(&key)
        .is_some_and(|it| it.elapsed() < BETWEEN_READINGS)
    {
        return Ok(());
    }
    learn_from_credential_files();
    let paths = checkout.entries()?;
    let mut entries = paths.clone();
    entries.retain(|it| match it.ends_with('/') {
        true => !is_local_state(root, &format!("{it}.")),
        false => is_secret_file(it) && !is_test_path(it),
    });
    for place in entries.iter().map(|it| root.join(it)).chain(allowed) {
        let files = WalkDir::new(place).max_depth(2).into_iter().flatten();
        for file in files.take(MOST_ENTRIES) {
            let name = file.path().strip_prefix(root).unwrap_or(file.path());
            if let Some(name) = name.to_str().filter(|it| is_secret_file(it)) {
                learn_from_file(name, file.path());
            }
        }
    }
    // Masking a file's name would garble test names, and keep every diff of that file at home.
    darner_redact::forget_secrets(|value| {
        paths
            .iter()
            .any(|it| it.split(['/', '.']).any(|name| name == value))
    });
    let examples = Examples {
        checkout: checkout.clone(),
        files: OnceLock::new(),
        answers: Mutex::default(),
    };
    darner_redact::learn_examples(&root.to_string_lossy(), move |value| examples.hold(value));
    read.insert(key, Instant::now());
    Ok(())
}

/// `name` tells the file's format.
fn learn_from_file(name: &str, file: &Path) {
    let is_small = file
        .metadata()
        .is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE);
    if is_small && let Ok(bytes) = std::fs::read(file) {
        darner_redact::learn_secrets(values_in_file(name, &String::from_utf8_lossy(&bytes)));
    }
}

/// The committed tests of a checkout. They are read when the first value looks like a secret.
struct Examples {
    checkout: Checkout,
    /// Paths with their texts.
    files: OnceLock<Vec<(String, String)>>,
    answers: Mutex<HashMap<String, bool>>,
}

impl Examples {
    fn hold(&self, value: &str) -> bool {
        let files = self.files.get_or_init(|| {
            let may_hold_tests = |path: &str| {
                is_test_path(path) || Language::of(path).is_some_and(Language::has_inline_tests)
            };
            let texts = self.checkout.committed_texts(may_hold_tests, LARGEST_FILE);
            texts.unwrap_or_default()
        });
        let is_in_a_test = |(path, text): &(String, String)| {
            let mut places = whole_words(text, value).peekable();
            places.peek().is_some()
                && (is_test_path(path) || {
                    let tests = inline_tests(path, text.as_bytes());
                    places.any(|at| tests.iter().any(|it| it.bytes.contains(&at)))
                })
        };
        let mut answers = self.answers.lock();
        *answers
            .entry(value.to_owned())
            .or_insert_with(|| files.iter().any(is_in_a_test))
    }
}

/// Where `value` stands in `text`, other than within a longer word.
fn whole_words<'a>(text: &'a str, value: &'a str) -> impl Iterator<Item = usize> + 'a {
    let places = text.match_indices(value).map(|(at, _)| at);
    places.filter(|at| {
        !text[..*at].ends_with(char::is_alphanumeric)
            && !text[at + value.len()..].starts_with(char::is_alphanumeric)
    })
}
