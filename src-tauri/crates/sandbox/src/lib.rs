//! Runs a project's code in isolation, in workspaces that show one tree after another.

mod attendant;
mod certificates;
mod command;
mod confinement;
mod files;
pub mod host;
mod isolation;
mod log;
mod needs;
mod obstacles;
mod policy;
mod ports;
mod private_home;
mod service;
mod shell;
mod turns;
pub mod user_settings;
mod workspace;
mod wsl;

pub use attendant::attend_if_asked;
pub use command::{Command, Finished};
pub use confinement::{Confinement, hiding};
pub use files::remove_all;
pub use host::{is_env_file, normalized};
pub use isolation::{Launch, Sandbox};
pub use log::{Log, storable};
pub use needs::{Cache, Installed, Needs, program_needs};
pub use policy::Policy;
pub use ports::{FIRST_OPEN_PORT, Ports};
pub use service::Service;
pub use shell::Shell;
pub use turns::Turn;
pub use workspace::{Beside, SEEN_AT, SharedSetup, Workspace};
pub use wsl::is_on_a_windows_drive;
