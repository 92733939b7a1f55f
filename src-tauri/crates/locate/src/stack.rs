//! What the stack says.

use std::collections::BTreeMap;

use darner_domain::Failure;

use crate::index::{Index, UnitId};

pub(crate) struct OnStack {
    /// Frames of the project's own code between this one and the failure.
    pub(crate) depth: usize,
    pub(crate) lines: Vec<u32>,
}

impl OnStack {
    pub(crate) fn weight(&self) -> f64 {
        1.0 / (1.0 + 0.6 * self.depth as f64)
    }
}

/// Innermost first. A compiler or an analyser gives a position with no frames.
pub(crate) fn positions(failure: &Failure) -> Vec<(&str, u32)> {
    let frames = failure.frames.iter();
    let mut positions: Vec<_> = frames.map(|frame| (&*frame.file, frame.line)).collect();
    if let Some(reported) = failure.file.as_deref().zip(failure.line)
        && !positions.contains(&reported)
    {
        positions.insert(0, reported);
    }
    positions
}

pub(crate) fn on_stack(index: &mut Index, failures: &[Failure]) -> BTreeMap<UnitId, OnStack> {
    let mut found = BTreeMap::new();
    for failure in failures {
        let mut depth = 0;
        for (path, line) in positions(failure) {
            let unit = index.unit_at(path, line);
            let Some(unit) = unit.filter(|id| !index.unit(*id).is_test) else {
                continue;
            };
            let lines = Vec::new();
            let entry = found.entry(unit).or_insert(OnStack { depth, lines });
            entry.depth = entry.depth.min(depth);
            if !entry.lines.contains(&line) {
                entry.lines.push(line);
            }
            depth += 1;
        }
    }
    found
}
