//! What this process knows of its user. It is global, so that no call can lack it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use darner_domain::content_id;
use parking_lot::RwLock;

use crate::detect;

const SHORTEST_VALUE: usize = 8;
/// A shorter value of only letters, or of only digits, turns up in ordinary text.
const SHORTEST_PLAIN_VALUE: usize = 16;
const ID_LENGTH: usize = 8;

type IsExample = Arc<dyn Fn(&str) -> bool + Send + Sync>;

struct Known {
    key: String,
    secrets: Arc<BTreeSet<String>>,
    /// By the checkout that they are in.
    examples: BTreeMap<String, IsExample>,
}

static KNOWN: LazyLock<RwLock<Known>> = LazyLock::new(|| {
    RwLock::new(Known {
        key: RandomState::new().hash_one(()).to_string(),
        secrets: Arc::default(),
        examples: BTreeMap::new(),
    })
});

/// Placeholders are made with this key, so that nobody can check a guess against one.
pub fn learn_key(key: &str) {
    key.clone_into(&mut KNOWN.write().key);
}

/// These values are masked from now on, wherever they turn up.
pub fn learn_secrets(values: impl IntoIterator<Item = String>) {
    let values: Vec<_> = values.into_iter().filter(|it| stands_out(it)).collect();
    Arc::make_mut(&mut KNOWN.write().secrets).extend(values);
}

/// Takes back values that turn out to be public, such as a password that is also the project's name.
pub fn forget_secrets(is_public: impl Fn(&str) -> bool) {
    Arc::make_mut(&mut KNOWN.write().secrets).retain(|it| !is_public(it));
}

/// The same as `learn_secrets`, for the secrets among environment variables.
pub fn learn_variables(variables: impl IntoIterator<Item = (String, String)>) {
    for (name, value) in variables {
        let is_path = value.starts_with(['/', '~', '.']) && Path::new(&value).exists();
        if is_path {
            continue;
        }
        let parts = detect::secrets(&value).into_iter();
        learn_secrets(parts.map(|found| value[found.range].to_owned()));
        if detect::is_secret_name(&name) {
            learn_secrets(value.lines().map(|line| line.trim().to_owned()));
        }
    }
}

/// `is_example` tells whether a value is committed in the tests of `checkout`. Such a value is no secret.
pub fn learn_examples(checkout: &str, is_example: impl Fn(&str) -> bool + Send + Sync + 'static) {
    let examples = &mut KNOWN.write().examples;
    examples.insert(checkout.to_owned(), Arc::new(is_example));
}

pub(crate) fn secrets() -> Arc<BTreeSet<String>> {
    Arc::clone(&KNOWN.read().secrets)
}

pub(crate) fn is_example(value: &str) -> bool {
    // They read files, which must not hold up others.
    let checkouts: Vec<_> = KNOWN.read().examples.values().cloned().collect();
    checkouts.iter().any(|is_example| is_example(value))
}

/// The part of a placeholder that tells values apart.
pub(crate) fn id_of(value: &str) -> String {
    content_id([KNOWN.read().key.as_str(), value])[..ID_LENGTH].to_owned()
}

/// Masking a word such as `postgres` everywhere would only garble the logs.
fn stands_out(value: &str) -> bool {
    let is_word = |it: char| it.is_lowercase() || "_-. ".contains(it);
    let is_plain = value.chars().all(is_word) || value.chars().all(|it| it.is_ascii_digit());
    let shortest = match is_plain {
        true => SHORTEST_PLAIN_VALUE,
        false => SHORTEST_VALUE,
    };
    value.len() >= shortest && !value.starts_with("-----")
}
