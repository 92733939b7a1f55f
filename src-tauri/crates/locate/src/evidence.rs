//! Crosses the channels into one score, with its reasons.

use darner_domain::Suspect;
use darner_syntax::Kind;

use crate::call_graph::Reach;
use crate::index::{Index, Unit};
use crate::lines::ranked_lines;
use crate::shared_names::Shared;
use crate::spectrum::{self, Lines};
use crate::stack::OnStack;

/// How much each channel counts. They add up to 1.
pub(crate) struct Weights {
    spectrum: f64,
    stack: f64,
    reach: f64,
    names: f64,
}

impl Weights {
    pub(crate) const WITH_COVERAGE: Self = Self {
        spectrum: 0.55,
        stack: 0.12,
        reach: 0.13,
        names: 0.2,
    };
    pub(crate) const WITHOUT_COVERAGE: Self = Self {
        spectrum: 0.0,
        stack: 0.3,
        reach: 0.5,
        names: 0.2,
    };
}

/// All that points at one unit.
pub(crate) struct Evidence<'a> {
    pub(crate) unit: &'a Unit,
    pub(crate) covered: Option<&'a Lines>,
    /// For a constant: the coverage score of the most suspicious line that reads it.
    pub(crate) read_by_covered: f64,
    pub(crate) on_stack: Option<&'a OnStack>,
    pub(crate) reach: Option<Reach>,
    pub(crate) shared: Shared,
}

impl Evidence<'_> {
    pub(crate) fn score(&self, weights: &Weights) -> f64 {
        let covered = self.covered.map(|lines| spectrum::best(lines).score);
        let crossed = weights.spectrum * covered.unwrap_or(self.read_by_covered)
            + weights.stack * self.on_stack.map_or(0.0, OnStack::weight)
            + weights.reach * self.reach.map_or(0.0, |reach| reach.weight)
            + weights.names * self.shared.weight;
        crossed * self.room_for_error()
    }

    pub(crate) fn suspect(&self, score: f64, index: &Index) -> Suspect {
        let definition = &self.unit.definition;
        Suspect {
            file: self.unit.path.clone(),
            function: definition.name.clone(),
            start_line: definition.start_line,
            end_line: definition.end_line,
            score,
            reasons: self.reasons(index),
            lines: ranked_lines(self, score),
        }
    }

    /// A function that only passes a call along is seldom the cause.
    fn room_for_error(&self) -> f64 {
        use Kind::{Condition, Handler, Index, Number, Operation};
        let nodes = self.unit.nodes().iter();
        let logic = nodes
            .filter(|node| matches!(node.kind, Operation | Condition | Index | Number | Handler));
        0.7 + 0.3 * logic.take(6).count() as f64 / 6.0
    }

    fn reasons(&self, index: &Index) -> Vec<String> {
        let covered = self.covered.map(spectrum::best).map(|runs| {
            let failing = tests(runs.failing, "failing");
            let passing = tests(runs.passing, "passing");
            format!("Its most suspicious line is run by {failing} and {passing}.")
        });
        let on_stack = self
            .on_stack
            .map(|frame| match (frame.depth, frame.lines[0]) {
                (0, line) => format!("The failure arises here, at line {line}."),
                (_, line) => format!("It is on the failure's stack, at line {line}."),
            });
        let reached = self.reach.and_then(|reach| reach.user).map(|user| {
            let user = index.unit(user);
            let role = if user.is_test {
                "The failing test's code uses it, in"
            } else {
                "The failure leads to it through"
            };
            format!("{role} `{}`.", user.definition.name)
        });
        let words = (!self.shared.words.is_empty()).then(|| {
            let words = self.shared.words.join("`, `");
            format!("Its name shares `{words}` with the failing test's.")
        });
        let quoted = self
            .shared
            .quoted_line
            .map(|line| format!("The failure's message repeats the text on line {line}."));
        let read = (self.read_by_covered > 0.0)
            .then(|| "A line that a failing test runs reads it.".to_owned());
        [covered, read, on_stack, reached, words, quoted]
            .into_iter()
            .flatten()
            .collect()
    }
}

fn tests(count: usize, outcome: &str) -> String {
    match count {
        0 => format!("no {outcome} test"),
        1 => format!("1 {outcome} test"),
        _ => format!("{count} {outcome} tests"),
    }
}
