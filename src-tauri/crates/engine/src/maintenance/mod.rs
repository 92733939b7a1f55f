//! Keeps the home small.

mod disk;
mod garbage;

use crate::context::service;

service!(
    /// Measures and frees the disk space of the home.
    Maintenance,
    maintenance
);
