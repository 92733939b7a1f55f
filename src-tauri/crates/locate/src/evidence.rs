//! Crosses the channels into one score.

use darner_domain::{Coverage, Suspect};
use darner_syntax::Kind;

use crate::alerts::Alert;
use crate::call_graph::Reach;
use crate::index::{Index, Unit};
use crate::lines::ranked_lines;
use crate::moments::Timing;
use crate::past::Past;
use crate::shared_names::Shared;
use crate::spectrum::{self, Lines};
use crate::stack::OnStack;

/// What an alert or a change is worth where the failure does not lead, before any support.
const ALERT_ALONE: f64 = 0.08;
const CHANGE_ALONE: f64 = 0.1;
/// An alert on a line that no failing test ran says less about this failure.
const ALERT_NOT_RUN: f64 = 0.3;
/// For a getter, and the like.
const ONLY_HANDS_OUT: f64 = 0.5;
/// A longer constant is a table. It shares words with any failure, and is seldom the cause.
const LONGEST_CONSTANT: u32 = 30;
/// More than this is no likelier to be wrong.
const MOST_COMPLEXITY: usize = 8;

/// How much each part of the failure's own evidence counts. They add up to 1.
pub(crate) struct Weights {
    spectrum: f64,
    timing: f64,
    stack: f64,
    reach: f64,
    names: f64,
}

impl Weights {
    pub(crate) fn given(coverage: &Coverage, has_lines: bool) -> Self {
        let (spectrum, timing, stack, reach, names) = match (has_lines, coverage.moments.len()) {
            (false, _) => (0.0, 0.0, 0.3, 0.5, 0.2),
            (true, 0) => (0.55, 0.0, 0.12, 0.13, 0.2),
            (true, _) => (0.48, 0.12, 0.13, 0.1, 0.17),
        };
        Self {
            spectrum,
            timing,
            stack,
            reach,
            names,
        }
    }
}

/// All that points at one unit.
pub(crate) struct ChannelScores<'a> {
    pub(crate) unit: &'a Unit,
    pub(crate) covered: Option<&'a Lines>,
    /// For a constant: the coverage score of the most suspicious line that reads it.
    pub(crate) read_by_covered: f64,
    pub(crate) timing: Timing,
    pub(crate) on_stack: Option<&'a OnStack>,
    pub(crate) reach: Option<Reach>,
    pub(crate) shared: Shared,
    pub(crate) alert: Option<Alert<'a>>,
    pub(crate) past: Past,
}

impl ChannelScores<'_> {
    /// The failure's evidence, doubled at most by an alert, and weighed by the code and its past.
    pub(crate) fn score(&self, weights: &Weights) -> f64 {
        let covered = self.covered.map(|lines| spectrum::best(lines).score);
        let from_failure = weights.spectrum * covered.unwrap_or(self.read_by_covered)
            + weights.timing * self.timing.weight()
            + weights.stack * self.on_stack.map_or(0.0, OnStack::weight)
            + weights.reach * self.reach.map_or(0.0, |reach| reach.weight)
            + weights.names * self.shared.weight;
        let lead = from_failure.max(CHANGE_ALONE * self.past.recency());
        let alert = self.alert_weight();
        let crossed = (lead * (1.0 + alert)).max(ALERT_ALONE * alert);
        crossed * self.room_for_error() * self.past.factor()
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

    pub(crate) fn complexity(&self) -> usize {
        self.unit.source.complexity(&self.unit.definition.bytes)
    }

    fn alert_weight(&self) -> f64 {
        self.alert.map_or(0.0, |alert| match self.covered {
            Some(lines) if !lines.contains_key(&alert.line) => ALERT_NOT_RUN * alert.weight(),
            _ => alert.weight(),
        })
    }

    /// A function that only passes a call along is seldom the cause.
    fn room_for_error(&self) -> f64 {
        use Kind::{Call, Handler, Index, Number, Operation};
        let definition = &self.unit.definition;
        let length = definition.end_line - definition.start_line + 1;
        if definition.is_constant && length > LONGEST_CONSTANT {
            return 0.65
                * (f64::from(LONGEST_CONSTANT) / f64::from(length))
                    .sqrt()
                    .max(ONLY_HANDS_OUT / 2.0);
        }
        let count = |kinds: &[Kind]| {
            self.unit
                .nodes()
                .iter()
                .filter(|it| kinds.contains(&it.kind))
                .count()
        };
        let sums = count(&[Operation, Index, Number, Handler]).min(3);
        let branches = self.complexity().min(MOST_COMPLEXITY) - 1;
        if sums + branches + count(&[Call]) == 0 && !definition.is_constant {
            return ONLY_HANDS_OUT;
        }
        0.65 + 0.25 * sums as f64 / 3.0 + 0.1 * branches as f64 / (MOST_COMPLEXITY - 1) as f64
    }
}
