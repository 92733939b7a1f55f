//! Runs the tests that a model wrote: on the base to sort them, and then with a patch.

use darner_domain::{
    Counterexample, Error, ErrorCode, Exam, Failure, Flaw, HeldExample, ModelExample, Remedy,
    Result, SourceTree, TestOutcome, TestResult, pattern,
};
use darner_git::Tree;
use darner_syntax::{Source, identifiers, syntax_errors};

use super::extra_tests::{ExtraRun, ExtraTest, TestSite, name_within, with_tests};
use super::outcome::Reader;
use super::reach;
use crate::{Prover, Target};

const MOST_TESTS_READ: usize = 20;
/// After so many examples that hang with a patch, the rest are not run.
const MOST_HANGS: usize = 1;

pattern!(IMPORT = r"^(import|from|#include) \S");

/// The test beside which a model's examples will stand.
pub struct TestToFollow {
    pub id: String,
    pub path: String,
    /// What stands in its file before the first test.
    pub head: String,
    /// With the indentation that it has there.
    pub code: String,
}

#[derive(Default)]
pub(crate) struct Examined {
    pub(crate) held: Vec<HeldExample>,
    pub(crate) failed: Vec<Counterexample>,
}

impl Prover {
    /// A failing test, or else a passing one that names one of `functions`.
    pub fn test_to_follow(&self, target: &Target, functions: &[String]) -> Option<TestToFollow> {
        let start = target.with_reproducer().unwrap_or(self.base());
        let mut failures = target.symptoms.failures.iter().take(MOST_TESTS_READ);
        let site = failures
            .find_map(|it| self.test_site(start, it))
            .or_else(|| {
                let passing =
                    (0..self.project.packages.len()).flat_map(|it| self.passing_tests(it));
                let names = Vec::from_iter(functions.iter().flat_map(|it| it.rsplit('.').next()));
                let tests = reach::most_alike(passing.collect(), functions);
                let mut sites =
                    (tests.iter().take(MOST_TESTS_READ)).filter_map(|it| self.site_of(start, it));
                sites.find(|it| {
                    identifiers(&it.side.text(&it.bytes)).any(|name| names.contains(&name))
                })
            })?;
        let source = &site.side.source;
        // In a source file with tests inside, the tests' own part starts late.
        let mut parts = source.inline_tests().iter().map(|it| it.bytes.start);
        let first = parts.rfind(|it| *it <= site.bytes.start).unwrap_or(0);
        Some(TestToFollow {
            head: source.text(&(first..site.bytes.start)).into_owned(),
            code: site.indentation() + &site.side.text(&site.bytes),
            id: site.id,
            path: site.path,
        })
    }

    /// An example counts only if the base runs it, and does there what the model said it would.
    pub(crate) fn run_examples(
        &self,
        patched: &Tree,
        target: &Target,
        exam: &Exam,
    ) -> Result<Examined> {
        let start = target.with_reproducer().unwrap_or(self.base());
        let Some(site) = exam.beside.as_ref().and_then(|it| self.site_of(start, it)) else {
            return Ok(Examined::default());
        };
        let wanted = exam
            .examples
            .iter()
            .filter(|it| !exam.lifted.contains(&it.id()));
        let (examples, tests): (Vec<_>, Vec<_>) = wanted
            .filter_map(|it| Some((it, as_a_test(&site, it)?)))
            .unzip();
        let test_files = self.test_files_with(patched)?;
        let before = self
            .run_examples_past_hangs(start, &tests, Vec::from_iter(0..tests.len()))?
            .0;
        let reader = Reader::new(&before.tree, &test_files);
        // An error in the example's own lines is a mistake in it, unless the defect shows in that way too.
        let is_telling = |failure: &Failure| {
            failure.is_a_failed_check()
                || reader.crash_site(failure).is_some()
                || (target.symptoms.failures.iter()).any(|it| it.error_type == failure.error_type)
        };
        let is_sound = |number: &usize| match failure_in(&before.results[*number]) {
            Some(failure) => examples[*number].shows_the_defect && is_telling(failure),
            None => passes(&before.results[*number]),
        };
        let sound = Vec::from_iter((0..tests.len()).filter(is_sound));
        let (after, hanging) = self.run_examples_past_hangs(patched, &tests, sound.clone())?;
        // A model's test may be flaky, so it must fail twice.
        let failing = Vec::from_iter(
            sound
                .iter()
                .copied()
                .filter(|it| failure_in(&after.results[*it]).is_some()),
        );
        let again = self.run_extra_tests(patched, &tests, &failing)?;

        let reader = Reader::new(&again.tree, &test_files);
        let mut examined = Examined::default();
        for number in sound {
            let example = examples[number];
            let (id, input, expected) = (
                example.id(),
                example.input.clone(),
                example.expected.clone(),
            );
            let got = match failure_in(&again.results[number]) {
                Some(failure) => {
                    reader
                        .observation(Some(failure), &example.code, false)
                        .result
                }
                None if hanging.contains(&number) => "does not finish".to_owned(),
                None => {
                    let is_mended = !passes(&before.results[number]);
                    let held = HeldExample {
                        id,
                        input,
                        expected,
                        is_mended,
                    };
                    examined
                        .held
                        .extend(passes(&after.results[number]).then_some(held));
                    continue;
                }
            };
            let kind = Flaw::FailedExample;
            examined.failed.push(Counterexample {
                id,
                kind,
                input,
                expected,
                got,
                alike: Vec::new(),
            });
        }
        Ok(examined)
    }

