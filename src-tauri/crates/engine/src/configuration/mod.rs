//! Repositories, settings, models and the check of all three.

mod configure;
mod demo;
mod doctor;
mod models;
mod repositories;
mod trial;

pub use configure::Changes;
pub use doctor::checkup_of_a_home;

use crate::context::service;

service!(
    /// What the user sets up.
    Configuration,
    configuration
);
