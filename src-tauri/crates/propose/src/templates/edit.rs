use std::ops::Range;

use darner_syntax::Source;

const LONGEST_QUOTE: usize = 32;

/// One replacement in one file.
pub(super) struct Edit {
    pub(super) bytes: Range<usize>,
    pub(super) replacement: String,
    /// How often this is the real fix where it applies; `<` for `<=` counts as 1.
    pub(super) odds: f64,
    /// The line whose suspicion counts, when that is not the edited one.
    pub(super) because_of_line: Option<u32>,
    action: Option<String>,
}

impl Edit {
    pub(super) fn new(bytes: &Range<usize>, replacement: impl Into<String>, odds: f64) -> Self {
        Self {
            bytes: bytes.clone(),
            replacement: replacement.into(),
            odds,
            because_of_line: None,
            action: None,
        }
    }

    /// Exchanges two pieces of code, of which `first` comes first.
    pub(super) fn swap(
        source: &Source,
        first: &Range<usize>,
        second: &Range<usize>,
        odds: f64,
    ) -> Self {
        let (one, other) = (source.text(first), source.text(second));
        let between = source.text(&(first.end..second.start));
        Self::new(
            &(first.start..second.end),
            format!("{other}{between}{one}"),
            odds,
        )
        .saying(format!("Swap {} and {}", quote(&one), quote(&other)))
    }

    /// For an edit that "replace this with that" describes badly.
    pub(super) fn saying(self, action: String) -> Self {
        let action = Some(action);
        Self { action, ..self }
    }

    pub(super) fn action(&self, source: &Source) -> String {
        self.action.clone().unwrap_or_else(|| {
            let before = quote(&source.text(&self.bytes));
            format!("Replace {before} with {}", quote(&self.replacement))
        })
    }
}

/// Code on one short line, in backticks.
pub(super) fn quote(code: &str) -> String {
    let line = code.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => format!("`{}...`", &line[..cut]),
        None => format!("`{line}`"),
    }
}
