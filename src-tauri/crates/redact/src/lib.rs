//! Finds secrets and personal data in text, and masks them.

pub mod detect;
mod placeholders;

pub use placeholders::{Redactor, holds_secret, redact, why_withheld};
