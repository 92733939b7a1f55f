//! What a value looks like, whatever its name is.

use super::{listed, names};

/// Words that code and messages put where a secret could be.
const KEYWORDS: &str = "true false none null nil undefined yes no on off empty unset required \
    optional missing invalid incorrect expired failed passed skipped error unknown hidden masked \
    redacted filtered removed string str bytes bytearray text bool boolean int integer number \
    float object any unknown never self this value default inherit include omit same-origin \
    read write await yield return lambda function async prompt bearer basic";
/// A text with one of these is a sentence, and not a passphrase.
const SMALL_WORDS: &str = "the a an is are was be not no to of for in or your you must cannot \
    can't this that with enter invalid required wrong missing password token secret key too";

/// Parts of names that have digits, as in `b64encode`.
const TERMS: [&str; 8] = [
    "ase64", "b64", "win32", "ha256", "utf8", "25519", "X509", "x509",
];

/// A length that is the same whichever placeholders the value holds.
pub(super) fn length(value: &str) -> usize {
    value.bytes().filter(|&it| it != b'*').count()
}

/// Whether this is a value itself, and not a variable, a template or a mask.
pub(super) fn is_literal(value: &str) -> bool {
    let wrapped = |open, close| value.starts_with(open) && value.ends_with(close);
    let is_variable = |name: &str| {
        is_identifier(name) && !name.contains(char::is_numeric)
            || is_identifier(name) && !name.contains(char::is_lowercase)
    };
    let is_stand_in = ["${", "{{", "$(", "#{", "%(", "<%", "%{", "\\("]
        .iter()
        .any(|it| value.contains(it))
        || wrapped('{', '}')
        || wrapped('<', '>')
        || wrapped('%', '%')
        || value.strip_prefix('$').is_some_and(is_variable)
        || value.starts_with('%') && value.len() <= 4
        || has_template(value)
        || value.chars().all(|it| "*xX.•#_- ".contains(it));
    !is_stand_in && !listed(KEYWORDS, value)
}

/// Such as `key-{name}` and `%s:%s`.
fn has_template(value: &str) -> bool {
    let slot = value.split_once('{').and_then(|it| it.1.split_once('}'));
    let is_name = |name: &str| !name.contains(char::is_numeric) && !name.contains(['#', '$', '@']);
    slot.is_some_and(|it| is_name(it.0))
        || value.contains("%s") && !value.contains(char::is_numeric)
}

pub(super) fn is_identifier(value: &str) -> bool {
    value.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && value
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_')
}

pub(super) fn is_sentence(value: &str) -> bool {
    let words = || value.split(' ').map(|it| it.trim_matches(['.', ':', ',']));
    value.contains(' ') && words().any(|it| listed(SMALL_WORDS, it)) && !words().any(is_random)
}

pub(super) fn is_path(value: &str) -> bool {
    let has_folder = ["/", "./", "../", "~/"]
        .iter()
        .any(|it| value.starts_with(it));
    let extension = value.rsplit_once('.').map_or("", |it| it.1);
    has_folder && !is_dense(value)
        || listed(
            "pem key json txt yml yaml p12 jks crt py js ts go rs java",
            extension,
        )
}

/// Whether a programmer could have chosen this as a name: `oauth2_token`, `self.key`, `uint32`.
pub(super) fn is_code_name(value: &str) -> bool {
    let name = value.trim_start_matches(['*', '&', '!', '$', '@', ':', '-']);
    let name = name.trim_end_matches(['?', '!', ':']);
    let name = name
        .replace("::", ".")
        .replace("?.", ".")
        .replace("->", ".");
    let term = TERMS.iter().find(|it| name.contains(**it));
    let name = term.map_or(name.clone(), |it| name.replace(it, "term"));
    let is_index = |it: &str| it.len() == 1 && it.contains(char::is_numeric);
    if !name.split('.').all(|it| is_identifier(it) || is_index(it)) || is_dense(&name) {
        return false;
    }
    let stem = name.trim_end_matches(char::is_numeric);
    let digits = name.len() - stem.len();
    let is_mixed = |pair: &[u8]| pair[0].is_ascii_digit() && pair[1].is_ascii_lowercase();
    let is_plain = !name.as_bytes().windows(2).any(is_mixed) && digit_runs(&name) <= 2;
    term.is_some() && !name.contains(char::is_numeric)
        || is_plain && digits <= 3 && name.contains(['_', '.'])
        || is_plain && digits <= 1 && names::secret(&name).is_some()
        || listed("u i f int uint float bytes base sha md utf arg argv", stem)
}

fn digit_runs(value: &str) -> usize {
    let runs = value.split(|it: char| !it.is_ascii_digit());
    runs.filter(|it| !it.is_empty()).count()
}

/// Whether capitals, small letters and digits change as often as they do in a machine's key.
pub(super) fn is_dense(value: &str) -> bool {
    let bytes = value.as_bytes();
    let changes = bytes.windows(2).filter(|pair| {
        let (this, next) = (pair[0], pair[1]);
        this.is_ascii_lowercase() && next.is_ascii_uppercase()
            || this.is_ascii_digit() && next.is_ascii_alphabetic()
            || this.is_ascii_alphabetic() && next.is_ascii_digit()
    });
    // Names in camel case have long runs of small letters, and keys have few of them.
    let small_runs = value.split(|it: char| !it.is_ascii_lowercase());
    let in_words: usize = small_runs.map(str::len).filter(|&it| it >= 3).sum();
    bytes.len() >= 16
        && value.contains(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && changes.count() * 5 >= bytes.len()
        && in_words * 2 < bytes.len()
}

/// Whether nobody would write this as a word, a name or a number.
pub(super) fn is_random(value: &str) -> bool {
    if length(value) < 8 || value.contains(char::is_whitespace) || !is_literal(value) {
        return false;
    }
    if is_path(value) || value.contains("://") || is_code_name(value) {
        return false;
    }
    let is_mixed = |part: &str| {
        let digits = part.bytes().filter(u8::is_ascii_digit).count();
        let is_inner = part
            .trim_end_matches(char::is_numeric)
            .contains(char::is_numeric);
        digits > 0 && digits < part.len() && part.len() >= 4 && (is_inner || part.len() >= 8)
    };
    let is_long_word = |part: &str| part.len() >= 20 && names::words(part).len() <= 2;
    // How Java and C print a reference to an object.
    let is_hash_code =
        |it: &str| (6..=8).contains(&it.len()) && u32::from_str_radix(it, 16).is_ok();
    let is_address = value.starts_with("0x") && value.len() <= 18
        || value.rsplit_once('@').is_some_and(|it| is_hash_code(it.1));
    let is_chosen = value.contains(['!', '#', '$', '^', '@'])
        && value.contains(char::is_numeric)
        && value.contains(char::is_alphabetic);
    let mut parts = value.split(['-', '_', '.', '/', ':', ',', '=', '*']);
    is_dense(value)
        || !is_address && (is_chosen || parts.any(|it| is_mixed(it) || is_long_word(it)))
}
