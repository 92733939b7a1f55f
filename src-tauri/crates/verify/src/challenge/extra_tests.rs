//! Puts further tests beside one of the project's, and runs them.

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use darner_domain::{Failure, Result, TestOutcome, TestResult, without_parameters};
use darner_git::Tree;
use darner_syntax::{Kind, Side, Source};
use darner_toolchains::Selection;

use crate::Prover;
use crate::alteration::edited;
use crate::test_body::{TestBody, body_of};

/// A compiler may stop at one kind of error before it looks for the next.
const MOST_BUILDS: usize = 4;
/// In seconds, on top of a few times what the base's build and the test take.
const LEAST_TIME: f64 = 15.0;
const SLACK: f64 = 3.0;

/// One of the project's tests, in one tree.
pub(super) struct TestSite {
    pub(super) id: String,
    pub(super) path: String,
    pub(super) side: Side,
    /// With its attributes.
    pub(super) bytes: Range<usize>,
    pub(super) name: Range<usize>,
}

#[derive(Clone)]
pub(super) struct ExtraTest {
    /// The id of the test that it stands beside.
    pub(super) beside: String,
    pub(super) imports: Vec<String>,
    /// Without the indentation of its first line.
    pub(super) code: String,
    /// In `code`.
    pub(super) name: Range<usize>,
}

pub(super) struct ExtraRun {
    /// For each test, those of its cases. Empty if it did not build or did not finish.
    pub(super) results: Vec<Vec<TestResult>>,
    /// With the tests in it, which is what the lines of a failure refer to.
    pub(super) tree: Tree,
    pub(super) was_cut_short: bool,
}

impl TestSite {
    pub(super) fn name(&self) -> String {
        self.side.text(&self.name).into_owned()
    }

    pub(super) fn indentation(&self) -> String {
        let line = self.side.source.line_of(self.bytes.start);
        let text = self.side.text(&self.side.source.lines(line, line));
        text.chars()
            .take_while(|it| matches!(it, ' ' | '\t'))
            .collect()
    }

    /// The id that a test with this name has beside it.
    fn id_of(&self, name: &str) -> Option<String> {
        let id = without_parameters(&self.id);
        Some(format!("{}{name}", &id[..id.rfind(&self.name())?]))
    }

    /// After the last import at the top level, or else after the line that names the package.
    fn place_for_imports(&self) -> usize {
        let source = &self.side.source;
        let is_at_the_top = |at: usize| {
            let line = source.line_of(at);
            !source
                .text(&source.lines(line, line))
                .starts_with([' ', '\t'])
        };
        let mut imports = source.imports().iter().map(|it| &it.bytes);
        let last = imports.rfind(|it| it.end <= self.bytes.start && is_at_the_top(it.start));
        let package = darner_domain::pattern!(r"(?m)^package ")
            .find(&source.text(&self.side.all()))
            .map(|it| it.end());
        last.map(|it| it.end - 1).or(package).map_or(0, |at| {
            let line = source.line_of(at);
            source.lines(line, line).end
        })
    }
}

impl ExtraTest {
    /// With a name by which its results are found.
    fn marked(&self, number: usize) -> Self {
        let (mut marked, mark) = (self.clone(), mark(number));
        marked.code.insert_str(self.name.end, &mark);
        marked.name.end += mark.len();
        marked
    }
}

fn mark(number: usize) -> String {
    format!("_darner{number}x")
}

/// Where the first function that starts within `range` has its name.
pub(super) fn name_within(source: &Source, range: &Range<usize>) -> Option<Range<usize>> {
    let mut nodes = source.nodes_in(range).iter();
    nodes.find(|it| it.kind == Kind::Function)?.name.clone()
}

impl Prover {
    /// `failure` is the test's own, or else only names it.
    pub(super) fn test_site(&self, tree: &Tree, failure: &Failure) -> Option<TestSite> {
        let test_files = self.test_files_with(tree).ok()?;
        let TestBody {
            path,
            side,
            mut bytes,
        } = body_of(tree, &test_files, failure)?;
        // A whole program cannot stand beside a copy of itself.
        let is_a_program = side.source.language().is_native() && bytes == side.all();
        let name = name_within(&side.source, &bytes).filter(|_| !is_a_program)?;
        // An attribute is no part of the function that it stands before.
        for line in (1..side.source.line_of(bytes.start)).rev() {
            let above = side.source.lines(line, line);
            match side.text(&above).find("#[") {
                Some(start) if side.text(&above)[..start].trim().is_empty() => {
                    bytes.start = above.start + start
                }
                _ => break,
            }
        }
        let id = failure.test.clone()?;
        Some(TestSite {
            id,
            path,
            side,
            bytes,
            name,
        })
        .filter(|it| it.id_of("").is_some())
    }

    pub(super) fn site_of(&self, tree: &Tree, test: &str) -> Option<TestSite> {
        let test = Some(test.to_owned());
        self.test_site(
            tree,
            &Failure {
                test,
                ..Failure::default()
            },
        )
    }

    /// Those that pass on the base, as far as its whole suite has been run.
    pub(super) fn passing_tests(&self, package: usize) -> Vec<String> {
        let suite = self.known.get(&(package, Selection::All));
        let results = suite.iter().flat_map(|run| &run.report.tests);
        let passing = results.filter(|(_, result)| result.outcome == TestOutcome::Passed);
        passing.map(|(test, _)| test.clone()).collect()
    }