    /// Also gives the numbers of those that do not finish.
    fn run_examples_past_hangs(
        &self,
        tree: &Tree,
        tests: &[ExtraTest],
        mut chosen: Vec<usize>,
    ) -> Result<(ExtraRun, Vec<usize>)> {
        let (mut run, mut hanging) = (self.run_extra_tests(tree, tests, &chosen)?, Vec::new());
        while run.was_cut_short
            && hanging.len() < MOST_HANGS
            && let Some(number) = self.find_a_hang(tree, tests, &run, chosen.clone())?
        {
            hanging.push(number);
            chosen.retain(|it| *it != number);
            run = self.run_extra_tests(tree, tests, &chosen)?;
        }
        Ok((run, hanging))
    }

    /// `patched`, with the examples among its tests. Each keeps its name, unless that is taken.
    pub fn with_examples(
        &self,
        patched: &Tree,
        beside: &str,
        examples: &[&ModelExample],
    ) -> Result<Tree> {
        let site = self.site_of(patched, beside).ok_or_else(|| {
            Error::new(
                ErrorCode::Stale,
                format!("The examples belong beside {beside}, and that test is gone."),
                ("Look for what fails now.", Remedy::Fix),
            )
        })?;
        let mut taken = patched.text(&site.path).unwrap_or_default();
        let mut tests = Vec::from_iter(examples.iter().filter_map(|it| as_a_test(&site, it)));
        for test in &mut tests {
            let name = &test.code[test.name.clone()];
            let endings = std::iter::once(String::new()).chain((2..).map(|it| format!("_{it}")));
            let mut free = endings.filter(|it| !taken.contains(&format!("{name}{it}")));
            let ending = free.next().unwrap_or_default();
            test.code.insert_str(test.name.end, &ending);
            taken += &test.code;
        }
        self.formatted(&with_tests(patched, &[site], &tests)?.0)
    }
}

/// `None` unless it is a function that can stand beside the site's test.
fn as_a_test(site: &TestSite, example: &ModelExample) -> Option<ExtraTest> {
    let mut lines = example.code.lines().peekable();
    let mut imports = Vec::new();
    while let Some(line) = lines.next_if(|it| it.trim().is_empty() || IMPORT.is_match(it.trim())) {
        imports.extend(Some(line.trim().to_owned()).filter(|it| !it.is_empty()));
    }
    let margin = lines
        .peek()
        .map(|it| &it[..it.len() - it.trim_start().len()])?;
    let indentation = site.indentation();
    let moved = lines.map(|line| match line.strip_prefix(margin) {
        Some(rest) if !rest.is_empty() => format!("{indentation}{rest}\n"),
        _ => format!("{line}\n"),
    });
    let code = String::from_iter(moved).trim().to_owned();
    let (old, at) = (site.side.source.bytes(), site.bytes.start);
    let text = [
        &old[..at],
        format!("{code}\n{indentation}").as_bytes(),
        &old[at..],
    ]
    .concat();
    let errors = |bytes: &[u8]| syntax_errors(&site.path, bytes).map(|it| it.len());
    let name = name_within(&Source::parse(&site.path, &text)?, &(at..at + code.len()))?;
    (errors(&text) <= errors(old)).then(|| ExtraTest {
        beside: site.id.clone(),
        imports,
        code,
        name: name.start - at..name.end - at,
    })
}

fn failure_in(results: &[TestResult]) -> Option<&Failure> {
    (results.iter().flat_map(|it| &it.failure)).min_by_key(|it| it.frames.is_empty())
}

fn passes(results: &[TestResult]) -> bool {
    !results.is_empty() && results.iter().all(|it| it.outcome == TestOutcome::Passed)
}
