//! Which code a prompt shows.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use darner_domain::{Failure, Frame};
use darner_syntax::Function;
use serde::Serialize;

use super::problem::Problem;

const MOST_SUSPECTS: usize = 6;
const MOST_FRAMES: usize = 4;
const LONGEST_HEAD: u32 = 40;
const LINES_AROUND: u32 = 12;

#[derive(Serialize)]
pub(super) struct Excerpt {
    path: String,
    first_line: u32,
    last_line: u32,
    roles: Vec<String>,
    pub(super) code: String,
}

#[derive(Clone)]
struct Span<'a> {
    path: &'a str,
    lines: RangeInclusive<u32>,
    /// The line to keep when the rest does not fit.
    focus: u32,
    role: String,
}

struct Source {
    lines: Vec<String>,
    functions: Vec<Function>,
}

struct Sources<'a>(BTreeMap<&'a str, Source>);

/// The most useful code that fits in `budget` bytes. Functions are shown whole or left out, except
/// that the most useful one is narrowed when it alone is too long.
pub(super) fn choose(problem: &Problem, failures: &[Failure], budget: usize) -> Vec<Excerpt> {
    let sources = Sources::read(problem, failures);
    let mut chosen: Vec<Span> = Vec::new();
    for mut span in sources.spans_by_usefulness(problem, failures) {
        if chosen.is_empty() {
            span = sources.narrowed(span, budget);
        }
        chosen.push(span);
        let size: usize = sources.excerpts(&chosen).iter().map(Excerpt::size).sum();
        if size > budget && chosen.len() > 1 {
            chosen.pop();
        }
    }
    sources.excerpts(&chosen)
}

impl Excerpt {
    /// With its caption and fences.
    fn size(&self) -> usize {
        self.code.len() + self.path.len() + self.roles.concat().len() + 40
    }
}

impl<'a> Sources<'a> {
    fn read(problem: &Problem<'a>, failures: &'a [Failure]) -> Self {
        let suspected = problem
            .suspects
            .iter()
            .take(MOST_SUSPECTS)
            .map(|suspect| suspect.file.as_str());
        let mut sources = BTreeMap::new();
        for path in suspected.chain(failures.iter().flat_map(files_of)) {
            if !sources.contains_key(path)
                && let Some(text) = problem.tree.text(path)
            {
                let functions = darner_syntax::functions(path, text.as_bytes());
                let lines = text
                    .trim_start_matches('\u{feff}')
                    .lines()
                    .map(str::to_owned)
                    .collect();
                sources.insert(path, Source { lines, functions });
            }
        }
        Self(sources)
    }

    fn spans_by_usefulness(&self, problem: &Problem<'a>, failures: &'a [Failure]) -> Vec<Span<'a>> {
        let suspects = problem.suspects.iter().take(MOST_SUSPECTS).zip(1..);
        let mut suspects = suspects
            .filter(|(it, _)| self.0.contains_key(it.file.as_str()))
            .map(|(suspect, rank)| Span {
                path: &suspect.file,
                lines: suspect.start_line..=suspect.end_line,
                focus: suspect
                    .lines
                    .first()
                    .map_or(suspect.start_line, |it| it.line),
                role: format!("suspect {rank}"),
            });
        let mut tests = failures.iter().filter_map(|failure| self.test_of(failure));
        let places = failures.iter().flat_map(|failure| {
            let own = failure.file.as_deref().zip(failure.line);
            let frames = failure
                .frames
                .iter()
                .map(|frame| (frame.file.as_str(), frame.line));
            own.into_iter()
                .chain(frames)
                .filter_map(|(path, line)| self.around(path, line))
                .take(MOST_FRAMES)
        });

