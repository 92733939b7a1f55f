//! Darner's own log.

#![expect(
    clippy::disallowed_types,
    reason = "all other code logs through this module"
)]

use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use darner_redact::Redacted;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::fmt::format::FmtSpan;

use super::home::Home;

const DAYS_OF_LOGS: usize = 7;

/// Sends `tracing` to a file that changes daily. Darner works without it, so it cannot fail.
pub fn start_logging(home: &Path) {
    let Ok(home) = Home::create(home) else {
        return;
    };
    let appender = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("darner")
        .filename_suffix("log")
        .max_log_files(DAYS_OF_LOGS)
        .build(home.logs());
    if let Ok(appender) = appender {
        let log = Mutex::new(Log(appender));
        // The end of each span is logged with its time.
        let format = tracing_subscriber::fmt().with_span_events(FmtSpan::CLOSE);
        drop(format.with_writer(log).try_init());
    }
}

struct Log(RollingFileAppender);

impl Log {
    fn append(&mut self, event: &Redacted<String>) -> io::Result<()> {
        self.0.write_all(event.as_bytes())
    }
}

/// `tracing` writes each event with one call, so no secret is cut in two.
impl Write for Log {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        self.append(&Redacted::text(&String::from_utf8_lossy(event)))?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
