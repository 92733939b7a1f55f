//! Suspects, and what a model would be shown of them.

use console::style;
use darner_engine::{Location, Preview, Suspect};

use super::{next, plain};

const SUSPECTS_LISTED: usize = 10;
const LINES_LISTED: usize = 3;

pub(crate) fn location(location: &Location) -> String {
    let mut text = String::new();
    text.extend(
        location
            .breakage
            .iter()
            .map(|it| format!("{}\n\n", style(plain(&it.detail)).bold())),
    );
    if location.suspects.is_empty() {
        text += "Nothing fails, or nothing in the failure points at the project's own code.\n";
    }
    for suspect in location.suspects.iter().take(SUSPECTS_LISTED) {
        text += &format!(
            "{:.2}  {}{}\n",
            suspect.score,
            place(suspect),
            style(best_lines(suspect)).dim()
        );
        text.extend(
            suspect
                .reasons
                .iter()
                .map(|it| format!("      {}\n", style(plain(it)).dim())),
        );
    }
    text
}

pub(super) fn place(suspect: &Suspect) -> String {
    plain(&format!(
        "{} in {}:{}",
        suspect.function, suspect.file, suspect.start_line
    ))
}

/// Nothing, when no line stands out.
fn best_lines(suspect: &Suspect) -> String {
    let lowest = suspect.lines.last().map_or(0.0, |it| it.score);
    let best = suspect
        .lines
        .iter()
        .filter(|it| it.score > lowest)
        .take(LINES_LISTED);
    match best
        .map(|it| it.line.to_string())
        .collect::<Vec<_>>()
        .as_slice()
    {
        [] => String::new(),
        [line] => format!(", most likely line {line}"),
        lines => format!(", most likely lines {}", lines.join(", ")),
    }
}

pub(crate) fn previews(previews: &[Preview]) -> String {
    if previews.is_empty() {
        return "Nothing fails, so nothing would be sent.\n".to_owned();
    }
    let one = |Preview {
                   title,
                   pack,
                   prompt,
                   ..
               }: &Preview| {
        let heading = style(format!("===== {} =====", plain(title))).bold();
        let size = format!(
            "===== The defect and its code take about {} of {} tokens. =====",
            pack.tokens, pack.budget
        );
        let mut text = format!("{heading}\n{}\n{}\n", plain(prompt), style(size).bold());
        for part in &pack.dropped {
            let why = if part.withheld {
                "Withheld"
            } else {
                "Left out"
            };
            text += &plain(&format!(
                "{why}: {} ({}), {} tokens\n",
                part.path, part.role, part.tokens
            ));
        }
        text + "\n"
    };
    previews.iter().map(one).collect::<String>() + "Nothing was sent.\n"
}

pub(crate) fn withheld(patterns: &[String]) -> String {
    if patterns.is_empty() {
        return format!(
            "A model may be shown any file that git does not ignore.\n{}",
            next("darner withhold PATTERN")
        );
    }
    let listed: String = patterns
        .iter()
        .map(|it| format!("  {}\n", plain(it)))
        .collect();
    format!("Never sent to a model:\n{listed}{}", next("darner context"))
}
