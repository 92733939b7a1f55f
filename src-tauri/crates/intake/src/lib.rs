//! Turns tool output into failures, and removes secrets from text.

mod junit;
mod libtest;
mod pattern;
mod redact;
mod rust_failure;
mod sarif;
mod secrets;
mod text;
mod trace;
mod uri;

pub use junit::junit;
pub use libtest::{LibtestRun, libtest};
pub use redact::{Redactor, holds_secret, redact};
pub use sarif::sarif;
pub use text::plain_text;
pub use trace::frames;
