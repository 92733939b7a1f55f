//! Jest, Vitest, Mocha and `node --test`.

use darner_domain::{Failure, FailureKind, pattern};

use super::{
    Block, Format, Found, as_build_error, diagnostics, error_type, failed_test, indent, never,
};

pub(super) static JEST_SUITE: Format = Format {
    opens: r"^ ?FAIL +(?:[^ ]+ +)?[^ ]+\.[cm]?[jt]sx?(?: \([0-9.]+ m?s.*\))?$",
    continues: never,
    read: |block| {
        let file = pattern!(r"\S+\.[cm]?[jt]sx?\b")
            .find_iter(&block.text)
            .last();
        let suite = file.map(|file| Found::Suite(file.as_str().replace('\\', "/")));
        suite.into_iter().collect()
    },
};

pub(super) static JEST: Format = Format {
    opens: r"^  ● .",
    continues: |_, line| line.is_empty() || indent(line) > 2,
    read: jest,
};

pub(super) static VITEST: Format = Format {
    opens: r"^ FAIL  .+(?: > .| \[ .+ \]$)",
    continues: |block, line| match line.starts_with(" FAIL  ") {
        // Tests with one error are listed together above it.
        true => block.last_line().starts_with(" FAIL  "),
        false => !line.starts_with('⎯') && !line.starts_with(" Test Files "),
    },
    read: vitest,
};

/// An error that no test caught. It fails the run, though every test may pass.
pub(super) static VITEST_UNHANDLED: Format = Format {
    opens: r"^(?:⎯)+ (?:Unhandled Rejection|Uncaught Exception|Unhandled Error) (?:⎯)+$",
    continues: |_, line| !line.starts_with('⎯') && !line.starts_with(" Test Files "),
    read: |block| {
        let crash = Failure {
            test: None,
            ..failed_test("", block.body())
        };
        let crash = crash.file.is_some().then_some(Found::Fatal(crash));
        crash.into_iter().collect()
    },
};

pub(super) static MOCHA: Format = Format {
    opens: r"^  [0-9]+\) .",
    continues: |block, line| {
        let is_past_frames = block.last_line().is_empty()
            && block
                .text
                .trim_end()
                .rsplit('\n')
                .next()
                .is_some_and(|last| last.trim_start().starts_with("at "));
        let is_titled = block
            .text
            .lines()
            .take(LONGEST_TITLE)
            .any(|line| line.ends_with(':'));
        match is_titled {
            true => !is_past_frames && !pattern!(r"^  \d+\) |^npm |^error |^ERROR").is_match(line),
            false => indent(line) > 5 && !pattern!(r"^ +(?:✔|✓|\d+\)) ").is_match(line),
        }
    },
    read: mocha,
};

pub(super) static TAP: Format = Format {
    opens: r"^ *not ok [0-9]+",
    continues: |block, line| {
        let is_over = block.last_line().trim() == "..."
            && indent(block.last_line()) <= indent(&block.text) + 2;
        !is_over && (line.is_empty() || indent(line) > indent(&block.text))
    },
    read: tap,
};

pub(super) static NODE_SPEC: Format = Format {
    opens: r"^ *✖ .+ \([0-9.]+ms\)$",
    continues: |block, line| {
        line.is_empty()
            || indent(line) > indent(&block.text) && !line.trim_start().starts_with(['✖', '✔', '▶'])
    },
    read: |block| {
        let test = pattern!(r"^ *✖ | \([0-9.]+ms\)$").replace_all(block.first_line(), "");
        match block.body().trim() {
            FILE_DIED => vec![died(&test)],
            said if said.is_empty() || said.ends_with(" failed'") && !said.contains('\n') => {
                Vec::new()
            }
            _ => vec![Found::Failure(failed_test(&test, block.body()))],
        }
    },
};

/// In lines: Mocha gives each enclosing suite one.
const LONGEST_TITLE: usize = 12;

/// All that Node says of a file whose process failed outside any test.
const FILE_DIED: &str = "'test failed'";

fn died(file: &str) -> Found {
    Found::Died(as_build_error(
        failed_test("", "It failed outside its tests."),
        file,
    ))
}

fn jest(block: &Block) -> Vec<Found> {
    let title = block.first_line().trim_start_matches([' ', '●']);
    let failure = failed_test(&title.replace(" › ", " > "), block.body());
    match title {
        "Console" | "Validation Warning:" | "Deprecation Warning:" => Vec::new(),
        "Test suite failed to run" => {
            let errors = block
                .body()
                .lines()
                .filter_map(|line| diagnostics::one_line(line.trim()));
            let errors: Vec<_> = errors.map(Found::Failure).collect();
            match errors.is_empty() {
                true => vec![Found::Failure(unloaded(failure))],
                false => errors,
            }
        }
        _ => vec![Found::Failure(failure)],
    }
}

