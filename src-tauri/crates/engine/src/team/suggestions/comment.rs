//! Suggested patches as a comment in Markdown. All text from a file of suggestions stands in a
//! code span or a code block, where it can mention nobody and give the host no command.

use darner_domain::{MOST_BACKTICKS, counted, name_of};
use darner_redact::redact;
use darner_review::quoted;

use super::file::{Content, Suggestion, Withheld};

/// GitHub takes 65,536 characters. The rest is room for the notes after the last diff.
const ROOM_FOR_PATCHES: usize = 50_000;
const MOST_PATCHES: usize = 10;
const MOST_REASONS: usize = 4;
const MOST_CALLS: usize = 8;
/// Stands for a carriage return, which both hosts take out of a comment.
const SHOWN_RETURN: &str = "␍";

pub(super) struct Comment {
    pub(super) text: String,
    pub(super) shown: u32,
    pub(super) withheld: Vec<Withheld>,
}

pub(super) fn withdrawal(commit: &str) -> String {
    format!(
        "### Darner\n\nThe patches that were here were for an earlier commit. There is none for {commit}.\n"
    )
}

pub(super) fn comment(commit: &str, patches: &[Suggestion], unrepaired: u32) -> Comment {
    let mut comment = Comment {
        text: format!(
            "### Darner's patches for {commit}\n\n\
             Each patch was verified alone on that commit: the failure is gone, and no other test breaks. \
             Read a patch before you take it.\n"
        ),
        shown: 0,
        withheld: Vec::new(),
    };
    for (number, patch) in (1..).zip(patches.iter().take(MOST_PATCHES)) {
        match section(number, patch).and_then(|it| appended(&comment.text, &it)) {
            Ok(text) => (comment.text, comment.shown) = (text, comment.shown + 1),
            Err(why) => {
                let note = format!("\n#### Patch {number} is not shown\n\n{}\n", why.reason());
                let named = format!("{note}\nIt fixes {}.\n", text(&patch.defect));
                let plain = || comment.text.clone() + &note;
                comment.text = appended(&comment.text, &named).unwrap_or_else(|_| plain());
                comment.withheld.push(why);
            }
        }
    }
    let left_out = patches.len().saturating_sub(MOST_PATCHES);
    if left_out > 0 {
        comment.text += &format!("\nPatches that do not fit in this comment: {left_out}.\n");
        comment.withheld.extend(vec![Withheld::TooLarge; left_out]);
    }
    if unrepaired > 0 {
        let defects = counted(unrepaired as usize, "other defect");
        comment.text += &format!("\nDarner has no verified patch for {defects}.\n");
    }
    comment
}

/// The comment is redacted again when it is sent. That must not change a diff, or take away the end of a code span.
fn appended(before: &str, more: &str) -> Result<String, Withheld> {
    let whole = format!("{before}{more}");
    match whole.len() {
        length if length > ROOM_FOR_PATCHES => Err(Withheld::TooLarge),
        _ if redact(&whole) != whole => Err(Withheld::Secret),
        _ => Ok(whole),
    }
}

/// Redacted before it is cut, since half a secret cannot be recognised.
fn text(given: &str) -> String {
    quoted(&redact(given))
}

fn section(number: u32, patch: &Suggestion) -> Result<String, Withheld> {
    let diff = match &patch.content {
        Content::Diff(diff) => diff_block(diff)?,
        Content::Withheld(why) => return Err(*why),
    };
    let mut section = format!(
        "\n#### Patch {number}: {}\n\nIt fixes {}.\n\n**Confidence: {}**\n\n",
        text(&patch.summary),
        text(&patch.defect),
        name_of(patch.confidence.level)
    );
    for reason in patch.confidence.reasons.iter().take(MOST_REASONS) {
        section += &format!("- Reason: {}\n", text(reason));
    }
    section += &match (patch.changed, patch.unchanged) {
        (0, 0) => "\n**Behaviour:** no other input was tried.\n\n".to_owned(),
        (changed, unchanged) => format!(
            "\n**Behaviour:** the result changed for {}, and stayed the same for {unchanged}.\n\n",
            counted(changed as usize, "input")
        ),
    };
    for row in patch.behaviour.iter().take(MOST_CALLS) {
        let [call, before, after] = [&row.call, &row.before, &row.after].map(|it| text(it));
        section += &format!("- For {call}: before {before}, after {after}\n");
    }
    Ok(section + &diff)
}

fn diff_block(diff: &str) -> Result<String, Withheld> {
    let is_hidden = |it: char| {
        it.is_control() && !"\t\n\r\x0c".contains(it)
            // These reorder the text, so that the reader sees other code than they take.
            || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let backticks = diff.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let has_returns = diff.contains('\r');
    if diff.contains(is_hidden)
        || backticks > MOST_BACKTICKS
        || has_returns && diff.contains(SHOWN_RETURN)
    {
        return Err(Withheld::NotText);
    }
    let command = match has_returns {
        true => format!(
            "`perl -pe 's/{SHOWN_RETURN}/\\r/g' darner.patch | git apply`. The sign {SHOWN_RETURN} stands for a carriage return"
        ),
        false => "`git apply darner.patch`".to_owned(),
    };
    let fence = "`".repeat(backticks.max(2) + 1);
    // A copy may lose the block's last line break, which git needs. So an empty line follows the diff.
    Ok(format!(
        "\nTo take it, save this as `darner.patch` at the top of your checkout, and run {command}.\n\n{fence}diff\n{}\n{fence}\n",
        diff.replace('\r', SHOWN_RETURN)
    ))
}

#[cfg(test)]
mod tests {
    use darner_domain::{Confidence, Verdict};

    use super::*;

    fn adding(line: &str) -> Suggestion {
        Suggestion {
            defect: "test_a".into(),
            summary: "Add a line".into(),
            verdict: Verdict::Verified,
            confidence: Confidence::default(),
            behaviour: Vec::new(),
            changed: 0,
            unchanged: 0,
            content: Content::Diff(format!("--- a/a\n+++ b/a\n@@ -0,0 +1 @@\n+{line}\n")),
        }
    }

    #[test]
    fn a_diff_that_a_comment_would_change_or_disguise_is_withheld() {
        for (line, why) in [
            ("a\u{202e}b".to_owned(), Withheld::NotText),
            ("a\0b".to_owned(), Withheld::NotText),
            ("␍\r".to_owned(), Withheld::NotText),
            ("`".repeat(300), Withheld::NotText),
            ("DB_PASS=walk0comment".to_owned(), Withheld::Secret),
            ("a ".repeat(ROOM_FOR_PATCHES), Withheld::TooLarge),
        ] {
            let comment = comment("c", &[adding(&line), adding("b")], 0);
            assert_eq!((comment.shown, comment.withheld), (1, vec![why]));
            assert!(!comment.text.contains(&line));
        }
    }

    #[test]
    fn many_long_patches_stay_within_the_hosts_limit() {
        let long = Suggestion {
            defect: "𝒳".repeat(9000),
            ..adding(&"a ".repeat(10_000))
        };
        let comment = comment("c", &vec![long; 500], u32::MAX);
        assert!(comment.text.len() < 65_000);
        assert_eq!((comment.shown, comment.withheld.len()), (2, 498));
    }
}
