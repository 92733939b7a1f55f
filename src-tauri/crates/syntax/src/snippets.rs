//! How each language spells the code that a repair adds. `«name»` is a gap, and a tab one indent.

use std::ops::Range;

use darner_domain::pattern;

use crate::{Kind, Source, encloses};

pub struct Snippets {
    /// Runs `body` if `condition` holds.
    pub branch: &'static str,
    /// What ends a statement.
    pub end: &'static str,
    /// The statement for a block that may not be empty.
    pub nothing: &'static str,
    /// Conditions on `x`, each with its opposite, that say that there is nothing to work with.
    pub absences: &'static [(&'static str, &'static str)],
    /// Whether the index `i` lies beyond the end of `x`, and the opposite.
    pub beyond: (&'static str, &'static str),
    /// Whether `x` has the `type` that a run showed.
    pub is_instance: Option<&'static str>,
    /// What gets returned when there is nothing to return.
    pub neutral: &'static [&'static str],
    /// What gets forgotten around `x`, and how readily.
    pub wrappers: &'static [(&'static str, Effect, f64)],
    /// Statements that make `x` a copy of itself.
    pub copies: &'static [&'static str],
    /// Passes `value` by `name`, where a language can.
    pub named_argument: Option<&'static str>,
    /// The calls that open a resource, and how the `statement` that gives it a `name` and a `value`
    /// makes sure that it is closed after the `rest` of its block.
    pub openers: &'static [(&'static [&'static str], &'static str)],
    /// Standard names, with the line that imports a `name` of them.
    pub imports: &'static [(&'static [&'static str], &'static str)],
    /// Where a compiler makes each candidate slow to try.
    pub switch: Option<Switch>,
}

/// What a wrapper changes, which a failure may show to be wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Case,
    Space,
    Sign,
    Order,
    Rounding,
    Type,
    Other,
}

/// Chooses one of a function's bodies as the program runs.
pub struct Switch {
    /// Ends where the body for `number` is to begin.
    pub(crate) opening: &'static str,
    /// What `opening` needs at the top of the file.
    pub(crate) preamble: &'static str,
    /// A file beside the source, for its `package`.
    pub(crate) helper: Option<(&'static str, &'static str)>,
    /// A function whose text holds one of these cannot have several bodies.
    pub(crate) obstacles: &'static [&'static str],
    /// A file that holds one of these runs before a body is chosen.
    pub(crate) runs_in_the_build: &'static [&'static str],
}

impl Switch {
    pub const VARIABLE: &str = "DARNER_CANDIDATE";

    pub fn opening(&self, number: usize) -> String {
        fill(
            self.opening,
            &[
                ("number", &number.to_string()),
                ("variable", Self::VARIABLE),
            ],
        )
    }

    /// `body` with labels of its own, since those of one function must differ.
    pub fn relabelled(&self, mut body: Vec<u8>, number: usize) -> Vec<u8> {
        let text = String::from_utf8_lossy(&body).into_owned();
        let labels = pattern!(r"(?m)^\s*(\w+):(?:[^:]|$)").captures_iter(&text);
        for label in labels.map(|it| it.extract::<1>().1[0]) {
            let places = format!(r"(?m)(\bgoto\s+{label})\b|(^\s*{label})(:(?:[^:]|$))");
            if text.contains(&format!("goto {label}"))
                && let Ok(places) = regex::bytes::Regex::new(&places)
            {
                let renamed = format!("${{1}}${{2}}_darner{number}${{3}}");
                body = places.replace_all(&body, renamed.as_bytes()).into_owned();
            }
        }
        body
    }

    pub fn preamble(&self) -> String {
        fill(self.preamble, &[("variable", Self::VARIABLE)])
    }

    /// Its path and its text.
    pub fn helper(&self, path: &str, source: &Source) -> Option<(String, String)> {
        let (name, form) = self.helper?;
        let text = source.text(&(0..source.bytes().len()));
        let package = text.lines().find(|line| line.starts_with("package "))?;
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        Some((
            format!("{folder}{name}"),
            fill(form, &[("package", package), ("variable", Self::VARIABLE)]),
        ))
    }
}

impl Source {
    /// The bodies, braces and all, of the outermost functions that a [`Switch`] can stand in.
    pub fn switchable_bodies(&self) -> Vec<Range<usize>> {
        let (flow, switch) = (self.flow(), self.language().snippets.switch.as_ref());
        let whole = self.text(&(0..self.bytes().len()));
        let switch =
            switch.filter(|it| !it.runs_in_the_build.iter().any(|sign| whole.contains(sign)));
        let can_switch = |function: &&Range<usize>| {
            let text = self.text(function);
            self.scope_of(function) == **function
                && switch.is_some_and(|it| !it.obstacles.iter().any(|sign| text.contains(sign)))
        };
        let functions = self
            .definitions()
            .iter()
            .filter(|it| !it.is_constant)
            .map(|it| &it.bytes);
        let body = |function: &Range<usize>| {
            let mut blocks = flow
                .iter()
                .filter(|it| it.kind == Kind::Block)
                .map(|it| &it.bytes);
            blocks
                .find(|it| {
                    encloses(function, it)
                        && it.end == function.end
                        && self.bytes()[it.start] == b'{'
                })
                .cloned()
        };
        functions.filter(can_switch).filter_map(body).collect()
    }
}

/// In one pass, so that no value is read as a form.
pub fn fill(form: &str, values: &[(&str, &str)]) -> String {
    let piece = |(position, piece)| match position % 2 {
        0 => piece,
        _ => values
            .iter()
            .find(|(name, _)| *name == piece)
            .map_or("", |(_, value)| *value),
    };
    form.split(['«', '»']).enumerate().map(piece).collect()
}
