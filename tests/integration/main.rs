//! Runs the real `darner` on real repositories, with the real sandbox and toolchains.

mod ecosystems;
#[path = "../support/project.rs"]
mod support;