    /// Runs those of `tests` whose numbers are `chosen`. They all stand in one file. Any that keeps
    /// the file from building is left out.
    pub(super) fn run_extra_tests(
        &self,
        tree: &Tree,
        tests: &[ExtraTest],
        chosen: &[usize],
    ) -> Result<ExtraRun> {
        let mut run = ExtraRun {
            results: vec![Vec::new(); tests.len()],
            tree: tree.clone(),
            was_cut_short: false,
        };
        let mut chosen = chosen.to_vec();
        let mut besides = Vec::from_iter(chosen.iter().map(|it| &tests[*it].beside));
        besides.dedup();
        let sites = Vec::from_iter(besides.iter().filter_map(|it| self.site_of(tree, it)));
        let site_of = |test: &ExtraTest| sites.iter().find(|it| it.id == test.beside);
        chosen.retain(|it| site_of(&tests[*it]).is_some());
        for _ in 0..MOST_BUILDS {
            let marked = Vec::from_iter(chosen.iter().map(|&it| tests[it].marked(it)));
            let ids = marked
                .iter()
                .filter_map(|it| site_of(it)?.id_of(&it.code[it.name.clone()]));
            let Some((package, Selection::Tests(ids))) = self.plan_for(&Vec::from_iter(ids)).pop()
            else {
                break;
            };
            let (with_tests, lines) = with_tests(tree, &sites, &marked)?;
            let usual =
                self.base_build(package)?.seconds + self.known_seconds(&[sites[0].id.clone()]);
            let limit = self.time_limit(Duration::from_secs_f64(LEAST_TIME + usual * SLACK));
            let report = self
                .test(&with_tests, &(package, Selection::Quietly(ids)), limit)?
                .report;
            for &number in &chosen {
                let own = report
                    .tests
                    .iter()
                    .filter(|(id, _)| id.contains(&mark(number)));
                run.results[number] = own.map(|(_, result)| result.clone()).collect();
            }
            (run.tree, run.was_cut_short) = (with_tests, report.incomplete.is_some());
            let errors = report
                .errors
                .iter()
                .filter(|it| it.file.as_ref() == Some(&sites[0].path));
            let blamed = Vec::from_iter(errors.filter_map(|it| it.line));
            let mut are_sound = (lines.iter()).map(|own| {
                !own.iter()
                    .any(|it| blamed.iter().any(|line| it.contains(line)))
            });
            let count = chosen.len();
            chosen.retain(|_| are_sound.next().unwrap_or(true));
            if chosen.len() == count || run.results.iter().any(|it| !it.is_empty()) {
                break;
            }
        }
        Ok(run)
    }

    /// Halves those without a result, until one is left that does not finish by itself.
    pub(super) fn find_a_hang(
        &self,
        patched: &Tree,
        tests: &[ExtraTest],
        run: &ExtraRun,
        mut suspects: Vec<usize>,
    ) -> Result<Option<usize>> {
        suspects.retain(|it| run.results[*it].is_empty());
        // Where tests run one after the other, it is the first.
        let mut size = 1;
        while !suspects.is_empty() {
            let tried = Vec::from_iter(suspects.drain(..size.clamp(1, suspects.len())));
            if self.run_extra_tests(patched, tests, &tried)?.was_cut_short {
                if let [only] = tried[..] {
                    return Ok(Some(only));
                }
                suspects = tried;
            }
            size = suspects.len() / 2;
        }
        Ok(None)
    }
}

/// `tree` with each test after its site, and the lines that each test and its imports have there.
pub(super) fn with_tests(
    tree: &Tree,
    sites: &[TestSite],
    tests: &[ExtraTest],
) -> Result<(Tree, Vec<Vec<RangeInclusive<u32>>>)> {
    let Some(first) = sites.first() else {
        return Ok((tree.clone(), Vec::new()));
    };
    let (source, old) = (&first.side.source, first.side.text(&first.side.all()));
    let mut insertions: Vec<(usize, String, Vec<usize>)> = Vec::new();
    for (number, test) in tests.iter().enumerate() {
        for import in test.imports.iter().filter(|it| !has_import(&old, it)) {
            let line = format!("{import}\n");
            match insertions.iter_mut().find(|it| it.1 == line) {
                Some(known) => known.2.push(number),
                None => insertions.push((first.place_for_imports(), line, vec![number])),
            }
        }
        if let Some(site) = sites.iter().find(|it| it.id == test.beside) {
            let (end, indentation) = (site.bytes.end, site.indentation());
            let end = end + usize::from(source.bytes().get(end) == Some(&b';'));
            let is_set_apart = source.language().indentation_has_meaning && indentation.is_empty();
            let gap = "\n".repeat(2 + usize::from(is_set_apart));
            insertions.push((
                end,
                format!("{gap}{indentation}{}", test.code),
                vec![number],
            ));
        }
    }
    insertions.sort_by_key(|it| it.0);
    let (mut edits, mut lines, mut added) = (Vec::new(), vec![Vec::new(); tests.len()], 0);
    for (at, text, owners) in insertions {
        let breaks = text.matches('\n').count() as u32;
        let start = source.line_of(at) + added;
        let own = if text.starts_with('\n') {
            start + 1..=start + breaks
        } else {
            start..=start
        };
        owners
            .into_iter()
            .for_each(|it| lines[it].push(own.clone()));
        added += breaks;
        let text = match old.contains("\r\n") {
            true => text.replace("\r\n", "\n").replace('\n', "\r\n"),
            false => text,
        };
        match edits.last_mut() {
            Some((Range { start, .. }, bytes)) if *start == at => Vec::extend(bytes, text.bytes()),
            _ => edits.push((at..at, text.into_bytes())),
        }
    }
    Ok((edited(tree, &first.path, edits)?, lines))
}

/// An import in a group, as Go has them, lacks its keyword.
fn has_import(text: &str, import: &str) -> bool {
    let bare = import.trim_start_matches("import ");
    text.lines()
        .map(str::trim)
        .any(|line| line == import || line == bare)
}
