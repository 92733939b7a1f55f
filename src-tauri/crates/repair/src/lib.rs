//! The one loop from failures to ranked, proven candidates. Start at `run.rs`.

mod budget;
mod context;
mod derived_test;
mod entry;
mod examples;
mod first_patch;
mod locating;
mod model;
mod one_cause;
mod private_copy;
mod ranking;
mod records;
mod reproducer;
mod reviewed;
mod revise;
mod run;
mod search;
mod setup;
mod sources;
mod steps;
mod summary;
mod tried;

pub use budget::{Budget, usual_budget};
pub use context::{Context, breaking_change};
pub use entry::{Entry, deleted};
pub use examples::ExampleWriter;
pub use locating::{Bisection, DynamicLocator, Location, StaticLocator};
pub use records::{Claimed, DefectHistory, Event, Hints, Records, Update, title};
pub use setup::{AgentTable, Failures, Options, Repair};
pub use steps::unfinished_note;
pub use tried::{Provenance, Tried, candidate_id, trees_of};
