//! Collects what a log shows to have passed.

use std::collections::HashMap;

use darner_domain::{PassedSuite, Passes, pattern};
use regex::Regex;

/// Past this many tests, a log is not taken to show any as passed.
const MOST_TESTS: usize = 200_000;

#[derive(Default)]
pub(super) struct PassesSeen {
    passes: Passes,
    count: usize,
    /// Go names the package after its tests. The key keeps apart the packages of a JSON log.
    unpackaged: HashMap<String, Vec<String>>,
    /// The file that Jest or Vitest is reporting on.
    file: Option<String>,
    /// Only Jest's summary says whether it skipped any of their tests.
    jest_files: Vec<String>,
}

/// The first group that took part in the match.
fn group<'a>(pattern: &Regex, line: &'a str) -> Option<&'a str> {
    let found = pattern.captures(line)?;
    Some(found.iter().skip(1).flatten().next()?.as_str())
}

impl PassesSeen {
    /// Takes each line that is a sign.
    pub(super) fn line(&mut self, package: &str, line: &str) {
        self.count += 1;
        if self.count <= MOST_TESTS
            && self.suite(line).is_none()
            && self.test(package, line).is_none()
        {
            self.summary(package, line);
        }
    }

    pub(super) fn passed(&mut self, test: String) {
        self.count += 1;
        if self.count <= MOST_TESTS {
            self.passes.tests.push(test);
        }
    }

    /// A file or a package has failed, so the tests that were named so far are not the next one's.
    pub(super) fn interrupt(&mut self, package: &str) {
        self.file = None;
        self.unpackaged.remove(package);
    }

    pub(super) fn into_passes(self) -> Passes {
        match self.count > MOST_TESTS {
            true => Passes::default(),
            false => self.passes,
        }
    }

    fn suite(&mut self, line: &str) -> Option<()> {
        let pytest = pattern!(r"^(\S+\.py) (\.+)(?: +\[ *\d+%\])?$");
        let surefire =
            pattern!(r"Tests run: (\d+), Failures: 0, Errors: 0, Skipped: 0, .* in (\S+)$");
        let vitest = pattern!(r"^ ✓ (?:\S+ +)?(\S+) +\(\d+ tests?\)");
        let jest = pattern!(r"^ ?PASS +(?:\S+ +)?(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$");
        let (name, file, count) = if let Some(found) = pytest.captures(line) {
            (
                found[1].to_owned(),
                found[1].to_owned(),
                Some(found[2].len()),
            )
        } else if let Some(found) = surefire.captures(line) {
            let file = format!("{}.java", found[2].replace('.', "/"));
            (found[2].to_owned(), file, Some(found[1].parse().ok()?))
        } else if let Some(file) = group(vitest, line) {
            self.file = Some(file.to_owned());
            (file.to_owned(), file.to_owned(), None)
        } else {
            self.file = Some(group(jest, line)?.to_owned());
            self.jest_files.extend(self.file.clone());
            return Some(());
        };
        self.passes.suites.push(PassedSuite { name, file, count });
        Some(())
    }

