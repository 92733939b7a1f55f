//! Ranks the functions that may have caused a failure, and packs the context that a fix needs.

mod alerts;
mod call_graph;
mod clues;
mod constants;
mod declarations;
mod evidence;
mod failing_tests;
mod index;
mod lines;
mod moments;
mod pack;
mod past;
mod ranking;
mod reasons;
mod references;
mod shared_names;
mod slice;
mod spectrum;
mod stack;
mod withheld;

pub use clues::{Changes, Clues, Revisions};
pub use pack::{Packer, callers_of};
pub use ranking::suspects;
pub use withheld::{Withheld, withheld_paths};

#[cfg(test)]
mod tests;
