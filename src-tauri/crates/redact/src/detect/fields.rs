//! Finds a name, and the start of the value that belongs to it, in any everyday syntax.

use darner_domain::pattern;
use regex::bytes::Regex;

use super::values::{head, place, quote, tail};

const LONGEST_NAME: usize = 100;
/// How far from its name a value may start.
const LONGEST_LINK: usize = 240;

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Link {
    /// Syntax that only data has: `NAME=x`, `--name=x`, `?name=x`, `<name>x`.
    Setting,
    /// `name=x`.
    Equals,
    /// `name = x`, `name => x` and the like.
    Assignment,
    /// `name: x`.
    Colon,
    /// `name:x`, as Go prints it.
    TightColon,
    /// `--name x`.
    Option,
    /// `name || "x"`, `getenv("name", "x")`, `${name:-x}` and the like.
    Fallback,
    /// Only next to each other: `("name", "x")`, `name("x")`, `the name is x`.
    Loose,
}

pub(super) struct Field<'a> {
    /// All the text before the name.
    pub(super) before: &'a str,
    pub(super) name: &'a str,
    pub(super) is_name_quoted: bool,
    pub(super) link: Link,
    /// The quote that opens the value.
    pub(super) quote: Option<&'a str>,
    /// All the text from the start of the value.
    pub(super) rest: &'a str,
}

impl Field<'_> {
    pub(super) fn is_in_query(&self) -> bool {
        is_in_query(self.before)
    }
}

fn is_in_query(before: &str) -> bool {
    before.ends_with(['?', '&']) || before.ends_with("&amp;") || before.ends_with("\\u0026")
}

/// Calls `read` for each field whose name holds a clue and has a meaning. `read` answers with the
/// length of the value that it took, which is not searched again.
pub(super) fn each<'a, Meaning>(
    text: &'a str,
    clues: &Regex,
    meaning: fn(&str) -> Option<Meaning>,
    mut read: impl FnMut(&Field<'a>, Meaning) -> usize,
) {
    let bytes = text.as_bytes();
    let is_name = |it: &&u8| it.is_ascii_alphanumeric() || matches!(**it, b'_' | b'-' | b'.');
    let mut at = 0;
    while let Some(clue) = clues.find_at(bytes, at) {
        let left = bytes[at..clue.start()].iter().rev().take_while(is_name);
        let mut start = clue.start() - left.count();
        at = clue.end() + bytes[clue.end()..].iter().take_while(is_name).count();
        start += escape_length(&text[..start], &text[start..clue.start()]);
        let name = &text[start..at];
        if name.len() > LONGEST_NAME {
            continue;
        }
        if let Some(meaning) = meaning(name)
            && let Some(field) = field(&text[..start], name, &text[at..])
            && let taken @ 1.. = read(&field, meaning)
        {
            at = place(text, field.rest).start + taken;
        }
    }
}

/// How much of a name's start belongs to an escape before it, as in `\nTOKEN`.
fn escape_length(before: &str, start: &str) -> usize {
    match before.as_bytes().last() {
        Some(b'\\') if start.starts_with("u0026") => 5,
        Some(b'\\') if start.starts_with(['n', 'r', 't']) => 1,
        Some(b'[') if before.ends_with("\x1b[") => start.find('m').map_or(0, |at| at + 1),
        _ => 0,
    }
}

fn field<'a>(before: &'a str, name: &'a str, after: &'a str) -> Option<Field<'a>> {
    let after = without_colour(after);
    let closing = quote(after);
    let after = &after[closing.map_or(0, str::len)..];
    let (link, rest) = link(before, name, closing.is_some(), after)?;
    let rest = unwrapped(without_colour(rest));
    let quote = quote(rest);
    Some(Field {
        before,
        name,
        is_name_quoted: closing.is_some(),
        link,
        quote,
        rest: &rest[quote.map_or(0, str::len)..],
    })
}

