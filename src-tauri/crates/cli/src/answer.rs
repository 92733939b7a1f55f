//! What a command gives back, in both forms.

use std::path::Path;

use darner_engine::{Candidate, ErrorCode, Result, Verdict};
use serde::Serialize;
use serde_json::{Value, json};

use crate::render;

pub(crate) struct Answer {
    pub(crate) text: String,
    /// `None` when the text is data already.
    pub(crate) json: Option<Value>,
    pub(crate) is_negative: bool,
    /// A decision was made, or a checkout was edited.
    pub(crate) has_written: bool,
}

impl Answer {
    pub(crate) fn new(text: String, data: impl Serialize) -> Self {
        Self {
            text,
            json: Some(json!(data)),
            is_negative: false,
            has_written: false,
        }
    }

    pub(crate) fn after_writing(self) -> Self {
        Self {
            has_written: true,
            ..self
        }
    }

    pub(crate) fn negative_if(self, is_negative: bool) -> Self {
        Self {
            is_negative,
            ..self
        }
    }
}

/// Lists the current repository; outside any, or with `all`, every one.
pub(crate) fn here_or_everywhere<T>(
    named: Option<&Path>,
    all: bool,
    list: impl Fn(Option<&Path>) -> Result<T>,
) -> Result<T> {
    if named.is_some() || all {
        return list(named);
    }
    match list(Some(Path::new("."))) {
        Err(error) if matches!(error.code, ErrorCode::NotARepository | ErrorCode::NoCommits) => {
            list(None)
        }
        listed => listed,
    }
}

pub(crate) fn proven(candidate: &Candidate) -> Answer {
    Answer::new(render::candidate(candidate), candidate)
        .negative_if(candidate.verdict != Verdict::Verified)
}
