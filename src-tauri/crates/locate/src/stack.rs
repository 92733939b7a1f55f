//! What the stack says.

use std::collections::BTreeMap;

use darner_domain::{Failure, FailureKind, Moment, Value};

use crate::index::{Index, Unit, UnitId};

#[derive(Default)]
pub(crate) struct OnStack {
    /// Frames of the project's own code between this one and the failure.
    pub(crate) depth: usize,
    pub(crate) lines: Vec<u32>,
    /// The variables on the line that raised the error.
    pub(crate) values: Vec<Value>,
    /// It is a test, generated or someone else's, and the defect is in it all the same.
    pub(crate) holds_defect: bool,
    messages: String,
}

impl OnStack {
    pub(crate) fn weight(&self) -> f64 {
        1.0 / (1.0 + 0.6 * self.depth as f64)
    }

    /// The variables whose value or type the error speaks of.
    pub(crate) fn blamed(&self) -> Vec<&str> {
        let is_named = |value: &&Value| {
            let text = value.text.as_ref().filter(|text| text.len() > 1);
            self.messages.contains(&format!("'{}'", value.type_name))
                || text.is_some_and(|text| self.messages.contains(text))
        };
        self.values
            .iter()
            .filter(is_named)
            .map(|it| it.name.as_str())
            .collect()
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

pub(crate) fn on_stack(
    index: &mut Index,
    failures: &[Failure],
    moments: &[Moment],
) -> BTreeMap<UnitId, OnStack> {
    let mut found: BTreeMap<_, OnStack> = BTreeMap::new();
    for failure in failures {
        let frames = positions(failure).into_iter();
        let frames: Vec<_> = frames
            .filter_map(|(path, line)| Some((index.unit_at(path, line)?, line)))
            .collect();
        let has_own = frames.iter().any(|(id, _)| index.unit(*id).is_own());
        let mut depth = 0;
        for (position, (id, line)) in frames.into_iter().enumerate() {
            let unit = index.unit(id);
            let holds_defect = position == 0 && !unit.is_own() && is_in(unit, failure, has_own);
            if !unit.is_own() && !holds_defect {
                continue;
            }
            let entry = found.entry(id).or_insert(OnStack {
                depth,
                ..OnStack::default()
            });
            entry.depth = entry.depth.min(depth);
            entry.holds_defect |= holds_defect;
            if !entry.lines.contains(&line) {
                entry.lines.push(line);
            }
            if entry.values.is_empty() {
                let own = moments
                    .iter()
                    .filter(|it| Some(&it.test) == failure.test.as_ref());
                let values = own.flat_map(|it| &it.values);
                entry.values.extend(
                    values
                        .filter(|it| it.file == unit.path && it.line == line)
                        .cloned(),
                );
                entry.messages.clone_from(&failure.message);
            }
            depth += 1;
        }
    }
    found
}

/// Whether the failure lies in its innermost frame, though that is not the project's own code.
fn is_in(unit: &Unit, failure: &Failure, has_own_frames: bool) -> bool {
    match failure.kind {
        FailureKind::BuildError | FailureKind::Finding => true,
        FailureKind::Crash => !has_own_frames,
        FailureKind::TestFailure => unit
            .source
            .language()
            .masking
            .undefined
            .is_in(&failure.headline()),
    }
}
