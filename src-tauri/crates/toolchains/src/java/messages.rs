//! What Maven and Gradle say when a build stops.

use darner_domain::{Error, Mention};
use darner_sandbox::Finished;

use crate::adapter::cannot_start;

pub(super) fn could_not_fetch(tool: &str, reason: &str) -> Error {
    cannot_start(
        format!("{tool} could not fetch the dependencies:\n{reason}"),
        "Credentials stay out of the sandbox. If a repository needs them, build the project once yourself: Darner then uses what that downloaded.",
    )
}

/// Why a build stopped: the `reason` that its tool gave, and the way out if it lacked a download.
pub(super) fn explained(reason: &str, finished: &Finished) -> String {
    match reason.trim() {
        "" => finished.last_words(),
        reason if reason.contains("offline mode") => {
            format!(
                "A dependency is not installed; {prepare} fetches it. {reason}",
                prepare = Mention::Prepare
            )
        }
        reason => reason.to_owned(),
    }
}
