//! Drives the real window, over the real engine, through WebKit's WebDriver under Xvfb.
//!
//! Needs `make tools` and `darner` built, as `make test` arranges. Screenshots go to
//! `target/screenshots/`.

#![cfg(target_os = "linux")]

mod background;
#[path = "../support/cart.rs"]
mod cart;
mod challenge;
mod decisions;
mod disagreement;
mod editor;
mod evaluation;
mod evidence;
mod gallery;
mod insights;
mod intake;
#[path = "../support/labels.rs"]
mod labels;
mod locating;
#[path = "../support/model_server.rs"]
mod model_server;
mod models;
mod next_steps;
mod queue;
mod repair;
mod reviews;
mod settings;
mod shell;
mod support;
mod team;
mod triage;
