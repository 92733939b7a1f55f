//! Decides whether the value after a secret's name is a secret, or only code.

use darner_domain::pattern;
use regex::bytes::Regex;

use super::fields::{self, Field, Link};
use super::looks::{
    is_code_name, is_dense, is_identifier, is_literal, is_path, is_random, is_sentence, length,
};
use super::names::{self, Trust};
use super::values::{bare, head, place, quoted, tail};
use super::{Found, Kind, headers, listed};

/// A value is judged by its start. So a value that is refused costs a fixed time.
const JUDGED: usize = 200;

pattern!(CLUES: Regex = &format!("(?i-u){}", names::SECRET_CLUES));

pub(super) fn secrets(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    fields::each(text, &CLUES, names::secret, |field, (kind, trust)| {
        let trust = trust_in_sentence(field).unwrap_or(trust);
        let (values, after) = headers::values(field, kind).unwrap_or_else(|| {
            let value = secret_value(field, kind, trust);
            let end = value.map_or(0, |it| place(field.rest, it).end);
            (value.into_iter().collect(), &field.rest[end..])
        });
        let ranges = values.iter().map(|it| place(text, it));
        found.extend(ranges.map(|range| Found { range, kind }));
        field.rest.len() - after.len()
    });
    found
}

/// In a message a name can be two words, as in `API key: x`.
fn trust_in_sentence(field: &Field) -> Option<Trust> {
    let before = field.before.strip_suffix(' ')?;
    let word = before
        .bytes()
        .rev()
        .take(16)
        .take_while(u8::is_ascii_alphabetic);
    let word = &before[before.len() - word.count()..];
    // In code these two are modifiers.
    let is_phrase = listed("key token", field.name) && !listed("private shared", word);
    let (_, trust) = names::secret(&format!("{word} {}", field.name)).filter(|_| is_phrase)?;
    (trust == Trust::Sure).then_some(trust)
}

/// The value in the first `most` bytes, unless the quote before it is one that closes a string.
pub(super) fn value<'a>(field: &Field<'a>, most: usize) -> Option<&'a str> {
    let text = head(field.rest, most);
    let Some(quote) = field.quote else {
        if field.link == Link::Fallback {
            let (end, is_closed) = quoted(text, "}");
            return (is_closed || end == text.len() && end < field.rest.len())
                .then(|| &text[..end]);
        }
        // ODBC puts braces around a value with punctuation.
        if field.before.ends_with(';')
            && let Some((inner, _)) = head(text, JUDGED).split_once('}')
            && let Some(inner) = inner.strip_prefix('{')
            && !is_identifier(inner)
            && inner.contains(char::is_numeric)
            && !inner.contains(['\n', '"', '\\'])
        {
            return Some(inner);
        }
        let end = bare(text);
        let end = text[..end]
            .find('&')
            .filter(|_| field.is_in_query())
            .unwrap_or(end);
        return Some(text[..end].trim_end_matches(['.', ':']));
    };
    let (end, is_closed) = quoted(text, quote);
    let value = &text[..end];
    // As in `input("Password: ")` and `"token=" + token`.
    let follows_string = value.starts_with([' ', '\t', ',', ':', ';', '+', '.', ')', '}', ']']);
    let is_cut = text.len() == end && end < field.rest.len();
    let is_whole = (is_closed || is_cut) && !follows_string;
    (is_whole || !value.contains([',', ')', '}']) && is_random(value)).then_some(value)
}

fn secret_value<'a>(field: &Field<'a>, kind: Kind, trust: Trust) -> Option<&'a str> {
    let start = value(field, JUDGED)?;
    if length(start) < 4 || !is_literal(start) || is_path(start) || is_about_a_test(field) {
        return None;
    }
    // Other rules take the secret out of a URL or a connection string, and leave the rest readable.
    let is_connection = start.contains("://") || start.contains("@tcp(");
    if is_connection || field.name.to_ascii_lowercase().ends_with("dsn") && start.contains('=') {
        return None;
    }
    let is_secret = match field.quote {
        _ if trust == Trust::Faint => is_faint_secret(field, kind, start),
        Some(_) => is_secret_string(field, trust, start),
        None if field.link == Link::Fallback => is_secret_string(field, trust, start),
        None => is_secret_word(field, trust, start),
    };
    is_secret.then(|| value(field, usize::MAX).unwrap_or(start))
}

/// As in `--- PASS: TestName` and `test_password: failed`.
fn is_about_a_test(field: &Field) -> bool {
    let last = field.name.rsplit('.').next().unwrap_or_default();
    let is_test = last == "PASS" || last.starts_with("test") || last.starts_with("Test");
    is_test && field.quote.is_none() && matches!(field.link, Link::Colon | Link::Loose)
}

fn is_faint_secret(field: &Field, kind: Kind, value: &str) -> bool {
    if names::words(field.name).concat().ends_with("appid") {
        // Some services call their key so. A public id is short, a number or a UUID.
        let is_key = length(value) >= 24 && !value.contains(['-', '.']) || is_dense(value);
        return field.is_in_query() && is_key && is_random(value);
    }
    let is_given = field.is_in_query() || field.name.starts_with("--") || field.name == "KEY";
    let is_key = kind == Kind::Key && is_dense(value) && !value.contains([' ', '(', '.']);
    is_random(value) && (is_given && length(value) >= 12 || is_key)
}

