use std::fmt::Display;

use darner_domain::{Error, ErrorCode, NextStep};

pub(crate) fn refusal(message: impl Into<String>, next_step: impl Into<NextStep>) -> Error {
    Error::new(ErrorCode::PatchRefused, message, next_step)
}

/// The edit is well formed, and was made for other content.
pub(crate) fn does_not_apply(place: impl Display, cause: impl Display) -> Error {
    refusal(
        format!("The patch does not apply to {place}: {cause}."),
        "Make the patch again from the files as they are now.",
    )
}

pub(crate) fn malformed(place: impl Display, cause: impl Display) -> Error {
    refusal(
        format!("The patch cannot be read at {place}: {cause}."),
        "Give the whole patch again, exactly as it was made.",
    )
}
