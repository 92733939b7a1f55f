//! XML reports, parsed within limits.

use darner_domain::{Error, Result, pattern};
use quick_xml::events::Event;
use regex::Captures;
use roxmltree::{Document, Node, ParsingOptions};

use crate::limits::{DEEPEST_NESTING, refusal};
use crate::text::plain_text;

pub(crate) fn read<T>(xml: &str, with: impl FnOnce(&Document) -> Result<T>) -> Result<T> {
    let xml = plain_text(without_forbidden(xml).as_bytes());
    let xml = xml.trim_start_matches('\u{feff}').trim_start();
    if is_too_deep(xml) {
        return Err(refusal(format!("it nests over {DEEPEST_NESTING} deep")));
    }
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    with(
        &Document::parse_with_options(xml, options).map_err(|error| {
            Error::bad_input(
                format!("The report is not well-formed XML: {error}."),
                "Check that the tool finished and wrote its whole report.",
            )
        })?,
    )
}

/// Reporters pass on colour codes and control characters, as they are or as references. XML
/// forbids both.
fn without_forbidden(xml: &str) -> String {
    let colour = pattern!(r"(?:\x1b|&(?:amp;?)?#(?:0*27|x0*1[bB]);|#x1B)\[[0-9;?]*[a-zA-Z]");
    let character = pattern!(
        r"&#(?:x([0-9a-fA-F]+)|([0-9]+));|[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x{fffe}\x{ffff}]"
    );
    let if_allowed = |found: &Captures| {
        let number = |group, radix| u32::from_str_radix(found.get(group)?.as_str(), radix).ok();
        match number(1, 16).or_else(|| number(2, 10)) {
            Some(9 | 10 | 13 | 0x20..0xd800 | 0xe000..0xfffe | 0x10000..0x11_0000) => {
                found[0].to_owned()
            }
            _ => String::new(),
        }
    };
    let xml = colour.replace_all(xml, "");
    character.replace_all(&xml, if_allowed).into_owned()
}

pub(crate) fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attribute(name)
        .map(str::trim)
        .filter(|value| !value.is_empty())
}

/// The tree parser recurses, and would run out of stack.
fn is_too_deep(xml: &str) -> bool {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut depth = 0_usize;
    while depth <= DEEPEST_NESTING {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
    true
}
