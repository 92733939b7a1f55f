//! Candidate patches from templates and models.

mod model;
mod templates;

pub use model::{Attempt, Model, ModelSettings, Problem, Sample, Secrets};
pub use templates::template_proposals;
