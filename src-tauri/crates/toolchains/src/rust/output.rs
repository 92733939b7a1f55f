//! Reads what `cargo test` prints: one section for each test program.

use std::collections::BTreeMap;
use std::path::Path;

use darner_domain::{Failure, SourceTree, TestResult, pattern};
use darner_sandbox::{Finished, Shell};

use crate::report::Report;
use crate::run_failure::RunFailure;

pattern!(HEADING = r"(?m)^ +(?:Running .*[(/]([^/()]+)\)|Doc-tests \S+)$");
pattern!(DOC_LINE = r" ?\(line (\d+)\)");
const DOC_MARK: &str = "(doc test)";

pub(super) fn is_doc_test(test: &str) -> bool {
    test.contains(DOC_MARK)
}

/// Documentation tests do not count, since they are compiled as they run.
pub(super) fn is_in_a_test(output: &str) -> bool {
    let last = HEADING.find_iter(output).last();
    let section = last.map_or("", |it| &output[it.start()..]).trim_start();
    section.starts_with("Running")
        && section.contains("\nrunning ")
        && !section.contains("\ntest result: ")
}

/// The name by which its own program knows a test.
pub(super) fn harness_name(test: &str) -> Option<&str> {
    test.split_once(".rs::")
        .map(|(_, name)| name)
        .filter(|_| !is_doc_test(test))
}

/// A part of a documentation test's name that selects it, along with all that share its name and
/// so decide its number. rustdoc splits filters at spaces.
pub(super) fn doc_filter(test: &str) -> Option<&str> {
    let (name, _) = test.split_once(DOC_MARK)?;
    name.split_whitespace().rfind(|word| !word.starts_with('-'))
}

pub(super) fn read(
    shell: &Shell<'_>,
    finished: &Finished,
    programs: &BTreeMap<String, String>,
) -> Report {
    // A test may print the output of another cargo, whose programs are not ours.
    let headings = HEADING
        .captures_iter(&finished.output)
        .filter_map(|heading| {
            let source = match heading.get(1) {
                Some(program) => Some(programs.get(program.as_str())?),
                None => None,
            };
            Some((heading.get_match().range(), source))
        });
    let headings: Vec<_> = headings.collect();
    let mut report = Report::default();
    for (position, (heading, source)) in headings.iter().enumerate() {
        let end = headings
            .get(position + 1)
            .map_or(finished.output.len(), |next| next.0.start);
        read_section(
            shell,
            &finished.output[heading.end..end],
            *source,
            &mut report,
        );
    }
    if !finished.succeeded() && report.tests.values().all(|result| result.failure.is_none()) {
        report.incomplete = Some(finished.last_words());
    }
    report
}

/// `source` is the program's main file, or `None` for documentation tests.
fn read_section(shell: &Shell<'_>, section: &str, source: Option<&String>, report: &mut Report) {
    let mut run = darner_intake::libtest(section);
    if let Some(source) = source.filter(|_| !section.contains("\nrunning ")) {
        // A program with its own harness says only whether it failed as a whole.
        let result = match section.contains("error: test failed") {
            true => TestResult::failed(Failure {
                message: "The test program failed.".to_owned(),
                output: section.to_owned(),
                ..Failure::default()
            }),
            false => TestResult::PASSED,
        };
        // Only its output can show that it fails for one more reason.
        if result.failure.is_some() {
            let step = format!("the test program of {source}");
            report
                .run_failures
                .extend(RunFailure::printed(&step, section));
        }
        return report.add(source, result);
    }
    if !run.complete {
        let lines: Vec<_> = section.trim().lines().collect();
        let ending = lines[lines.len().saturating_sub(8)..].join("\n");
        report.incomplete = Some(format!(
            "A test program ended before its last test:\n{ending}"
        ));
    }
    // A program can fail after its last test, which the failures of other programs would hide.
    let ending = section
        .rsplit_once("\ntest result: ")
        .map_or("", |(_, it)| it);
    let has_failure = run.tests.iter().any(|(_, result)| result.failure.is_some());
    if let Some(source) = source.filter(|_| run.complete && ending.contains("error: test failed"))
        && (!has_failure || ending.contains("(signal: "))
    {
        let step = format!("the test program of {source}");
        report
            .run_failures
            .extend(RunFailure::printed(&step, ending));
    }
    // A documentation test is named after its line, which any patch may move; its order holds.
    run.tests.sort_by_key(|(name, _)| {
        DOC_LINE
            .captures(name)
            .and_then(|line| line[1].parse::<u32>().ok())
    });
    for (name, mut result) in run.tests {
        result.failure = result
            .failure
            .map(|failure| shell.localize(from_member(shell, source, failure)));
        match source {
            Some(source) => report.add(&format!("{source}::{name}"), result),
            None => report.add(&DOC_LINE.replace(&name, format!(" {DOC_MARK}")), result),
        }
    }
}

/// A backtrace's paths start at the member in which the test ran, not at the workspace.
pub(super) fn from_member(
    shell: &Shell<'_>,
    source: Option<&String>,
    mut failure: Failure,
) -> Failure {
    let exists = |path: &Path| {
        shell
            .tree()
            .file(&shell.relative(&path.to_string_lossy()))
            .is_some()
    };
    let mut folders = source
        .into_iter()
        .flat_map(|source| Path::new(source).ancestors());
    if let Some(member) = folders.find(|folder| exists(&folder.join("Cargo.toml"))) {
        for frame in failure
            .frames
            .iter_mut()
            .filter(|frame| exists(&member.join(&frame.file)))
        {
            frame.file = member.join(&frame.file).display().to_string();
        }
    }
    failure
}