// The name is itself a value, and a field called `value` follows.
pattern!(PAIR: Regex = r#"(?-u)^(?:(?:[\s,]|\\+n)+\\*["']?(?:Parameter)?(?:[Vv]alue|content)\\*["']? *[:=] *|</(?:key|name|[\w-]+-name)>(?:\s|\\n)*<(?:string|[\w-]*value)>|(?:\r?\n|(?:\\r)?\\n){2}|;s:\d+:)"#);
// A type between the name and `=`.
pattern!(TYPED: Regex = r"(?-u)^(?:: *(?:&'static )?[&\w.\[\]<>?]+(?: \| \w+)?| string|\[\]) += +");
// The value is on the next line, as in YAML's block style.
pattern!(BELOW: Regex = r"(?-u)^: *[|>][-+]?(?:\r?\n|\\n) +");
// The rest of an opening tag, or the words of a sentence.
pattern!(TAG_END: Regex = r#"(?-u)^(?: +[\w:]+=\\?"[^"]*")*(?:>|&gt;)\s*(?:<!\[CDATA\[)?"#);
pattern!(PROSE: Regex = r"(?-u)^(?: (?:is|was|provided|used|received|set to|for \S+:| *\|)){0,2}:?[ \t]+");

// An operator or a method that gives a default.
pattern!(OR_ELSE: Regex = r"(?-u)^[\])]*(?:\.ok\(\))?(?:\s|\\n)*(?:\|\|=?|\?\?=?|\?:|\bor\b|\.(?:unwrap_or|unwrap_or_else|orElse|getOrElse)\((?:\|\w*\|)?)");
// A call that looks a name up, and takes a default after it.
pattern!(GETTER: Regex = r#"(?i-u)(?:env|env\.str|\bget|getProperty|\bfetch|\bconfig|default|OrElse|env_?or)\((?:\s|\\n)*\\*["']$"#);

pattern!(BLANK: Regex = r"(?-u)^(?:\s|\\n)+");

fn skip<'a>(regex: &Regex, text: &'a str) -> Option<&'a str> {
    let found = regex.find(head(text, LONGEST_LINK).as_bytes())?;
    Some(&text[found.end()..])
}

fn spaces(text: &str) -> &str {
    let is_space = |it: &u8| matches!(it, b' ' | b'\t');
    &text[text.bytes().take(LONGEST_LINK).take_while(is_space).count()..]
}

fn link<'a>(before: &str, name: &str, is_quoted: bool, after: &'a str) -> Option<(Link, &'a str)> {
    let is_option = name.starts_with('-');
    if let Some(rest) = skip(&PAIR, after)
        && is_value_of_name(before, is_quoted, after)
    {
        return Some((Link::Setting, rest));
    }
    if let Some(rest) = fallback(before, is_quoted, after) {
        return Some((Link::Fallback, rest));
    }
    if is_in_tag(before, is_quoted)
        && let Some(rest) = skip(&TAG_END, after)
    {
        let ends_in_tag = head(rest, 2048)
            .lines()
            .take(2)
            .any(|it| it.contains("</") || it.contains("&lt;/"));
        let is_type = before.trim_end_matches('<').ends_with(char::is_alphabetic);
        return (ends_in_tag && !is_type).then_some((Link::Setting, rest));
    }
    if let Some(rest) = skip(&TYPED, after).or_else(|| skip(&BELOW, after)) {
        return Some((Link::Assignment, rest));
    }
    let after = after.strip_prefix(']').unwrap_or(after);
    let sign = spaces(after);
    let is_tight = sign.len() == after.len();
    let strip = |signs: &[&str]| signs.iter().find_map(|it| sign.strip_prefix(it));
    // As in `Plugin::ClearPassword => "clear"`.
    let is_match_arm = sign.starts_with("=>")
        && !is_quoted
        && !before.ends_with('[')
        && name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase);
    if sign.starts_with("::") || is_match_arm {
        None
    } else if let Some(rest) = strip(&["===", "==", "!="]) {
        quote(spaces(rest)).map(|_| (Link::Loose, spaces(rest)))
    } else if let Some(rest) = strip(&["=>", ":=", "?=", "-> "]) {
        Some((Link::Assignment, spaces(lines(rest))))
    } else if let Some(rest) = strip(&["=", "%3D", "\\u003d"]) {
        let is_setting = is_option
            || is_in_query(before)
            || before.ends_with(';')
            || !name.contains(char::is_lowercase);
        match (is_tight, is_setting) {
            (true, true) => Some((Link::Setting, rest)),
            (true, false) => Some((Link::Equals, rest)),
            (false, _) => Some((Link::Assignment, spaces(rest))),
        }
    } else if let Some(rest) = strip(&[": ", ":\t"]) {
        Some((Link::Colon, spaces(rest)))
    } else if let Some(rest) = strip(&[":"]) {
        Some((Link::TightColon, rest))
    } else if let Some(rest) = strip(&[","]).filter(|_| is_quoted) {
        let rest = lines(rest);
        quote(unwrapped(rest))?;
        Some((if is_option { Link::Option } else { Link::Loose }, rest))
    } else if let Some(rest) = strip(&[", "]).filter(|_| is_option) {
        Some((Link::Loose, rest))
    } else if let Some(rest) = strip(&["("]).filter(|_| is_tight) {
        quote(rest).map(|_| (Link::Loose, rest))
    } else if is_option && !is_tight {
        Some((Link::Option, sign))
    } else {
        skip(&PROSE, after).map(|rest| (Link::Loose, rest))
    }
}

