//! Reads each edit format into one [`darner_domain::Patch`], through one applier.

mod apply;
mod call;
mod draft;
mod envelope;
mod fence;
mod hunk;
mod indent;
mod lines;
mod listing;
mod marker;
mod nearest;
mod patch_file;
mod path;
mod place;
mod reasoning;
mod refusal;
mod reply;
mod rewrite;
mod search_replace;
mod snippet;
mod substring;
mod udiff;

pub use call::from_call;
pub use nearest::missing;
pub use patch_file::{from_diff, from_edited_diff};
pub use reply::{from_reply, from_reply_merging};
pub use snippet::{Abbreviated, Merger};
pub use udiff::{ChangedLines, changed_lines};
