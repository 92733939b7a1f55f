//! From failures to suspects.

mod bisect;
mod dynamic_clues;
mod static_clues;

pub use bisect::Bisection;
pub use dynamic_clues::DynamicLocator;
pub use static_clues::{Location, StaticLocator};
