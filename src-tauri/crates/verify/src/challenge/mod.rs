//! Runs the base and a patch on inputs that no test has: varied calls, varied copies of tests, and
//! a model's examples. The gate that judges the results is `gates/challenge.rs`.

mod calls;
mod examples;
mod extra_tests;
mod inputs;
mod literals;
mod neighbours;
mod outcome;
mod reach;
mod regression_test;
mod variants;

pub use calls::Recording;
pub(crate) use calls::TestLines;
use darner_domain::{Exam, Result};
pub use examples::TestToFollow;
pub(crate) use inputs::VariedInputs;
pub(crate) use reach::most_alike;

/// Gives what is kept for a defect's candidates. It is asked only when a patch reaches the
/// challenge, since the first answer may cost a call to a model.
pub trait Examiner: Sync {
    fn exam(&self) -> Result<Exam>;
    /// As in the exam, but no model is asked.
    fn lifted(&self) -> Result<Vec<String>>;
}

/// For a proof that belongs to no stored defect.
pub struct NoExam;

impl Examiner for NoExam {
    fn exam(&self) -> Result<Exam> {
        Ok(Exam::default())
    }

    fn lifted(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}
