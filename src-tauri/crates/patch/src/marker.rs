//! Lines that stand for code left out: `// ... existing code ...`.

use darner_domain::{Result, pattern};
use similar::{Algorithm, capture_diff_slices};

use crate::lines::{self, is_blank};
use crate::nearest::quote;
use crate::refusal::refusal;

const DOTS: &str = r"(?:\.{3,}|…)";
const COMMENT: &str = r#"(?://+|\#+|--|;+|%+|\{?/\*+|<!--|\(\*|\{\#|""")"#;
const CODE: &str = "(?:code|file|class(?:es)?|functions?|methods?|module|implementation|imports|contents?|logic|tests|lines|fields|body|styles|config(?:uration)?|script|component)";
const OLD: &str = "(?:existing|previous|remaining|unchanged|original|other|(?:rest|remainder) of)";
const SAME: &str = "(?:unchanged|(?:the )?same(?: as before)?|as before|as is|omitted|for brevity)";

// A line without its comment signs and brackets, and whether it had comment signs.
pattern!(
    WORDS =
        &format!(r#"(?i)^({COMMENT})?[\s(\[<]*(.*?)[\s)\]>]*(?:\*+/\}}?|-->|\*\)|\#\}}|""")?$"#)
);
pattern!(
    DOTTED = &format!(
        r"(?i)^{DOTS}\s+\w[\w ,'-]*\s{DOTS}$|^{DOTS}(?:[\s(\[][\w ,()\[]*)?\b(?:{OLD} \w|{SAME}\b)[\w ,()\].…]*$|^{DOTS}{OLD} {CODE}{DOTS}?$|^(?:keep |the )?{OLD} [\w ]*{CODE}[\w ]*{DOTS}$"
    )
);
pattern!(
    WORDED = &format!(
        r"(?i)^(?:keep |the |all |your )*(?:(?:existing|unchanged|(?:rest|remainder) of) (?:\w+ ){{0,2}}{CODE}(?: (?:goes )?here)?|(?:{OLD} (?:\w+ ){{0,2}})?(?:{CODE}|rest|everything else)(?: above| below)?(?: is| are| remains?| stays?)?(?: {SAME})+)\.?$"
    )
);
pattern!(
    AFTER_CODE = &format!(
        r#"(?i)^[^"'`]*(?:{COMMENT}|[{{:])\s*{DOTS}\s+(?:{OLD} {CODE}|rest of|unchanged)"#
    )
);
pattern!(
    FAINT = &format!(
        r"(?i)^{DOTS}[,;]?$|^{COMMENT}.*(?:{DOTS}|\b(?:{OLD}|{SAME}|no changes?|snip|etc)\b)"
    )
);
pattern!(
    ELIDED_BODY = &format!(
        r"(?i)\{{\s*(?:/\*\s*)?{DOTS}\s*(?:\*/\s*)?\}}|:\s+{DOTS}$|\s{COMMENT}\s*(?:{DOTS}|{SAME}$)"
    )
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Code,
    Marker,
    /// A marker on a line with code, which no merge can take apart.
    Mixed,
}

/// What each of the `new` lines is. A line that the file has is code, whatever it says.
pub(crate) fn kinds(new: &[&[u8]], file: &[&[u8]]) -> Vec<Kind> {
    let count = |lines: &[&[u8]], line: &[u8]| {
        lines
            .iter()
            .filter(|it| it.trim_ascii() == line.trim_ascii())
            .count()
    };
    let mut kinds: Vec<Kind> = new
        .iter()
        .map(|line| match by_wording(line) {
            Kind::Code => Kind::Code,
            _ if count(new, line) <= count(file, line) => Kind::Code,
            kind => kind,
        })
        .collect();
    // `...` is also Python, and "unchanged" also English: they are markers only where lines went missing.
    let written = |lines: &[&[u8]]| lines.iter().filter(|line| !is_blank(line)).count();
    for operation in capture_diff_slices(Algorithm::Myers, file, new) {
        let (_, removed, added) = operation.as_tag_tuple();
        let (removed, added_lines) = (&file[removed], &new[added.clone()]);
        let is_only_remarks = added_lines
            .iter()
            .all(|line| is_blank(line) || FAINT.is_match(lines::text(line).trim()));
        let shrinks = written(removed) > written(added_lines);
        let is_comment = |line: &&[u8]| {
            WORDS
                .captures(lines::text(line).trim())
                .is_some_and(|it| it.get(1).is_some())
        };
        let hides_code = removed
            .iter()
            .any(|line| !is_blank(line) && !is_comment(line));
        if removed == added_lines || !hides_code {
            continue;
        }
        for index in added {
            let text = lines::text(new[index].trim_ascii());
            let has_dots = text.contains("...") || text.contains('…');
            if FAINT.is_match(&text) && (shrinks || is_only_remarks || has_dots) {
                kinds[index] = Kind::Marker;
            } else if kinds[index] == Kind::Code && shrinks && ELIDED_BODY.is_match(&text) {
                kinds[index] = Kind::Mixed;
            }
        }
    }
    kinds
}

/// Refuses to let a marker into a file as if it were code.
pub(crate) fn forbid(path: &str, added: &[&[u8]], file: &[&[u8]]) -> Result<()> {
    let is_new = |line: &[u8]| file.iter().all(|it| it.trim_ascii() != line.trim_ascii());
    let marker = added
        .iter()
        .find(|line| by_wording(line) != Kind::Code && is_new(line));
    marker.map_or(Ok(()), |line| Err(misplaced(path, line)))
}

pub(crate) fn misplaced(path: &str, line: &[u8]) -> darner_domain::Error {
    refusal(
        format!(
            "The edit would write {} into {path} in place of code.",
            quote(line)
        ),
        "Write the code out in full, or quote only the lines that change.",
    )
}

fn by_wording(line: &[u8]) -> Kind {
    let text = lines::text(line.trim_ascii());
    let is_marker = WORDS.captures(&text).is_some_and(|found| {
        DOTTED.is_match(&found[2]) || (found[2].len() < text.len() && WORDED.is_match(&found[2]))
    });
    if is_marker {
        Kind::Marker
    } else if AFTER_CODE.is_match(&text) {
        Kind::Mixed
    } else {
        Kind::Code
    }
}
