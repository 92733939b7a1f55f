//! Ranks the lines within one suspect.

use std::collections::BTreeMap;

use darner_domain::SuspectLine;
use darner_syntax::Kind;

use crate::evidence::ChannelScores;
use crate::slice;
use crate::stack::OnStack;

/// The best line gets `score`. With coverage, lines that no failing test ran are left out.
pub(crate) fn ranked_lines(evidence: &ChannelScores, score: f64) -> Vec<SuspectLine> {
    let unit = evidence.unit;
    let mut weights: BTreeMap<u32, f64> = match evidence.covered {
        // A rare line is often only the effect of a common one: the branch that a wrong test took.
        Some(lines) => lines
            .iter()
            .map(|(line, runs)| (*line, 0.5 + runs.score))
            .collect(),
        None => unit
            .nodes()
            .iter()
            .filter(|node| !matches!(node.kind, Kind::Function | Kind::Binding | Kind::Type))
            .map(|node| (unit.source.line_of(node.bytes.start), 1.0))
            .collect(),
    };
    let frames = evidence.on_stack.iter().flat_map(|frame| &frame.lines);
    let stops: Vec<_> = frames.copied().chain(evidence.shared.quoted_line).collect();
    let made_on = Vec::from_iter(evidence.timing.made_on);
    let blamed = evidence.on_stack.map(OnStack::blamed).unwrap_or_default();
    let feeding = slice::before(unit, &[&stops[..], &made_on].concat(), &blamed).feeding;
    let past = &evidence.past;
    let changed = if past.breaking.is_empty() {
        &past.since_green
    } else {
        &past.breaking
    };
    for line in stops.iter().chain(changed) {
        weights.entry(*line).or_insert(1.0);
    }
    for (line, weight) in &mut weights {
        let signs = [
            (changed.contains(line), 1.6),
            (stops.contains(line), 1.5),
            (evidence.alert.is_some_and(|alert| alert.line == *line), 1.3),
            (feeding.contains(line) || made_on.contains(line), 1.25),
            (evidence.timing.new_lines.contains(line), 1.1),
        ];
        *weight *= signs
            .iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, factor)| factor)
            .product::<f64>();
    }
    let highest = weights.values().copied().fold(0.0, f64::max);
    let mut lines: Vec<_> = weights
        .into_iter()
        .map(|(line, weight)| SuspectLine {
            line,
            score: score * (weight / highest),
        })
        .collect();
    lines.sort_by(|one, other| other.score.total_cmp(&one.score));
    lines
}
