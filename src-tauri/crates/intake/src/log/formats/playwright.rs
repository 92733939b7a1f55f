//! Playwright's reporters `list`, `line`, `dot` and `github`.

use darner_domain::{Failure, pattern};

use super::{Block, Format, Found, failed_test, indent};
use crate::log::signs::Sign;

pub(super) static FAILURE: Format = Format {
    opens: r"^ {0,2}[0-9]+\) (?:\[[^\]]+\] › )?[^ ].*:[0-9]+:[0-9]+ › ",
    continues: |_, line| line.is_empty() || indent(line) > 2,
    read: |block| {
        let title = block.first_line().split_once(") ").map(|(_, title)| title);
        // The `github` reporter repeats the title alone.
        let title = title.filter(|_| !block.body().trim().is_empty());
        let first_try = block.body().split("\n    Retry #").next();
        let failure = title.and_then(|it| described(it, first_try.unwrap_or_default()));
        failure.map(Found::Failure).into_iter().collect()
    },
};

/// Only this tells the tests that failed from those that passed on a retry.
pub(super) static SUMMARY: Format = Format {
    opens: r"^  [0-9]+ (?:failed|flaky)$",
    continues: |_, line| pattern!(r"^    .+:\d+:\d+ › |^  \d+ flaky$").is_match(line),
    read: summary,
};

fn summary(block: &Block) -> Vec<Found> {
    let mut lists = pattern!(r"(?m)^  \d+ flaky$").split(&block.text);
    let [failed, flaky] = [lists.next(), lists.next()].map(|list| {
        let titles = list.unwrap_or_default().lines();
        Vec::from_iter(titles.filter_map(|title| described(title.trim(), "")))
    });
    // A test may fail in one browser and be flaky in another.
    let flaky = flaky.into_iter().filter_map(|it| it.test);
    let flaky = flaky.filter(|test| failed.iter().all(|it| it.test.as_ref() != Some(test)));
    let mut found = Vec::from_iter(flaky.map(Found::Flaky));
    if failed.is_empty() && block.first_line().ends_with("failed") {
        found.push(Found::Sign(
            Sign::TestsFailed,
            block.first_line().to_owned(),
        ));
    }
    found.extend(failed.into_iter().map(Found::WithSteps));
    found
}

fn described(title: &str, report: &str) -> Option<Failure> {
    let layout = pattern!(r"^(?:\[[^\]]+\] › )?(.+?):(\d+):\d+ › (.+?)(?: ─+)?$");
    let (_, [file, line, name]) = layout.captures(title)?.extract();
    let file = file.replace('\\', "/");
    let mut failure = failed_test(&format!("{file}::{}", name.replace(" › ", " > ")), report);
    if failure.file.is_none() {
        (failure.file, failure.line) = (Some(file), line.parse().ok());
    }
    Some(failure)
}
