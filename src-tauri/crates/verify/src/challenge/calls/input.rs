//! A call as data, in the form that the adapters' scripts write and read.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Datum {
    Nothing,
    Truth(bool),
    Whole(i64),
    Real(f64),
    Text(String),
    List(Vec<Datum>),
    Table {
        entries: Vec<(Datum, Datum)>,
    },
    /// What a call to `maker` gives: a tuple, a set, a date, a record.
    Made {
        module: String,
        maker: String,
        arguments: Vec<Datum>,
        named: Vec<(String, Datum)>,
    },
    Constant {
        module: String,
        constant: String,
    },
    /// A whole number that is too large for `Whole`.
    Huge {
        digits: String,
    },
    /// An object that the test built. A replay takes the argument at that place from the running test.
    Held {
        held: String,
        shown: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Step {
    /// `None` for the call to the function or the class itself.
    pub(super) method: Option<String>,
    pub(super) is_property: bool,
    pub(super) arguments: Vec<Datum>,
    pub(super) named: Vec<(String, Datum)>,
    /// Of the parameters that the test left out.
    #[serde(skip_serializing)]
    pub(super) defaults: Vec<(String, Datum)>,
}

/// A call to a function; or to a class, and then to methods of the object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Input {
    pub(super) file: String,
    /// The name by which the file was imported, where a language has such names.
    #[serde(default)]
    pub(super) module: String,
    pub(super) name: String,
    pub(super) steps: Vec<Step>,
    /// The test that made the call, and how many such calls it had made before.
    #[serde(default)]
    pub(super) moment: Option<(String, u32)>,
}

impl Datum {
    /// How much there is to read.
    fn size(&self) -> usize {
        let of_number = |it: f64| it.to_string().len() + usize::from(it != 0.0);
        match self {
            Self::Nothing | Self::Truth(_) | Self::Constant { .. } | Self::Held { .. } => 2,
            Self::Huge { digits } => digits.len(),
            Self::Whole(number) => of_number(*number as f64),
            Self::Real(number) => of_number(*number),
            Self::Text(text) => 1 + text.len(),
            Self::List(items) => 1 + items.iter().map(|it| 1 + it.size()).sum::<usize>(),
            Self::Table { entries } => {
                let sizes = entries.iter().map(|(key, it)| key.size() + it.size());
                1 + sizes.sum::<usize>()
            }
            Self::Made {
                arguments, named, ..
            } => size_of(arguments, named),
        }
    }
}

fn size_of(arguments: &[Datum], named: &[(String, Datum)]) -> usize {
    let all = arguments.iter().chain(named.iter().map(|(_, it)| it));
    all.map(Datum::size).sum()
}

impl Input {
    /// The function that the last step calls, as in `Class.method`.
    pub(super) fn function(&self) -> String {
        match self.steps.last().and_then(|step| step.method.as_ref()) {
            Some(method) => format!("{}.{method}", self.name),
            None => self.name.clone(),
        }
    }

    /// The simplest input has the least.
    pub(super) fn size(&self) -> usize {
        let of_step = |step: &Step| 4 + size_of(&step.arguments, &step.named);
        self.steps.iter().map(of_step).sum()
    }

    /// The same for calls that must give the same result.
    pub(super) fn identity(&self) -> String {
        let moment = self.moment.as_ref().filter(|_| self.is_held());
        serde_json::json!([&self.name, &self.steps, moment]).to_string()
    }

    /// Whether it takes an object from the running test.
    pub(super) fn is_held(&self) -> bool {
        let is_held = |it: &Datum| matches!(it, Datum::Held { .. });
        self.steps.first().is_some_and(|it| it.method.is_some())
            || self.steps.iter().any(|step| step.given().any(is_held))
    }
}

impl Step {
    pub(super) fn given(&self) -> impl Iterator<Item = &Datum> {
        (self.arguments.iter()).chain(self.named.iter().map(|(_, it)| it))
    }
}
