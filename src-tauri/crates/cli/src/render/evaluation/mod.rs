//! Cases, runs and comparisons.

mod cases;
mod reviews;
mod runs;

pub(crate) use cases::{case, cases, import, mined, precision, rows, sample, splits};
pub(crate) use reviews::review_cases;
pub(crate) use runs::{agreement, comparison, grid, prompts, report, runs, shard_report, trial};

fn day(at: darner_engine::Timestamp) -> String {
    super::time(at)[..10].to_owned()
}

fn clipped(title: &str) -> String {
    console::truncate_str(title, 60, "…").into_owned()
}
