//! Ranks the lines within one suspect.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use darner_domain::SuspectLine;
use darner_syntax::{Kind, Node};

use crate::evidence::Evidence;
use crate::index::Unit;

/// The best line gets `score`. With coverage, lines that no failing test ran are left out.
pub(crate) fn ranked_lines(evidence: &Evidence, score: f64) -> Vec<SuspectLine> {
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
            .filter(|node| is_code(node))
            .map(|node| (line_of(unit, node), 1.0))
            .collect(),
    };
    let frames = evidence.on_stack.iter().flat_map(|frame| &frame.lines);
    let stops: Vec<_> = frames.copied().chain(evidence.shared.quoted_line).collect();
    for stop in &stops {
        weights.entry(*stop).or_insert(1.0);
    }
    let at_stops: HashSet<_> = stops
        .iter()
        .flat_map(|stop| variables_on(unit, *stop))
        .collect();
    for (line, weight) in &mut weights {
        let precedes_stop = stops.iter().any(|stop| *line < *stop);
        if stops.contains(line) {
            *weight *= 1.5;
        } else if precedes_stop && variables_on(unit, *line).any(|name| at_stops.contains(&name)) {
            *weight *= 1.25;
        }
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

fn is_code(node: &Node) -> bool {
    !matches!(node.kind, Kind::Function | Kind::Binding | Kind::Type)
}

fn line_of(unit: &Unit, node: &Node) -> u32 {
    unit.source.line_of(node.bytes.start)
}

fn variables_on(unit: &Unit, line: u32) -> impl Iterator<Item = Cow<'_, str>> {
    let source = &unit.source;
    let nodes = source.nodes_in(&source.lines(line, line)).iter();
    nodes
        .filter(|node| matches!(node.kind, Kind::Variable | Kind::Binding))
        .map(|node| source.text(&node.bytes))
        .filter(|name| !source.language().receivers.contains(&&**name))
}
