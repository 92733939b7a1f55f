//! Runners that end with a numbered list of failures: RSpec, Jasmine, JUnit 4 and PHPUnit.

use darner_domain::{Failure, pattern};

use super::{Block, Format, Found, as_build_error, failed_test, never, nothing};
use crate::test_report::failure_in;

pattern!(ITEM = r"(?m)^ {0,2}\d+\) ");

/// RSpec's and Jasmine's.
pub(super) static FAILURES: Format = Format {
    opens: r"^Failures:$",
    continues: continues_indented,
    read: items,
};

pub(super) static PENDING: Format = Format {
    opens: r"^Pending: \(Failures listed here are expected",
    continues: continues_indented,
    read: nothing,
};

/// JUnit 4's and PHPUnit's.
pub(super) static COUNTED: Format = Format {
    opens: r"^There (?:was|were) [0-9]+ (?:failure|error)s?:$",
    continues: |block, line| match block.body().trim().is_empty() {
        true => line.is_empty() || ITEM.is_match(line),
        false => !pattern!(r"^(?:FAILURES!|ERRORS!|Tests(?: run)?: |--$|There w)").is_match(line),
    },
    read: items,
};

/// The command that runs a failed example again, which alone names its file.
pub(super) static RSPEC_RERUN: Format = Format {
    opens: r"^rspec '?[^ ]+\.rb[:\[][^ ]+ # ",
    continues: never,
    read: |block| {
        let layout = pattern!(r"^rspec '?(?:\./)?(\S+\.rb)(?::(\d+))?\S* # (.*)");
        let read = layout.captures(&block.text).map(|found| {
            Found::Named(Failure {
                file: Some(found[1].to_owned()),
                line: found.get(2).and_then(|it| it.as_str().parse().ok()),
                ..failed_test(&format!("{}::{}", &found[1], &found[3]), "")
            })
        });
        read.into_iter().collect()
    },
};

pub(super) static RSPEC_UNLOADED: Format = Format {
    opens: r"^An error occurred (?:while loading [^ ]+|in an? `[a-z]+\(:suite\)` hook)\.$",
    continues: |block, line| {
        line.starts_with("# ") || !block.text.contains("\n# ") && !line.starts_with("Finished in ")
    },
    read: |block| {
        let file = pattern!(r"loading (?:\./)?(\S+)\.$").captures(block.first_line());
        let failure = described("", block.body());
        let file = file.as_ref().map_or("", |it| &it[1]);
        vec![Found::Failure(as_build_error(failure, file))]
    },
};

fn continues_indented(block: &Block, line: &str) -> bool {
    let has_begun = || !block.body().trim().is_empty();
    line.is_empty() || ITEM.is_match(line) || line.starts_with(' ') && has_begun()
}

fn items(block: &Block) -> Vec<Found> {
    let read = |item: &str| {
        let (title, report) = item.split_once('\n').unwrap_or((item, ""));
        let test = pattern!(r"^([^.(]+)\(([\w.$]+)\)$").replace(title, "$2::$1");
        Found::Failure(described(&test, report))
    };
    ITEM.split(block.body()).skip(1).map(read).collect()
}

fn described(test: &str, report: &str) -> Failure {
    // RSpec quotes the line of code first, and gives an exception's class a line of its own.
    let raised = pattern!(r"(?m)^ *((?:[A-Z]\w*::)*[A-Z]\w*):\n").captures(report);
    let raised = raised.filter(|it| !["Message", "Stack", "Diff"].contains(&&it[1]));
    let message = raised.as_ref().and_then(|it| it.get(0));
    let message = message.map_or(report, |it| &report[it.end()..]);
    let headings = pattern!(r"(?m)^ *(?:Message:|Stack:)\n");
    let failure = failure_in(test, &headings.replace_all(message, ""));
    Failure {
        error_type: raised
            .map(|it| it[1].to_owned())
            .or(failure.error_type.clone()),
        output: report.trim_matches('\n').to_owned(),
        ..failure
    }
}