/// Babel names the file in its message, and its frames are its own.
fn unloaded(mut failure: Failure) -> Failure {
    let babel = pattern!(r"SyntaxError: (\S+): (.*) \((\d+):\d+\)").captures(&failure.output);
    if let Some((_, [file, message, line])) = babel.map(|found| found.extract()) {
        (failure.file, failure.line) = (Some(file.to_owned()), line.parse().ok());
        (failure.error_type, failure.message) =
            (Some("SyntaxError".to_owned()), message.to_owned());
    }
    Failure {
        kind: FailureKind::BuildError,
        test: None,
        ..failure
    }
}

fn vitest(block: &Block) -> Vec<Found> {
    let heading = pattern!(r"(?m)^ FAIL  (?:\|[^|]+\| +| \S+  )?(\S+)(?: > (.+)| \[ .+ \])$\n?");
    let report = heading.replace_all(&block.text, "");
    let read = |found: regex::Captures| match found.get(2) {
        Some(name) => {
            let mut failure = failed_test(&format!("{}::{}", &found[1], name.as_str()), &report);
            failure.file.get_or_insert_with(|| found[1].to_owned());
            failure
        }
        None => as_build_error(failed_test("", &report), &found[1]),
    };
    heading
        .captures_iter(&block.text)
        .map(read)
        .map(Found::Failure)
        .collect()
}

fn mocha(block: &Block) -> Vec<Found> {
    let Some((title, report)) = block.text.split_once(":\n") else {
        return Vec::new();
    };
    let title = title.split_once(") ").map_or(title, |(_, title)| title);
    let test = title.lines().map(str::trim).collect::<Vec<_>>().join(" > ");
    let failure = failed_test(&test, report);
    let is_an_error = failure.error_type.is_some() || !failure.frames.is_empty();
    is_an_error
        .then_some(Found::Failure(failure))
        .into_iter()
        .collect()
}

fn tap(block: &Block) -> Vec<Found> {
    let test = pattern!(r"^ *not ok \d+ (?:- )?").replace(block.first_line(), "");
    if pattern!(r"(?i) # (?:todo|skip)").is_match(&test)
        || block.body().contains("'subtestsFailed'")
    {
        return Vec::new();
    }
    if block.body().contains(FILE_DIED) {
        let comments = block
            .before
            .iter()
            .filter_map(|line| line.strip_prefix("# "));
        let printed: Vec<_> = comments
            .skip_while(|line| error_type(line).is_none())
            .collect();
        let crash = Failure {
            kind: FailureKind::Crash,
            ..failed_test("", &printed.join("\n"))
        };
        let crash = (!printed.is_empty()).then_some(Found::Failure(crash));
        return crash.into_iter().chain([died(&test)]).collect();
    }
    let field = |name: &str| {
        let fields = pattern!(r#"(?m)^ *(\w+): (?:\|-?\n *(.*)|'(.*)'|"(.*)"|(.*))$"#)
            .captures_iter(block.body());
        let found = fields.into_iter().find(|found| &found[1] == name)?;
        Some(found.iter().flatten().last()?.as_str().to_owned())
    };
    // Node leaves the "at" off its frames here.
    let frames = pattern!(r"(?m)^( +)((?:[^\s:]+ )*\(?(?:file:)?\S*[/\\]\S+:\d+:\d+\)?)$")
        .replace_all(block.body(), "${1}at $2");
    // Mocha gives plain text instead of fields.
    let plain = || {
        block
            .body()
            .lines()
            .map(str::trim)
            .take_while(|line| *line != "---")
    };
    let mut failure = Failure {
        error_type: field("name").or_else(|| plain().find_map(error_type)),
        message: field("error")
            .or_else(|| field("message"))
            .or_else(|| Some(plain().next()?.to_owned()))
            .unwrap_or_default(),
        output: block.text.clone(),
        ..failed_test(&test, &frames.replace("at at ", "at "))
    };
    let location = field("location").unwrap_or_default();
    if let Some(place) = pattern!(r"^(.+):(\d+):\d+$")
        .captures(&location)
        .filter(|_| failure.file.is_none())
    {
        (failure.file, failure.line) = (Some(place[1].to_owned()), place[2].parse().ok());
    }
    vec![Found::Failure(failure)]
}
