//! The sandbox, the toolchain adapters and the gates.

mod alerts;
mod alteration;
mod base_cache;
mod behaviour;
mod clues;
mod config;
mod draft;
mod environmental;
mod errands;
mod format;
mod gates;
mod hazards;
mod hooks;
mod host;
mod judge;
mod left_out;
mod listing;
mod local_state;
mod log;
mod needs;
mod policy;
mod prepare;
mod project;
mod prover;
mod reach;
mod reproduce;
mod reproducer;
mod revision;
mod run_failure;
mod runs;
mod sandbox;
mod screen;
mod shell;
mod survey;
mod test_changes;
mod toolchain;
mod untracked;
mod user_settings;
mod workspace;

pub use workspace::remove_all;

pub use alteration::NEEDS_CONSENT;
pub use behaviour::Recording;
pub use clues::Showing;
pub use config::withheld_by;
pub use draft::draft_config;
pub use gates::{Evidence, Shown, TestedClaim, weakened_tests};
pub use hazards::hazards;
pub use hooks::Hooked;
pub use local_state::is_local_state;
pub use log::Log;
pub use policy::Policy;
pub use prover::{Overrides, Prover, Setup};
pub use reproduce::Target;
pub use screen::Screener;
pub use survey::{Survey, by_cause};
pub use test_changes::{is_configuration, with_tests_of};
pub use toolchain::Screened;
pub use untracked::unneeded_among;

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    (bytes $source:expr) => {
        std::sync::LazyLock::new(|| {
            regex::bytes::Regex::new($source).expect("the pattern is valid")
        })
    };
    ($source:expr) => {
        std::sync::LazyLock::new(|| regex::Regex::new($source).expect("the pattern is valid"))
    };
}
pub(crate) use pattern;
