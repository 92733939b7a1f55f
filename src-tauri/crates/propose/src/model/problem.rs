//! What a model is asked about.

use darner_domain::{Failure, SourceTree, Suspect};

pub struct Problem<'a> {
    pub tree: &'a dyn SourceTree,
    pub failures: &'a [Failure],
    /// Best first.
    pub suspects: &'a [Suspect],
    /// Oldest first.
    pub earlier_attempts: &'a [Attempt],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    /// `None` when the reply never became a patch.
    pub diff: Option<String>,
    pub why_it_failed: String,
}

/// Swaps secrets for placeholders in a prompt, and back in the reply.
pub trait Secrets {
    fn hide(&mut self, text: &str) -> String;
    fn restore(&self, text: &str) -> String;
}
