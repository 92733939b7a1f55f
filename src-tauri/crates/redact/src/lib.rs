//! Finds secrets and personal data in text, and masks them.
//!
//! Whatever stores, sends or exports text takes a [`Redacted`] value, which only this crate can make.

pub mod detect;
mod known;
mod mask;
mod redacted;

pub use known::{forget_secrets, learn_examples, learn_key, learn_secrets, learn_variables};
pub use mask::{Redactor, holds_secret, redact, redact_personal, why_withheld};
pub use redacted::Redacted;
