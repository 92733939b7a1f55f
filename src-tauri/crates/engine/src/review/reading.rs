//! Stages 2 and 3: a model reads the change, part by part.

use std::collections::VecDeque;
use std::time::Instant;

use darner_domain::{
    Error, ErrorCode, Finding, Mention, Remedy, Result, Review, SourceTree, Stage, counted,
};
use darner_locate::Withheld;
use darner_propose::Assistant;
use darner_review::{Change, FileChange, Part, Section, enclosing_functions, numbered, sections};
use darner_syntax::{Language, is_test_of, is_test_path};

use crate::context::Journal;

const MOST_PARTS: usize = 200;
/// Looking for callers reads the repository, and only so many would fit anyway.
const FUNCTIONS_WITH_CALLERS: usize = 60;
const LINES_OF_AN_EXAMPLE: u32 = 60;

pub(super) struct Reader<'a> {
    pub(super) assistant: &'a Assistant<'a>,
    pub(super) visible: &'a Withheld<'a>,
    pub(super) change: &'a Change,
    pub(super) journal: &'a Journal<'a>,
    pub(super) tokens: u32,
}

impl Reader<'_> {
    pub(super) fn findings(&self, review: &mut Review) -> Result<Vec<Finding>> {
        let (files, unread): (Vec<_>, Vec<_>) = self
            .change
            .files
            .iter()
            .partition(|it| !self.visible.covers(&it.path) && !it.is_binary());
        review.notes.extend(unread.iter().map(|it| {
            format!(
                "{} is {}, so no model read it.",
                it.path,
                if it.is_binary() { "binary" } else { "withheld" }
            )
        }));
        let mut waiting = VecDeque::from(Part::all(self.sections(&files), self.tokens));
        if waiting.len() > MOST_PARTS {
            return Err(Error::bad_input(
                format!(
                    "The change would take {} requests to read, and the limit is {MOST_PARTS}.",
                    waiting.len()
                ),
                (
                    "Review it in smaller ranges, withhold generated files, raise `context_tokens`, or review without the model.",
                    Remedy::NoModel,
                ),
            ));
        }
        let (mut findings, mut read) = (Vec::<Finding>::new(), 0);
        while let Some(part) = waiting.pop_front() {
            self.journal.step(
                Stage::Search,
                format!(
                    "Reading part {} of {}: {}",
                    read + 1,
                    read + 1 + waiting.len(),
                    part.paths()
                ),
            );
            let (started, code) = (Instant::now(), part.code());
            let detected = self.assistant.detect(&code, &part.callers());
            review.seconds.detect += started.elapsed().as_secs_f64();
            self.journal.cancel().check()?;
            let mut found = match (detected, part.halved()) {
                (Err(error), Some(halves)) if error.code == ErrorCode::PromptTooLong => {
                    waiting = halves.into_iter().chain(waiting).collect();
                    continue;
                }
                (Err(error), _) => {
                    review.gaps.push(format!(
                        "The model did not read a part of {}. {error} {}",
                        part.paths(),
                        error.advice()
                    ));
                    Vec::new()
                }
                (Ok((found, garbled)), _) => {
                    let unread = format!(
                        "The model's reply on {} held {} that could not be read. {calls} shows it.",
                        part.paths(),
                        counted(garbled, "finding"),
                        calls = Mention::Calls
                    );
                    review.gaps.extend((garbled > 0).then_some(unread));
                    found
                }
            };
            read += 1;
            // Parts overlap.
            found.retain(|new| {
                findings.iter().all(|it| {
                    (&it.file, it.line, it.category) != (&new.file, new.line, new.category)
                })
            });
            if !found.is_empty() {
                let started = Instant::now();
                let graded = self.assistant.grade(&code, &mut found);
                review.notes.extend(graded.err().map(|error| {
                    format!("Some findings have their category's usual severity. {error}")
                }));
                review.seconds.grade += started.elapsed().as_secs_f64();
            }
            findings.extend(found);
        }
        Ok(findings)
    }

    fn sections(&self, files: &[&FileChange]) -> Vec<Section> {
        let functions = files.iter().flat_map(|file| {
            enclosing_functions(file)
                .into_iter()
                .map(|it| (file.path.clone(), it.start_line))
        });
        let functions: Vec<_> = functions
            .filter(|it| !is_test_path(&it.0))
            .take(FUNCTIONS_WITH_CALLERS)
            .collect();
        let callers = darner_locate::callers_of(
            self.visible,
            self.journal.engine.home.syntax_cache(),
            &functions,
        );
        let mut all: Vec<_> = files
            .iter()
            .flat_map(|it| sections(it, &|text| self.assistant.hidden(text)))
            .collect();
        for ((path, line), callers) in functions.iter().zip(callers) {
            let is_shown =
                |file: &str, line| all.iter().any(|it| it.path == file && it.holds(line));
            let unshown = callers
                .iter()
                .filter(|(file, it)| !is_shown(file, it.start_line));
            let shown: Vec<_> = unshown
                .map(|(file, it)| self.excerpt(file, it.start_line, it.end_line))
                .collect();
            all.iter_mut()
                .find(|it| it.path == *path && it.holds(*line))
                .into_iter()
                .for_each(|it| it.callers.extend(shown.clone()));
        }
        all
    }

    /// The code around a finding, and the start of the test file nearest to it.
    pub(super) fn context_for(&self, finding: &Finding) -> [String; 2] {
        let files: Vec<_> = self
            .change
            .files
            .iter()
            .filter(|it| it.path == finding.file)
            .collect();
        let mut own = self.sections(&files);
        own.retain(|it| it.holds(finding.line));
        let parts = Part::all(own, self.tokens);
        let row = format!("\n{:>5} ", finding.line);
        let part = parts
            .iter()
            .find(|it| it.code().contains(&row))
            .or(parts.first());
        let family = |path: &str| Language::of(path).map(|it| it.family);
        let shared = |path: &str| {
            path.bytes()
                .zip(finding.file.bytes())
                .take_while(|(a, b)| a == b)
                .count()
        };
        let tests = self
            .visible
            .paths()
            .into_iter()
            .filter(|it| is_test_path(it) && family(it) == family(&finding.file));
        let nearest = tests.max_by_key(|it| {
            (
                is_test_of(it, &finding.file),
                it.rsplit('/').next().is_some_and(is_test_path),
                shared(it),
            )
        });
        [
            part.map(|it| it.code() + &it.callers()).unwrap_or_default(),
            nearest
                .map(|it| self.excerpt(&it, 1, LINES_OF_AN_EXAMPLE))
                .unwrap_or_default(),
        ]
    }

    fn excerpt(&self, path: &str, first: u32, last: u32) -> String {
        numbered(
            path,
            &self
                .assistant
                .hidden(&self.visible.text(path).unwrap_or_default()),
            first,
            last,
        )
    }
}
