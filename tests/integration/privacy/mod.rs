//! Nothing private leaves the machine, or stays in Darner's home without need.

mod files;
mod secrets;
