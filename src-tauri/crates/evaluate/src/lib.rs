//! Cases for evaluation: mining, splitting, sampling and their formats.

mod bugs;
mod diff;
mod duplicates;
mod formats;
mod insights_csv;
mod mining;
mod sample;
mod splits;
mod starter;
mod traits;

pub use bugs::{Bug, assign_bugs, fix_shape};
pub use formats::{export, export_reviews, read_cases};
pub use insights_csv::insights_csv;
pub use mining::{ChangedFile, LookAlike, change_is_a_fix, paths_may_be_a_fix, sounds_like_a_fix};
pub use sample::{sample, sample_order};
pub use splits::{assign_splits, split_report};
pub use starter::starter_cases;
pub use traits::{size_and_language, traits_of};

#[cfg(test)]
mod fixtures;
