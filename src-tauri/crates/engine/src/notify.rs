//! Tells a person who may not be looking.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::connected::Connected;

/// The text is the notification's title, which unlike its body is never read as markup.
pub(crate) const ON_THE_DESKTOP: &str = r#"notify-send --app-name=Darner -- "$DARNER_MESSAGE""#;
const PATIENCE: Duration = Duration::from_secs(10);

impl Connected {
    /// `to` names whom it is for. The queue shows it too, so a failure here is only logged.
    pub(crate) fn notify(&self, id: &str, message: &str, to: Option<&str>) {
        let message = darner_redact::redact(&format!("{}: {message}", self.repository.name));
        let run = || {
            let mut child = Command::new("sh")
                .args(["-c", &self.settings.landing.notify])
                .current_dir(&self.home)
                .env("DARNER_MESSAGE", &message)
                .env("DARNER_ID", id)
                .env("DARNER_TO", to.unwrap_or_default())
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?;
            let started = Instant::now();
            while child.try_wait()?.is_none() && started.elapsed() < PATIENCE {
                std::thread::sleep(Duration::from_millis(20));
            }
            child.kill()?;
            child.wait()
        };
        tracing::info!(message, ended = ?run(), "notified");
    }
}
