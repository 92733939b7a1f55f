//! One adapter for each ecosystem: it detects, builds, tests and measures coverage.

mod adapter;
mod batch;
mod chain;
mod config;
mod coverage;
mod cpp;
mod custom;
mod ecosystems;
mod go;
mod java;
mod javascript;
mod local_state;
mod probes;
mod project;
mod python;
mod random_id;
mod recipe;
mod report;
mod run_failure;
mod rust;
mod semgrep;
mod site;
mod tap;
mod variant;
mod words;

pub use adapter::{Analyser, Caller, Ecosystem, Toolchain, Watched, cannot_start};
pub use batch::{Batch, ByteEdit, Screened};
pub use config::{AnalyserConfig, Config, FILE_NAME, PackageConfig, withheld_by};
pub use ecosystems::{ECOSYSTEMS, formatters};
pub use local_state::{is_local_state, is_rebuilt};
pub use project::{Package, Project, Unavailable};
pub use report::{Report, Selection, same_error};
pub use run_failure::{Difference, RunFailure};
pub use site::Site;
pub use variant::{Change, Variant, VariantBuilder};
pub use words::usual_quote;
