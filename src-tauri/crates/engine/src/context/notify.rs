//! Tells a person who may not be looking.

use std::process::Stdio;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use darner_process::{Output, Supervisor};

use super::repository::RepositoryContext;
use crate::settings::ON_THE_DESKTOP;

const PATIENCE: Duration = Duration::from_secs(10);

static WINDOW: OnceLock<Box<dyn Fn(Notice) + Send + Sync>> = OnceLock::new();

pub struct Notice {
    /// Of a candidate, a defect or a job.
    pub id: String,
    /// It is redacted.
    pub message: String,
}

/// Lets this process show notifications itself, in place of the default command.
pub fn show_notices_with(show: impl Fn(Notice) + Send + Sync + 'static) {
    WINDOW.get_or_init(|| Box::new(show));
}

impl RepositoryContext {
    /// `to` names whom it is for. The queue shows it too, so a failure here is only logged.
    pub(crate) fn notify(&self, id: &str, message: &str, to: Option<&str>) {
        let message = darner_redact::redact(&format!("{}: {message}", self.repository.name));
        if let Some(show) = WINDOW
            .get()
            .filter(|_| self.settings.landing.notify == ON_THE_DESKTOP)
        {
            let id = id.to_owned();
            return show(Notice { id, message });
        }
        let mut command = darner_process::users_program("sh");
        command
            .args([
                "-c",
                &format!("exec 2>&1\n{}", self.settings.landing.notify),
            ])
            .current_dir(&self.home)
            .env("DARNER_MESSAGE", &message)
            .env("DARNER_ID", id)
            .env("DARNER_TO", to.unwrap_or_default());
        let supervisor = Supervisor {
            name: "notification",
            output: Output::StdoutTo(Stdio::null()),
            deadline: Some(Instant::now() + PATIENCE),
            ..Supervisor::default()
        };
        let ended = supervisor.run(command).map(|it| it.status);
        tracing::info!(message, ?ended, "notified");
    }
}
