//! What the challenge found out about a patch.

use console::style;
use darner_engine::{Candidate, Challenge, Confidence, Counterexample, Level, Verdict, counted};

use super::{hanging, next, plain, short};

/// It leads a candidate. One that is not verified has its verdict's reason among its checks.
pub(super) fn confidence(candidate: &Candidate) -> String {
    let Confidence { level, reasons } = &candidate.confidence;
    let heading = match level {
        _ if candidate.verdict != Verdict::Verified => return String::new(),
        Level::High => style("High confidence.").green(),
        Level::Medium => style("Medium confidence.").yellow(),
        Level::Low => style("Low confidence.").red(),
    };
    format!("{} {}\n", heading.bold(), hanging(&reasons.join("\n"), 2))
}

pub(super) fn behaviour(challenge: &Challenge) -> Option<String> {
    let count = counted(challenge.changed as usize, "input");
    let mut text = format!(
        "  {} {count} changed, {} unchanged\n",
        style("Behaviour:").bold(),
        challenge.unchanged
    );
    for row in &challenge.behaviour {
        text += &format!(
            "    {}\n      {} {}\n      {} {}\n",
            plain(&row.call),
            style("before").dim(),
            plain(&row.before),
            style("after ").dim(),
            plain(&row.after)
        );
    }
    let unlisted = (challenge.changed as usize).saturating_sub(challenge.behaviour.len());
    text.extend((unlisted > 0).then(|| format!("    and {unlisted} more\n")));
    (challenge.changed + challenge.unchanged > 0).then(|| text + "\n")
}

fn alike(example: &Counterexample) -> String {
    let inputs = Vec::from_iter(
        example
            .alike
            .iter()
            .map(|it| format!("`{}`", plain(&it.input))),
    );
    match inputs.is_empty() {
        true => String::new(),
        false => format!("    Similar inputs: {}\n", hanging(&inputs.join(", "), 6)),
    }
}

/// What a person can do about a candidate's examples, besides deciding on it.
pub(super) fn offers(id: &str, challenge: &Challenge) -> String {
    let id = short(id);
    let mut text = String::new();
    for it in &challenge.counterexamples {
        let command = style(format!("darner examples {id} --wrong {}", it.id)).bold();
        text += &format!(
            "  If the example `{}` is wrong: {command}\n{}",
            plain(&it.input),
            alike(it)
        );
    }
    if let Some(test) = challenge.guard_test.as_ref() {
        let (call, command) = (
            test.input.replace('\n', "; "),
            style(format!("darner choose {id}")).bold(),
        );
        text += &format!(
            "  To add a test that `{}` {}: {command}\n",
            plain(&call),
            plain(&test.result)
        );
    }
    if !challenge.examples.is_empty() && challenge.counterexamples.is_empty() {
        let command = style(format!("darner examples {id}")).bold();
        text += &format!("  To see the model's tests, or keep them: {command}\n");
    }
    text
}

pub(crate) fn examples(id: &str, challenge: &Challenge) -> String {
    let mut text = String::new();
    for it in &challenge.counterexamples {
        text += &format!(
            "{} {} {}\n{}",
            style("✗").red(),
            style(&it.id).cyan(),
            plain(&it.to_string()),
            alike(it)
        );
    }
    for it in &challenge.examples {
        let mended = if it.is_mended {
            " (fails without the patch)"
        } else {
            ""
        };
        text += &format!(
            "{} {} {} → {}{}\n",
            style("✓").green(),
            style(&it.id).cyan(),
            plain(&it.input),
            plain(&it.expected),
            style(mended).dim()
        );
    }
    let id = short(id);
    match challenge.counterexamples.first() {
        _ if text.is_empty() => {
            "It has no counterexample, and no test by a model was run with it.\n".to_owned()
        }
        Some(first) => text + "\n" + &next(&format!("darner examples {id} --wrong {}", first.id)),
        None => text + "\n" + &next(&format!("darner examples {id} --add")),
    }
}