    fn test(&mut self, package: &str, line: &str) -> Option<()> {
        let skipped = pattern!(concat!(
            r"^(\S+::.+?) (?:SKIPPED|XFAIL)|^\[gw\d+\] .*(?:SKIPPED|XFAIL) (.+)|^test (.+) \.\.\. ignored",
            r"|^ *--- SKIP: (\S+)|^(.+ > .+) SKIPPED$|^ *(?:ok \d+ (?:- )?|[﹣✔] )(.+?)(?: \([\d.]+ms\))? # (?:SKIP|TODO)",
        ));
        let passed = pattern!(concat!(
            r"^(\S+::.+) PASSED(?: +\[ *\d+%\])?$|^(?:\[gw\d+\] \[ *\d+%\] )?PASSED (\S+::.+)",
            r"|^test (.+?)(?: - should panic)? \.\.\. ok$|^ +PASS \[.*?\] (?:\(.*?\) )?\S+ +(\S+)$",
            r"|^ +Passed (.+) \[[^\[]+\]$|^(.+ > .+) PASSED$|^ *ok \d+ (?:- )?(.+)|^ ✓ (\S+ > .+?)(?: \d+ms)?$",
        ));
        let playwright = pattern!(r"^ +✓ +\d+ (?:\[.+?\] › )?(\S+):\d+:\d+ › (.+) \([\d.]+\w+\)$");
        let ticked = pattern!(r"^ *[✓✔] (.+?)(?: \(?[\d.]+ ?m?s\)?)?$");
        if let Some(test) = group(skipped, line) {
            self.passes.skipped_tests.push(test.to_owned());
        } else if let Some(test) = group(passed, line) {
            self.passes.tests.push(test.to_owned());
        } else if let Some(found) = playwright.captures(line) {
            let name = found[2].replace(" › ", " > ");
            self.passes.tests.push(format!("{}::{name}", &found[1]));
        } else if let Some(test) = group(pattern!(r"^ *--- PASS: (\S+)"), line) {
            let waiting = self.unpackaged.entry(package.to_owned()).or_default();
            waiting.push(test.to_owned());
        } else if let Some(found) = pattern!(r"^(\w+) \((\S+)\) \.\.\. ok$").captures(line) {
            // Before Python 3.11 the brackets hold only the class.
            let (_, [name, place]) = found.extract();
            let class = place.strip_suffix(&format!(".{name}")).unwrap_or(place);
            self.passes.tests.push(format!("{class}::{name}"));
        } else {
            let (name, file) = (group(ticked, line)?, self.file.as_ref());
            let test = file.map_or_else(|| name.to_owned(), |file| format!("{file}::{name}"));
            self.passes.tests.push(test);
        }
        Some(())
    }

    fn summary(&mut self, package: &str, line: &str) {
        if let Some(name) = group(pattern!(r"^ok +\t(\S+)\t"), line) {
            let tests = self.unpackaged.remove(package).unwrap_or_default();
            let named = tests.iter().map(|test| format!("{name}::{test}"));
            self.passes.tests.extend(named);
        } else if line.trim_start().starts_with("Tests") {
            self.file = None;
            let is_whole = pattern!(r"^Tests: +\d+ passed, \d+ total").is_match(line);
            let files = self.jest_files.drain(..).filter(|_| is_whole);
            self.passes.suites.extend(files.map(|file| PassedSuite {
                name: file.clone(),
                file,
                count: None,
            }));
        }
        #[rustfmt::skip]
        let analysers = [
            ("ruff", pattern!(r"^(?:All checks passed!|Found \d+ errors?\.)$")),
            ("mypy", pattern!(r"^Success: no issues found|^Found \d+ errors? in \d+ files? \(checked")),
            ("bandit", pattern!(r"^\s*No issues identified\.")),
            ("eslint", pattern!(r"^✖ \d+ problems? \(")),
        ];
        let builds: [(&[&str], _); 4] = [
            (&["rs"], pattern!(r"^ +Finished .* target\(s\) in ")),
            (&["java", "kt"], pattern!(r"^(?:\[INFO\] )?BUILD SUCCESS")),
            (&["go"], pattern!(r"^ok +\t")),
            (
                &["py"],
                pattern!(r"^(?:=+ )?\d+ passed.* in |^Ran [1-9]\d* tests? in "),
            ),
        ];
        let finished = analysers.iter().filter(|(_, sign)| sign.is_match(line));
        self.passes
            .analysers
            .extend(finished.map(|(name, _)| (*name).to_owned()));
        let built = builds.iter().filter(|(_, sign)| sign.is_match(line));
        self.passes
            .built
            .extend(built.flat_map(|(extensions, _)| *extensions));
    }
}
