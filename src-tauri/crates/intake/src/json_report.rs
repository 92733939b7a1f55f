use darner_domain::{Failure, Result};
use serde_json::Value;

use crate::{lint_json, sarif, sentry};

/// `value` is `text`, parsed. `None` when it is no known report.
pub(crate) fn from_json(value: &Value, text: &str) -> Result<Option<Vec<Failure>>> {
    if sarif::is_sarif(value) {
        return sarif(text).map(Some);
    }
    let crash = || Some(vec![sentry::crash_in(value)?]);
    Ok(lint_json::findings_in(value).or_else(crash))
}
