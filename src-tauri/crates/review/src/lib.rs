//! The parts of a change's review that need no model and no sandbox.

mod canary;
mod change;
mod classify;
mod comments;
mod observed;
mod parts;
mod places;
mod sarif;

pub use canary::canary;
pub use change::{Change, FileChange};
pub use classify::why_inert;
pub use comments::{comment_on, quoted, summary_comment};
pub use observed::{absorb, added_secrets, observed};
pub use parts::{Part, Section, enclosing_functions, numbered, sections};
pub use places::{check_place, identify};
pub use sarif::sarif;
