//! Which defects stand behind a figure of the metrics.

use std::collections::BTreeMap;

use crate::tally::Count;
use crate::{Course, Dimension, Error, Objection, Resolution, Result, Tally, Week};

/// By the name of the figure that each is the numerator of.
const COUNTS: [(&str, Count); 21] = [
    ("own_reverts", Count::OwnReverted),
    ("own_adoption", Count::OwnAccepted),
    ("received", Count::Received),
    ("reproduced", Count::Reproduced),
    ("attempted", Count::Attempted),
    ("verified", Count::Mended),
    ("decided", Count::Decided),
    ("landed", Count::Landed),
    ("kept", Count::Kept),
    ("screening", Count::Survived),
    ("build_rate", Count::Built),
    ("test_rate", Count::Tested),
    ("machine_pass", Count::Verified),
    ("adoption", Count::Accepted),
    ("rejections", Count::Rejected),
    ("auto_merged", Count::Merged),
    ("revert_rate", Count::Reverted),
    ("auto", Count::Auto),
    ("confirm", Count::Confirm),
    ("review", Count::Review),
    ("cost", Count::Calls),
];

type Test = Box<dyn Fn(&Tally) -> bool>;

/// A figure of the totals, or of one group.
pub struct Basis {
    counts_in: Test,
    group: Option<(Dimension, String)>,
}

impl Basis {
    pub fn of(figure: &str, group: Option<(Dimension, String)>) -> Result<Self> {
        let count = COUNTS.into_iter().find(|(name, _)| *name == figure);
        let resolution = (figure.strip_prefix("resolution."))
            .and_then(|it| serde_json::from_value::<Resolution>(it.into()).ok());
        let counts_in: Test = match (figure, count, Objection::named(figure)) {
            _ if let Some(wanted) = resolution => {
                Box::new(move |it| it.resolutions.contains_key(&wanted))
            }
            (_, Some((_, count)), _) => Box::new(move |it| it.get(count) > 0),
            (_, _, Some(objection)) => Box::new(move |it| it.objections.contains_key(&objection)),
            ("time_to_verified", ..) => Box::new(|it| !it.to_verified.is_empty()),
            ("time_to_decision", ..) => Box::new(|it| !it.to_decision.is_empty()),
            ("funnel" | "routes", ..) => {
                let parts = match figure {
                    "funnel" => {
                        "received, reproduced, attempted, verified, decided, landed or kept"
                    }
                    _ => "auto, confirm or review",
                };
                return Err(Error::bad_input(
                    format!("`{figure}` stands for several figures."),
                    format!("Give one of them: {parts}."),
                ));
            }
            _ => {
                let names = COUNTS.map(|(name, _)| name).join(", ");
                return Err(Error::bad_input(
                    format!("`{figure}` is no figure."),
                    format!(
                        "Give a category of rejection, time_to_verified, time_to_decision, or one of: {names}."
                    ),
                ));
            }
        };
        Ok(Self { counts_in, group })
    }

    /// `week` is the one that `course` belongs to.
    pub fn holds(&self, week: &Week, course: &Course) -> bool {
        let mut tallies = BTreeMap::new();
        course.count_into(&mut tallies);
        tallies.iter().any(|(slice, tally)| {
            (self.counts_in)(tally)
                && self
                    .group
                    .as_ref()
                    .is_none_or(|(by, name)| by.group_of(week, slice) == name)
        })
    }
}
