//! Reads each edit format into one [`darner_domain::Patch`], through one applier.

mod apply;
mod draft;
mod hunk;
mod indent;
mod lines;
mod patch_file;
mod path;
mod place;
mod refusal;
mod reply;
mod search_replace;
mod udiff;

pub use patch_file::from_diff;
pub use reply::from_reply;
