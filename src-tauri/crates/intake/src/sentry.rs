//! A Sentry event, as an SDK sends it or as the API returns it.

use darner_domain::{Failure, FailureKind, Frame};
use serde_json::Value;

use crate::lint_json::number;
use crate::trace::is_library;

/// `None` for anything but an event with an exception. Variables and request data are not read.
pub(crate) fn crash_in(event: &Value) -> Option<Failure> {
    let mut entries = event["entries"].as_array().into_iter().flatten();
    let exception = match entries.find(|entry| entry["type"] == "exception") {
        Some(entry) => &entry["data"],
        None => &event["exception"],
    };
    // Oldest first, so the first is the original cause.
    let chain = exception["values"].as_array().or(exception.as_array())?;
    let cause = chain
        .iter()
        .find(|it| it["type"].is_string() || it["value"].is_string())?;
    let frames: Vec<_> = chain.iter().flat_map(frames_of).collect();
    let placed = frames.iter().find(|(_, in_app)| *in_app);
    let placed = placed.or_else(|| frames.iter().find(|(frame, _)| !is_library(frame)));
    Some(Failure {
        kind: FailureKind::Crash,
        file: placed.map(|(frame, _)| frame.file.clone()),
        line: placed.map(|(frame, _)| frame.line),
        error_type: cause["type"].as_str().map(str::to_owned),
        message: cause["value"].as_str().unwrap_or_default().to_owned(),
        output: chain.iter().map(describe).collect::<Vec<_>>().join("\n\n"),
        frames: frames.iter().map(|(frame, _)| frame.clone()).collect(),
        ..Failure::default()
    })
}

/// Innermost first, each with whether Sentry takes it for the application's own.
fn frames_of(exception: &Value) -> impl Iterator<Item = (Frame, bool)> {
    let frames = exception["stacktrace"]["frames"].as_array();
    frames.into_iter().flatten().rev().filter_map(|frame| {
        let either = |names: [&str; 2]| names.iter().find_map(|name| frame.get(name));
        let name = frame["filename"].as_str();
        let package = frame["module"]
            .as_str()
            .and_then(|class| class.rsplit_once('.'));
        let is_on_the_jvm = |name: &&str| name.ends_with(".java") || name.ends_with(".kt");
        let file = match (name.filter(is_on_the_jvm), package) {
            (Some(name), Some((package, _))) => format!("{}/{name}", package.replace('.', "/")),
            _ => either(["abs_path", "absPath"])
                .and_then(Value::as_str)
                .or(name)?
                .to_owned(),
        };
        let own = Frame {
            file,
            line: number(either(["lineno", "lineNo"])?)?,
            function: frame["function"].as_str().map(str::to_owned),
        };
        Some((own, either(["in_app", "inApp"]) == Some(&Value::Bool(true))))
    })
}

fn describe(exception: &Value) -> String {
    let [name, message] = ["type", "value"].map(|key| exception[key].as_str().unwrap_or_default());
    frames_of(exception).fold(format!("{name}: {message}"), |text, (frame, _)| {
        let function = frame.function.unwrap_or_default();
        format!("{text}\n  at {function} ({}:{})", frame.file, frame.line)
    })
}
