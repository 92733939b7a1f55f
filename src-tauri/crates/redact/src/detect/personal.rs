//! What counts as personal data.

use std::net::{Ipv4Addr, Ipv6Addr};

use darner_domain::pattern;
use regex::bytes::Regex;

use super::fields::{self, Field, Link};
use super::looks::{is_code_name, is_literal, is_sentence, length};
use super::values::{head, place, tail};
use super::{Found, Kind, listed, named, names, numbers};

pattern!(CLUES: Regex = &format!("(?i-u){}", names::PERSONAL_CLUES));
pattern!(EMAIL: Regex = r"(?-u)(?:\\[nrt]|\\u[0-9a-f]{4})?(\w[\w.+\x80-\xff-]*(?:@|%40)(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,})");
pattern!(IP: Regex = r"(?-u)\d+(?:\.\d+){3,}|\b[23][0-9a-fA-F]{3}(?::[0-9a-fA-F]{0,4}){2,7}");
// A value without quotes can have several words, such as a street's name.
pattern!(WORDS: Regex = r"(?-u)^[A-Z0-9\x80-\xff][\w\x80-\xff./-]*(?: [\w\x80-\xff./-]+){0,5}");
pattern!(DIGITS: Regex = r"(?-u)^[+(]{0,2}\d(?:[ ()./-]{0,2}\d){2,24}");

pub(super) fn find(text: &str) -> Vec<Found> {
    let mut found: Vec<Found> = emails(text).chain(ip_addresses(text)).collect();
    found.extend(numbers::find(text));
    fields::each(text, &CLUES, names::personal, |field, kind| {
        let Some(value) = field_value(field, kind) else {
            return 0;
        };
        let range = place(text, value);
        found.push(Found { range, kind });
        value.len()
    });
    found
}

fn emails(text: &str) -> impl Iterator<Item = Found> {
    EMAIL.captures_iter(text.as_bytes()).filter_map(|groups| {
        let range = groups.get(1)?.range();
        let address = text.get(range.clone())?;
        let (user, host) = address.split_once('@').or(address.split_once("%40"))?;
        let ending = host.rsplit('.').next()?;
        let is_file = listed(
            "png jpg jpeg gif svg webp js ts css json py service patch tgz",
            ending,
        );
        let is_version = host
            .trim_start_matches('v')
            .split('.')
            .next()?
            .parse::<u8>()
            .is_ok()
            && host.matches('.').count() > 1;
        let near = tail(&text[..range.start], 80);
        let word = near.rsplit([' ', '"', '\'', '\n']).next()?;
        let is_in_url = word
            .split_once("://")
            .is_some_and(|it| !it.1.contains(['/', '?']));
        // As in `a@b.transpose()`.
        let is_call = text[range.end..].starts_with(['(', '_']);
        // As in `\n@pytest.mark`.
        let is_escape = user.len() == 1 && near.ends_with('\\');
        let is_other = user == "git" || is_escape || is_file || is_version || is_in_url || is_call;
        let kind = Kind::Email;
        (!is_other).then_some(Found { range, kind })
    })
}

fn ip_addresses(text: &str) -> impl Iterator<Item = Found> {
    IP.find_iter(text.as_bytes()).filter_map(|found| {
        let range = found.range();
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let near = tail(before, 14).to_lowercase();
        let is_named_version = ["version", "section", "rfc", "==", ">=", "oid"]
            .iter()
            .any(|it| near.contains(it));
        let is_joined = before.ends_with(|it: char| it.is_alphanumeric() || "-_.".contains(it))
            && !before.ends_with("\\n")
            || before.ends_with('/') && !before.ends_with("//")
            || after.starts_with(|it: char| it.is_alphanumeric() || "-_".contains(it))
            || after
                .strip_prefix('.')
                .is_some_and(|it| it.starts_with(char::is_alphanumeric));
        let is_address = !is_named_version && !is_joined && is_public(&text[range.clone()]);
        let kind = Kind::Address;
        is_address.then_some(Found { range, kind })
    })
}

fn is_public(address: &str) -> bool {
    let Ok(address) = address.parse::<Ipv4Addr>() else {
        return address.parse::<Ipv6Addr>().is_ok() && !address.ends_with("::");
    };
    let [first, second, third, last] = address.octets();
    let is_shared = first == 100 && (64..128).contains(&second);
    // Small numbers are nearly always a version or a chapter, and a last 0 is a network.
    let is_version = first < 20 && second < 20 && third < 30 || last == 0;
    let is_local = address.is_private() || address.is_loopback() || address.is_link_local();
    (1..224).contains(&first) && !is_local && !is_shared && !is_version
}

fn field_value<'a>(field: &Field<'a>, kind: Kind) -> Option<&'a str> {
    let text = head(field.rest, 200);
    let matched = |regex: &Regex| text.get(regex.find(text.as_bytes())?.range());
    let digits = matched(&DIGITS).filter(|it| !text[it.len()..].starts_with(char::is_alphanumeric));
    if kind == Kind::Email {
        // Every e-mail address is found by its shape.
        return None;
    }
    // A default, such as "Anonymous", is not about a person.
    let is_loose = matches!(field.link, Link::Loose | Link::Fallback);
    if kind == Kind::Phone || kind == Kind::Card {
        let shortest = if kind == Kind::Phone || is_loose {
            6
        } else {
            3
        };
        return digits.filter(|it| it.len() >= shortest);
    }
    if is_loose {
        return digits.filter(|it| it.len() >= 8);
    }
    let value = match field.quote {
        Some(_) => named::value(field, 200)?,
        None => digits
            .filter(|_| kind != Kind::Personal)
            .or_else(|| words(field, matched(&WORDS)?))?,
    };
    let is_of_kind = kind == Kind::Personal || value.contains(char::is_numeric);
    let is_repository = field.name == "full_name" && value.contains('/');
    let is_label = is_repository
        || names::personal(value).is_some()
        || is_code_name(value)
        || is_sentence(value) && !value.contains(char::is_numeric);
    (length(value) >= 2 && is_literal(value) && is_of_kind && !is_label).then_some(value)
}

/// Drops the name of the next field from `words`. Refuses what looks like a type or a call.
fn words<'a>(field: &Field, words: &'a str) -> Option<&'a str> {
    let after = &field.rest[words.len()..];
    if after.starts_with(['(', '[']) || after.starts_with('<') && !after.starts_with("</") {
        return None;
    }
    let value = match words.rsplit_once(' ') {
        Some((value, _)) if after.starts_with(['=', ':']) => value,
        _ => words,
    };
    let is_type = listed("date datetime localdate naivedate address option", value);
    let is_code = field.link == Link::Assignment && !value.contains(char::is_numeric);
    (!is_type && !is_code).then_some(value)
}
