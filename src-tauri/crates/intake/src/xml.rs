//! XML reports, parsed within limits.

use darner_domain::{Error, Result};
use quick_xml::events::Event;
use roxmltree::{Document, Node, ParsingOptions};

use crate::limits::{DEEPEST_NESTING, refusal};
use crate::text::plain_text;

pub(crate) fn read<T>(xml: &str, with: impl FnOnce(&Document) -> Result<T>) -> Result<T> {
    // Some reporters write colour codes, which XML forbids.
    let xml = plain_text(xml.as_bytes());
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
