mod desktop;
mod driver;
mod forms;
mod process;
#[path = "../../support/project.rs"]
mod project;
mod service;
mod window;

use std::thread;
use std::time::{Duration, Instant};

pub(crate) use desktop::Desktop;
pub(crate) use project::{Edit, Home, Project, SHIPPING, SHIPPING_TESTS};
pub(crate) use service::serve;
pub(crate) use window::{ALT, CONTROL, DELETE, ENTER, ESCAPE, LEFT, RIGHT, TAB, Window};

/// Only a hang should reach this, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(180);

/// Polls until `attempt` succeeds, and gives its last error when it never does.
pub(crate) fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> Result<T, String> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match attempt() {
            Err(_) if Instant::now() < deadline => thread::sleep(Duration::from_millis(100)),
            outcome => return outcome,
        }
    }
}