        let mut spans: Vec<Span> = suspects.next().into_iter().chain(tests.next()).collect();
        spans.extend(suspects.chain(places).chain(tests));
        let heads: Vec<Span> = spans
            .iter()
            .filter_map(|span| self.head(span.path))
            .collect();
        spans.extend(heads);
        spans
    }

    fn test_of(&self, failure: &'a Failure) -> Option<Span<'a>> {
        let without_parameters = failure.test.as_deref()?.split('[').next()?;
        let name = without_parameters.rsplit([':', '.']).next()?;
        let named = files_of(failure).flat_map(|path| {
            let functions = self
                .0
                .get(path)
                .into_iter()
                .flat_map(|source| &source.functions);
            functions
                .filter(|it| it.short_name == name)
                .map(move |it| Span {
                    path,
                    lines: it.start_line..=it.end_line,
                    focus: it.start_line,
                    role: "failing test".to_owned(),
                })
        });
        // Two classes may have tests of one name.
        let holds = |span: &Span, frame: &Frame| {
            frame.file == span.path && span.lines.contains(&frame.line)
        };
        named.min_by_key(|span| !failure.frames.iter().any(|frame| holds(span, frame)))
    }

    fn around(&self, path: &'a str, line: u32) -> Option<Span<'a>> {
        let source = self
            .0
            .get(path)
            .filter(|it| line as usize <= it.lines.len())?;
        let mut functions = source
            .functions
            .iter()
            .map(|it| it.start_line..=it.end_line);
        let nearby = line.saturating_sub(LINES_AROUND).max(1)..=line + LINES_AROUND;
        let lines = functions
            .rfind(|lines| lines.contains(&line))
            .unwrap_or(nearby);
        Some(Span {
            path,
            lines,
            focus: line,
            role: "named in the failure".to_owned(),
        })
    }

    /// Imports and constants.
    fn head(&self, path: &'a str) -> Option<Span<'a>> {
        let length = self.0.get(path)?.functions.first()?.start_line - 1;
        (1..=LONGEST_HEAD).contains(&length).then(|| Span {
            path,
            lines: 1..=length,
            focus: 1,
            role: "start of the file".to_owned(),
        })
    }

    fn narrowed(&self, mut span: Span<'a>, budget: usize) -> Span<'a> {
        let mut reach = span.lines.end().saturating_sub(*span.lines.start());
        while reach > LINES_AROUND && self.code(span.path, &span.lines).len() > budget {
            reach /= 2;
            let first = span.focus.saturating_sub(reach).max(*span.lines.start());
            span.lines = first..=(span.focus + reach).min(*span.lines.end());
            if !span.role.ends_with("in part") {
                span.role.push_str(", in part");
            }
        }
        span
    }

    /// In file order, with spans that overlap or touch joined.
    fn excerpts(&self, spans: &[Span]) -> Vec<Excerpt> {
        let mut spans: Vec<&Span> = spans.iter().collect();
        spans.sort_by_key(|span| (span.path, *span.lines.start()));
        let mut excerpts: Vec<Excerpt> = Vec::new();
        for span in spans {
            let first_line = *span.lines.start();
            let last_line = (*span.lines.end()).min(self.0[span.path].lines.len() as u32);
            match excerpts.last_mut() {
                Some(last) if last.path == span.path && first_line <= last.last_line + 1 => {
                    last.last_line = last.last_line.max(last_line);
                    if !last.roles.contains(&span.role) {
                        last.roles.push(span.role.clone());
                    }
                }
                _ => excerpts.push(Excerpt {
                    path: span.path.to_owned(),
                    first_line,
                    last_line,
                    roles: vec![span.role.clone()],
                    code: String::new(),
                }),
            }
        }
        for excerpt in &mut excerpts {
            excerpt.code = self.code(&excerpt.path, &(excerpt.first_line..=excerpt.last_line));
        }
        excerpts
    }

    fn code(&self, path: &str, lines: &RangeInclusive<u32>) -> String {
        let up_to_last = self.0[path].lines.iter().take(*lines.end() as usize);
        let wanted = up_to_last.skip(lines.start().saturating_sub(1) as usize);
        wanted.map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}

/// Anything in a failure that may be a path. A pytest id starts with one.
fn files_of(failure: &Failure) -> impl Iterator<Item = &str> {
    let in_test_id = failure
        .test
        .as_deref()
        .and_then(|test| test.split("::").next());
    let in_frames = failure.frames.iter().map(|frame| frame.file.as_str());
    in_test_id
        .into_iter()
        .chain(failure.file.as_deref())
        .chain(in_frames)
}