fn is_secret_string(field: &Field, trust: Trust, value: &str) -> bool {
    if field.link == Link::Loose {
        return is_loose_secret(trust, value);
    }
    let is_numbered = value.contains(char::is_numeric) && value.contains(char::is_alphabetic);
    if trust == Trust::Likely && is_numbered && length(value) >= 8 && !value.contains([' ', '(']) {
        return !is_code_name(value);
    }
    let is_variable = field.name.contains('_') && !field.name.ends_with(char::is_lowercase);
    let is_setting = field.link == Link::Setting || field.link == Link::Fallback && is_variable;
    if trust == Trust::Doubtful || trust == Trust::Likely && !is_setting {
        return is_random(value) && !value.contains('(');
    }
    // As in `API_KEY = "api_key"` and `{"password": "Password"}`.
    let is_name = !value.contains(char::is_numeric)
        && value
            .chars()
            .all(|it| it.is_alphabetic() || "_-. ".contains(it))
        && (names::words(field.name).ends_with(&names::words(value))
            || !value.contains(char::is_lowercase) && value.contains('_')
            || value.starts_with("X-"));
    let is_structure = value.starts_with("{\\") || value.starts_with("{'");
    !is_name && !is_sentence(value) && !is_structure && !value.starts_with("--")
}

/// Any word can follow a name, so the value must speak for itself.
fn is_loose_secret(trust: Trust, value: &str) -> bool {
    let is_chosen = trust == Trust::Sure && is_joined_words(value) && !value.contains(' ');
    let shortest = if trust == Trust::Sure { 8 } else { 16 };
    length(value) >= shortest
        && (is_chosen || is_random(value))
        && !value.contains(['(', '[', '{', '\\'])
        && !value.contains("::")
        && value.contains(|it: char| it.is_numeric() || it.is_lowercase())
        && !value.trim_end_matches('=').contains('=')
        && (is_dense(value) || !value.contains(['/', ':']))
}

fn is_secret_word(field: &Field, trust: Trust, value: &str) -> bool {
    let after = &field.rest[value.len().min(field.rest.len())..];
    let is_number = value
        .chars()
        .all(|it| it.is_ascii_digit() || it == '.' || it == '-');
    let is_declared = ["let ", "var ", "const ", "mut "]
        .iter()
        .any(|it| field.before.ends_with(it));
    if is_declared || value.starts_with("0x") && value.len() <= 12 {
        return false;
    }
    // A placeholder in place of a number would not be JSON.
    if is_number && field.is_name_quoted || is_expression(field.link, value, after) {
        return false;
    }
    match (field.link, trust) {
        (Link::Loose, _) => is_loose_secret(trust, value),
        (_, Trust::Doubtful) => is_random(value),
        (Link::Setting, _) => {
            let is_argument = after.starts_with([',', ')']) || value.contains('.');
            !(is_argument && is_code_name(value)) && value != field.name
        }
        (Link::Option, _) => {
            let is_help = !value.contains(|it: char| it.is_lowercase() || it.is_numeric());
            let is_prose = after.starts_with(' ')
                && !after.starts_with(" -")
                && is_identifier(value)
                && !value.contains(char::is_numeric)
                && value.len() < 9;
            let is_other = is_help || is_prose || value.starts_with('-') || is_code_name(value);
            trust == Trust::Sure && !is_other || !value.starts_with('-') && is_random(value)
        }
        (_, Trust::Sure) if is_code_name(value) => false,
        (_, Trust::Sure) if is_number => value.len() >= 6,
        (_, Trust::Sure) if !is_identifier(value) || value.contains(char::is_numeric) => {
            length(value) >= 6 && !is_wordy_prose(value, after)
        }
        (_, Trust::Sure) => is_random(value) || is_word_in_data(field, value, after),
        _ => is_random(value) || is_joined_words(value),
    }
}

/// As in `staging-token-2024`, which no language takes as one name.
fn is_joined_words(value: &str) -> bool {
    length(value) >= 12
        && value.contains('-')
        && value.contains(char::is_numeric)
        && value.starts_with(char::is_alphabetic)
}

/// A call, an index, a generic type or a string that is being built.
fn is_expression(link: Link, value: &str, after: &str) -> bool {
    let (start, has_bracket) = match value.split_once(['(', '[', '{']) {
        Some((start, _)) => (start, true),
        None => (value, after.starts_with('<') && !after.starts_with("</")),
    };
    let is_callable = start
        .chars()
        .all(|it| it.is_alphanumeric() || "_.:&*!$?->@".contains(it));
    let is_password = link != Link::Assignment && is_random(start) && !start.contains(['.', '_']);
    has_bracket && is_callable && !is_password || value.starts_with(['=', '|', '>'])
}

/// As in `password: user-supplied text`.
fn is_wordy_prose(value: &str, after: &str) -> bool {
    let is_wordy = value
        .chars()
        .all(|it| it.is_alphabetic() || "-/*".contains(it));
    is_wordy && value.len() < 16 && after.starts_with(' ')
}

/// A plain word can be a variable or a password. Only the text around it can tell.
fn is_word_in_data(field: &Field, value: &str, after: &str) -> bool {
    let line = tail(field.before, 60)
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    let ends_line = after.is_empty() || after.starts_with(['\n', '\r']) || after.starts_with("\\n");
    let is_at_margin = line.is_empty() && !field.name.starts_with("self.");
    let is_type = value.starts_with(char::is_uppercase);
    let is_in_list = line.ends_with(' ') && !line.ends_with(", ") && line.contains('=');
    let is_data = match field.link {
        Link::Equals if after.starts_with([',', ')']) => false,
        Link::Equals => is_in_list || is_at_margin || after.starts_with(['}', ']', '&', ' ']),
        Link::TightColon => line.ends_with([' ', '{', '[']) && after.starts_with([' ', '}', ']']),
        Link::Colon => {
            ends_line
                && (!is_type
                    || field.name.contains('-')
                    || field.name.starts_with(char::is_uppercase))
        }
        _ => is_at_margin && ends_line && !is_type && !field.name.contains('.'),
    };
    is_data && value.len() >= 6 && (field.link != Link::Colon || !field.is_name_quoted)
}