/// The start of the value that is used when the name has none.
fn fallback<'a>(before: &str, is_quoted: bool, after: &'a str) -> Option<&'a str> {
    if before.ends_with("${") && !is_quoted {
        let rest = after.strip_prefix(':')?;
        // In a shell these are an error message, a replacement and a substring.
        let is_other = rest.starts_with(['?', '+', ' ']) || rest.starts_with("0:");
        return (!is_other).then(|| rest.strip_prefix(['-', '=']).unwrap_or(rest));
    }
    let rest = match after.strip_prefix(',') {
        Some(rest) if is_quoted && GETTER.is_match(tail(before, 48).as_bytes()) => {
            spaces(rest).strip_prefix("default=").unwrap_or(rest)
        }
        _ => skip(&OR_ELSE, after)?,
    };
    let rest = lines(rest);
    quote(unwrapped(rest)).map(|_| rest)
}

/// As after `name: ` and `<key>`, in a multipart form, and in what PHP has serialised.
fn is_value_of_name(before: &str, is_quoted: bool, after: &str) -> bool {
    let near = tail(before, 24).to_ascii_lowercase();
    let blank_lines = ["\n\n", "\r\n\r\n", "\\n\\n", "\\r\\n\\r\\n"];
    if blank_lines.iter().any(|it| after.starts_with(it)) {
        return is_quoted && near.contains("form-data");
    }
    near.contains("name") || near.contains("key") || after.starts_with(";s:")
}

/// Skips spaces, and line breaks too if a string follows them.
fn lines(text: &str) -> &str {
    let rest = skip(&BLANK, text).unwrap_or(text);
    quote(unwrapped(rest)).map_or(text, |_| rest)
}

/// As in `<name>`, `<prefix:name>` and `<entry key="name">`.
fn is_in_tag(before: &str, is_quoted: bool) -> bool {
    let near = tail(before, 16);
    if is_quoted {
        let attribute = near.trim_end_matches(['"', '\'', '\\']);
        return attribute.ends_with("key=") || attribute.ends_with("name=");
    }
    let prefix = near.strip_suffix(':');
    let tag = prefix.map_or(near, |it| it.trim_end_matches(char::is_alphanumeric));
    tag.ends_with('<') || tag.ends_with("&lt;")
}

fn without_colour(text: &str) -> &str {
    let code = text.strip_prefix("\x1b[");
    code.and_then(|it| Some(&it[head(it, 12).find('m')? + 1..]))
        .unwrap_or(text)
}

// What languages print around a value: `Some("x")`, `[x]`, `b'x'`.
pattern!(WRAPPERS: Regex = r"(?-u)^(?:(?:Some|Ok|Optional|String|Secret\w*|String::from|\[\]byte|bytearray)[(\[]|\[\]string\{|string\(\d+\) |\(string\) \(len=\d+\) |\[ ?){1,3}");

fn unwrapped(text: &str) -> &str {
    let inner = skip(&WRAPPERS, text).unwrap_or(text);
    let after_prefix = inner.strip_prefix(['b', 'r', 'u', 'f', 'N', '@']);
    after_prefix
        .filter(|it| quote(it).is_some())
        .unwrap_or(inner)
}
