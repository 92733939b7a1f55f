//! Runs the real `darner` on real repositories, with the real sandbox and toolchains.

mod applications;
mod bad_input;
mod budget;
#[path = "../support/cart.rs"]
mod cart;
mod challenge;
mod commands;
mod crashes;
mod damage;
mod differential;
mod disagreement;
mod doctor;
mod ecosystems;
mod endurance;
mod evaluation;
mod gates;
mod hangs;
mod housekeeping;
mod intake;
mod integrity;
#[path = "../support/labels.rs"]
mod labels;
mod landing;
mod locating;
mod mangled;
#[path = "../support/team.rs"]
mod members;
#[path = "../support/model_server.rs"]
mod model_server;
mod models;
mod odd_repositories;
mod privacy;
mod repair;
mod reproduction;
mod review;
mod sandbox;
mod screening;
mod search;
mod seatbelt;
mod shared_server;
mod shop;
mod stored;
#[path = "../support/project.rs"]
mod support;
mod team;
mod verdicts;
