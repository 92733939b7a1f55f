//! Turns tool output into failures.

mod archive;
mod checkstyle;
mod document;
mod dotnet;
mod input;
mod json_report;
mod junit;
mod libtest;
mod limits;
mod lint_json;
mod log;
mod passes;
mod paths;
mod reading;
mod rust_failure;
mod sarif;
mod sentry;
mod test_json;
mod test_report;
mod text;
mod trace;
mod uri;
mod variables;
mod xml;

pub use input::{read, read_file};
pub use junit::junit;
pub use libtest::{LibtestRun, libtest};
pub use passes::{is_tolerated, shows_check_passing, shows_test_passing};
pub use paths::RepositoryPaths;
pub use reading::{combined, of_failures};
pub use sarif::sarif;
pub use text::plain_text;
pub use trace::frames;

#[cfg(test)]
mod tests;
