//! HTTP headers whose value has parts of its own: authorisation and cookies.

use darner_domain::pattern;
use regex::bytes::Regex;

use super::fields::{Field, Link};
use super::looks::{is_code_name, is_literal, is_random, length};
use super::values::{head, quote};
use super::{Kind, listed};

const SCHEMES: &str = "bearer basic token apikey digest negotiate ntlm oauth";
/// Parts that say how a secret is used, and are none themselves.
const ATTRIBUTES: &str = "t path domain expires max-age samesite priority version realm uri qop \
    algorithm signedheaders headers username charset oauth_signature_method";

pattern!(SCHEME: Regex = r"(?-u)^[A-Za-z][\w-]{1,30} +");
pattern!(PAIR: Regex = r#"(?-u)^([\w.%$-]{1,80})=(?:\\*"([\w+/=.%:|~*-]+)\\*"|([^\s"'`\\;,=<>()\]}][^\s"'`\\;,<>()\]]*))"#);

/// The secrets in a header's value and the text after it, or `None` if this is no such value.
pub(super) fn values<'a>(field: &Field<'a>, kind: Kind) -> Option<(Vec<&'a str>, &'a str)> {
    let name = field.name.to_ascii_lowercase();
    if field.link == Link::Loose && field.quote.is_none() {
        return None;
    }
    if kind == Kind::Cookie {
        let is_header = name.contains("cookie") && PAIR.is_match(head(field.rest, 200).as_bytes());
        return is_header.then(|| pairs(field.rest));
    }
    if kind == Kind::Signature && name.contains('-') && field.rest.starts_with("t=") {
        return Some(pairs(field.rest));
    }
    let scheme = SCHEME.find(head(field.rest, 60).as_bytes())?;
    let (scheme, rest) = field.rest.split_at(scheme.end());
    let is_known = listed(SCHEMES, scheme.trim_end());
    let is_header = name.ends_with("authorization") || name.ends_with("auth");
    if !is_known && (!is_header || is_random(scheme.trim_end())) {
        return None;
    }
    if PAIR.is_match(head(rest, 200).as_bytes()) {
        return Some(pairs(rest));
    }
    let rest = &rest[quote(rest)
        .filter(|_| field.quote.is_none())
        .map_or(0, str::len)..];
    let is_part = |it: &u8| it.is_ascii_alphanumeric() || b"_.~+/=:|%!@#*-".contains(it);
    let value = &rest[..rest.bytes().take_while(is_part).count()];
    let is_word = value.chars().skip(1).all(char::is_lowercase) && value.len() < 16;
    let is_plain = is_known && is_header && length(value) >= 6 && !is_word && !is_code_name(value);
    let is_secret = is_plain && is_literal(value) || is_random(value);
    let values = is_secret.then_some(value).into_iter().collect();
    Some((values, &rest[value.len()..]))
}

/// The values of `a=1; b=2` and of `a="1", b="2"`.
fn pairs(mut text: &str) -> (Vec<&str>, &str) {
    let mut values = Vec::new();
    while let Some(groups) = PAIR.captures(text.as_bytes()) {
        let part = |index| groups.get(index).map(|it| &text[it.range()]);
        let (name, value) = (part(1).unwrap_or_default(), part(2).or(part(3)));
        let is_secret = |it: &&str| length(it) >= 6 && is_literal(it) && !is_code_name(it);
        values.extend(value.filter(|it| !listed(ATTRIBUTES, name) && is_secret(it)));
        text = &text[groups.get_match().end()..];
        match text.strip_prefix([';', ',']) {
            Some(rest) => text = rest.trim_start_matches(' '),
            None => break,
        }
    }
    (values, text)
}
