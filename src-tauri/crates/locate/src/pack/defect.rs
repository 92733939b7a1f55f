//! The failures, in words.

use darner_domain::{Failure, clipped, pattern};

use crate::Withheld;

const MOST_FAILURES: usize = 3;
/// In tokens. Less than this of a failure says nothing.
const LEAST_FOR_ONE: u32 = 250;
const LONGEST_LINE: u32 = 110;
/// Of a block that a recursion repeats.
const MOST_REPEATED_LINES: usize = 12;

pattern!(
    LIBRARY_FRAME = concat!(
        r#"(site-packages|/lib/python3|<frozen |node_modules|node:internal|/rustc/|\.cargo/registry|/go/src/(runtime|testing)|/pkg/mod/)\S*(:\d+|", line \d+)"#,
        r"|^\s*at (java|jdk|sun|org\.junit|junit|org\.apache\.maven|org\.gradle|worker\.org)\.",
    )
);

pub(super) fn described(failures: &[Failure], withheld: &Withheld, budget: u32) -> String {
    let count = ((budget / LEAST_FOR_ONE) as usize)
        .clamp(1, MOST_FAILURES)
        .min(failures.len());
    let one = |(position, failure): (usize, &Failure)| {
        let failure = &*failure.fit_for_a_model();
        let shown = |text: &str, tokens| {
            let plain = darner_intake::plain_text(text.as_bytes());
            clipped(&condensed(withheld.scrub(&plain).trim_end()), tokens)
        };
        let place = failure.file.as_ref().zip(failure.line);
        let place = place
            .map(|(file, line)| format!("At {file}:{line}\n"))
            .unwrap_or_default();
        let output = if failure.output.is_empty() {
            &failure.message
        } else {
            &failure.output
        };
        let [title, headline] =
            [failure.title(), failure.headline()].map(|it| shown(&it, LONGEST_LINE));
        // The cases of one test often crash in one way.
        let is_like = |it: &Failure| {
            !failure.is_a_failed_check()
                && !it.frames.is_empty()
                && (&it.file, it.line, &it.error_type)
                    == (&failure.file, failure.line, &failure.error_type)
        };
        match failures[..position].iter().any(is_like) {
            true => format!("{title}\n{place}{headline}"),
            false => format!(
                "{title}\n{place}{headline}\n````text\n{}\n````",
                shown(output, budget / count as u32)
            ),
        }
    };
    let mut described: Vec<_> = failures[..count].iter().enumerate().map(one).collect();
    if failures.len() > count {
        described.push(format!(
            "Other failures, not shown: {}.",
            failures.len() - count
        ));
    }
    described.join("\n\n")
}

/// Without the frames in libraries, and with each repeated block once.
fn condensed(output: &str) -> String {
    let margin = |line: &str| line.len() - line.trim_start().len();
    let (mut lines, mut frame) = (Vec::new(), None);
    for line in output.lines() {
        if LIBRARY_FRAME.is_match(line) {
            lines.extend(
                frame
                    .replace(margin(line))
                    .is_none()
                    .then_some("[frames in libraries]"),
            );
        } else if frame.is_none_or(|frame| margin(line) <= frame) {
            frame = None;
            lines.push(line);
        }
    }
    let (mut kept, mut rest) = (Vec::<String>::new(), &lines[..]);
    while !rest.is_empty() {
        let repeats = |length: usize| {
            (
                length,
                rest.chunks(length)
                    .take_while(|it| Some(*it) == rest.get(..length))
                    .count(),
            )
        };
        let repeated = (1..=MOST_REPEATED_LINES).map(repeats).find(|it| it.1 > 3);
        let (length, count) = repeated.unwrap_or((1, 1));
        kept.extend(rest[..length].iter().map(|it| (*it).to_owned()));
        kept.extend((count > 1).then(|| format!("[the same {} more times]", count - 1)));
        rest = &rest[length * count..];
    }
    kept.join("\n")
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    #[test]
    fn colours_frames_in_libraries_and_repeats_are_left_out() {
        let library = "/usr/lib/python3.11/re/__init__.py:185: in sub\n    return compile()\n";
        let output = format!(
            "{}{library}{library}\x1b[31mE   RecursionError\x1b[0m\n",
            "a.py:2: in walk\n    walk()\n".repeat(50)
        );
        let failure = Failure {
            output,
            ..Failure::default()
        };
        let tree = MemoryTree::default();
        let text = described(&[failure], &Withheld::new(&tree, &[]).unwrap(), 2000);
        let expected = "````text\na.py:2: in walk\n    walk()\n[the same 49 more times]\n[frames in libraries]\nE   RecursionError\n````";
        assert!(text.ends_with(expected), "{text}");
    }
}
