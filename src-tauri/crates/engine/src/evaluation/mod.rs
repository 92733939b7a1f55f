//! Cases from decisions and from history, and experiments on them.

mod cases;
mod clones;
mod decided;
mod estimate;
mod exchange;
mod known_fix;
mod mining;
mod planning;
mod prompts;
mod results;
mod review_cases;
mod review_trial;
mod running;
mod shards;
mod trial;
mod trial_setup;
mod uncommitted;

pub(crate) use cases::{end_of, start_of};
pub use known_fix::KnownFix;
pub use mining::MineOptions;
pub use running::Portion;

use crate::context::service;

service!(
    /// Cases, and experiments on them.
    Evaluations,
    evaluations
);
