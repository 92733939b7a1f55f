//! Passwords after short options, whose meaning depends on the program.

use std::sync::LazyLock;

use darner_domain::pattern;
use regex::bytes::Regex;

use super::looks::{is_code_name, is_literal, length};
use super::values::{head, place, quoted};
use super::{Found, Kind, listed, pattern};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `-pX`. With a space, the next word means something else.
    Joined,
    /// `-p X` or `-pX`.
    Next,
    /// `-u user:X`.
    AfterUser,
}

/// Programs or subcommands, their options, and how these take the password.
const OPTIONS: [(&str, &str, Form); 10] = [
    (
        "mysql mysqldump mysqladmin mariadb 7z 7za unrar",
        "-p",
        Form::Joined,
    ),
    (
        "sshpass login mongo mongosh mongodump mongorestore",
        "-p",
        Form::Next,
    ),
    (
        "sqlcmd bcp mosquitto_pub mosquitto_sub zip unzip",
        "-P",
        Form::Next,
    ),
    ("redis-cli valkey-cli", "-a", Form::Next),
    ("ldapsearch ldapadd ldapmodify ldapwhoami", "-w", Form::Next),
    ("openssl", "-k -K", Form::Next),
    ("nuget", "-k", Form::Next),
    (
        "curl",
        "-u -U -su -sSu --user --proxy-user",
        Form::AfterUser,
    ),
    ("http https", "-a --auth", Form::AfterUser),
    ("smbclient", "-U", Form::AfterUser),
];

static PROGRAM: LazyLock<Regex> = LazyLock::new(|| {
    let programs = OPTIONS.map(|it| it.0).join(" ").replace(' ', "|");
    pattern(&format!(r#"(?:\b|\\n)({programs})(?:\.exe)?[ "'\\,]"#))
});
// An argument, in a shell's line or in a printed list.
pattern!(ARGUMENT: Regex = r#"(?-u)^(?:,\r?\n|,\\n|\\\r?\n|\\*["']|[ \t,\[\]])*([^\s"'\\,\[\]]+)"#);

pub(super) fn find(text: &str) -> Vec<Found> {
    let mut values = Vec::new();
    let mut at = 0;
    while let Some(program) = PROGRAM.find_at(text.as_bytes(), at) {
        let start = program.start() + if program.as_bytes()[0] == b'\\' { 2 } else { 0 };
        let (arguments, length) = arguments(&text[start..]);
        values.extend(passwords(text, &arguments));
        at = start + length;
    }
    let is_secret = |it: &&str| length(it) >= 3 && is_literal(it) && !it.starts_with('-');
    let ranges = values
        .into_iter()
        .filter(is_secret)
        .map(|it| place(text, it));
    let kind = Kind::Password;
    ranges.map(|range| Found { range, kind }).collect()
}

/// The words of one command, and the length of its text.
fn arguments(text: &str) -> (Vec<&str>, usize) {
    let (mut words, mut at) = (Vec::new(), 0);
    while let Some(word) = ARGUMENT
        .captures(&text.as_bytes()[at..])
        .and_then(|it| it.get(1))
    {
        let word = &text[at..][word.range()];
        at = place(text, word).end;
        if ["|", "||", "&&", ";"].contains(&word) {
            break;
        }
        words.push(word);
    }
    (words, at)
}

fn passwords<'a>(text: &'a str, arguments: &[&'a str]) -> Vec<&'a str> {
    let mut values = Vec::new();
    let mut active = [false; OPTIONS.len()];
    for (index, word) in arguments.iter().enumerate() {
        if !word.starts_with('-') {
            let program = word
                .trim_end_matches(".exe")
                .rsplit('/')
                .next()
                .unwrap_or(word);
            // What follows is the command that `sshpass` runs, where `-p` is a port.
            if listed("ssh scp sftp rsync", program) {
                active.fill(false);
            }
            for (is_active, (programs, ..)) in active.iter_mut().zip(OPTIONS) {
                *is_active |= listed(programs, program);
            }
            continue;
        }
        let next = arguments.get(index + 1).copied();
        for (_, (_, options, form)) in active.iter().zip(OPTIONS).filter(|it| *it.0) {
            let given = options.split(' ').filter_map(|it| word.strip_prefix(it));
            values.extend(given.filter_map(|joined| password(text, joined, next, form)));
        }
    }
    values
}

/// `joined` is what follows the option in the same word.
fn password<'a>(
    text: &'a str,
    joined: &'a str,
    next: Option<&'a str>,
    form: Form,
) -> Option<&'a str> {
    let value = match joined {
        "" => {
            let next = next?;
            let between = &text[place(text, joined).end..place(text, next).start];
            // In a list of strings, a word without quotes is a variable.
            let is_variable = between.contains(['"', '\'']) && between.ends_with(' ');
            if is_variable || form == Form::Joined && between.contains([' ', ',']) {
                return None;
            }
            with_spaces(text, next)
        }
        _ if joined.starts_with('-') || form == Form::Next && joined.starts_with("ass") => {
            return None;
        }
        _ => joined.trim_start_matches('='),
    };
    let value = value.trim_end_matches([')', ';', '`']);
    match form {
        Form::AfterUser => value.split_once([':', '%']).map(|(user, password)| {
            // Some services take a key in place of the user.
            if password.is_empty() && user.len() >= 16 {
                user
            } else {
                password
            }
        }),
        _ => Some(value).filter(|it| !(it.contains('.') && is_code_name(it))),
    }
}

/// The whole string, if `word` is the start of one.
fn with_spaces<'a>(text: &'a str, word: &'a str) -> &'a str {
    let (before, rest) = text.split_at(place(text, word).start);
    let quote = ["\\\"", "\"", "'"]
        .into_iter()
        .find(|it| before.ends_with(it));
    match quote.map(|it| quoted(head(rest, 200), it)) {
        Some((end, true)) => &rest[..end],
        _ => word,
    }
}
