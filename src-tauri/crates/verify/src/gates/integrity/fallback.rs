//! Finds out whether any test checks the value that a patch makes up when things go wrong.

use std::ops::Range;

use darner_domain::Result;
use darner_syntax::{Edit, Kind, Side};

use super::Study;
use super::literal::Literal;

/// Far enough not to be lost in rounding.
const STEP: f64 = 7.0;

impl Study<'_> {
    /// Whether every test passes with another value at `value`.
    pub(super) fn is_unchecked(&self, value: &Range<usize>) -> Result<bool> {
        self.bench
            .goes_unnoticed(self.file, vec![varied(&self.file.after, value)])
    }

    /// The same, for what `body` returns or assigns. Where it does neither, it only leaves work
    /// undone, and the question is whether the failing test checks the function's result.
    pub(super) fn outcome_is_unchecked(&self, body: &Range<usize>) -> Result<bool> {
        let side = &self.file.after;
        let is_new = |value: &&Range<usize>| {
            !self
                .file
                .kept(side.statement_around(value).unwrap_or(value))
        };
        let values_of = |range: &Range<usize>, kind| {
            side.within(range, kind)
                .filter_map(|node| node.value.as_ref())
        };
        let own = values_of(body, Kind::Return)
            .find(is_new)
            .or_else(|| values_of(body, Kind::Assignment).find(is_new));
        match own {
            Some(value) => self.is_unchecked(value),
            None => self.result_is_unchecked(body),
        }
    }

    /// Whether the failing test passes whatever the function around `inside` returns.
    pub(super) fn result_is_unchecked(&self, inside: &Range<usize>) -> Result<bool> {
        let side = &self.file.after;
        let Some(function) = side.function_around(inside) else {
            return Ok(false);
        };
        let values = side
            .within(&function.bytes, Kind::Return)
            .filter_map(|node| node.value.as_ref());
        let edits: Vec<_> = values.map(|value| varied(side, value)).collect();
        Ok(!edits.is_empty() && self.bench.with(self.file, edits)?.is_still_gone())
    }
}

/// Where this does not fit the value's type, the experiment fails and nothing is concluded.
fn varied(side: &Side, value: &Range<usize>) -> Edit {
    let (text, masking) = (side.text(value), side.source.language().masking);
    let is_computed = [Kind::Variable, Kind::Member]
        .into_iter()
        .any(|kind| side.within(value, kind).next().is_some());
    if let Some(literal) = Literal::all_within(side, value)
        .first()
        .filter(|_| !is_computed)
    {
        return literal.varied(side, STEP);
    }
    let other = match &*text {
        "\"\"" | "''" => "\"other\"".to_owned(),
        "[]" => format!("[{STEP}]"),
        "{}" => format!("{{\"other\": {STEP}}}"),
        text if text == masking.truth => masking.falsehood.to_owned(),
        text if text == masking.falsehood => masking.truth.to_owned(),
        text if text == masking.null => STEP.to_string(),
        text => format!("({text}) + {STEP}"),
    };
    (value.clone(), other.into_bytes())
}
