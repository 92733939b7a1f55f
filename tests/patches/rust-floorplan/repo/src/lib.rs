//! Areas and lengths for floor plans, in metres.

mod floor;
mod polygon;

pub use floor::{Floor, packs_needed};
pub use polygon::{Point, Polygon, TooFewCorners, distance};
