//! A Sentry event, as an SDK sends it or as the API returns it.

use darner_domain::{Failure, FailureKind, Frame, pattern};
use serde_json::Value;

use crate::lint_json::number;
use crate::trace::is_library;
use crate::variables;

/// `None` for anything but an event with an exception. Request data is not read.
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
    let is_own = |(frame, sent): &(Frame, &Value)| is_in_app(sent).unwrap_or(!is_library(frame));
    let placed = frames
        .iter()
        .find(|(_, sent)| is_in_app(sent) == Some(true));
    let placed = placed.or_else(|| frames.iter().find(|(frame, _)| !is_library(frame)));
    let own = frames.iter().enumerate().filter(|(_, it)| is_own(it));
    Some(Failure {
        kind: FailureKind::Crash,
        file: placed.map(|(frame, _)| frame.file.clone()),
        line: placed.map(|(frame, _)| frame.line),
        error_type: cause["type"].as_str().map(str::to_owned),
        message: cause["value"].as_str().unwrap_or_default().to_owned(),
        output: chain.iter().map(describe).collect::<Vec<_>>().join("\n\n"),
        variables: variables::kept(own.map(|(at, (frame, sent))| (at, values_of(frame, sent)))),
        frames: frames.iter().map(|(frame, _)| frame.clone()).collect(),
        ..Failure::default()
    })
}

/// Whether Sentry takes the frame for the application's own.
fn is_in_app(frame: &Value) -> Option<bool> {
    frame["in_app"].as_bool().or(frame["inApp"].as_bool())
}

fn values_of(frame: &Frame, sent: &Value) -> Vec<(String, Value)> {
    let read = |(name, value): (&String, &Value)| {
        let value = match frame.file.ends_with(".py") {
            true => variables::from_python_sdk(value)?,
            false => value.clone(),
        };
        // Such as `[Filtered]` and `<Socket>`, which stand for a value that was not sent.
        let is_named = |it: &str| pattern!(r"^(?:\[[A-Z]\w+\]|<\w+>)$").is_match(it);
        (!value.as_str().is_some_and(is_named)).then(|| (name.clone(), value))
    };
    let sent = sent["vars"].as_object().into_iter().flatten();
    sent.filter_map(read).collect()
}

/// Innermost first, each with what was sent of it.
fn frames_of(exception: &Value) -> impl Iterator<Item = (Frame, &Value)> {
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
        Some((own, frame))
    })
}

fn describe(exception: &Value) -> String {
    let [name, message] = ["type", "value"].map(|key| exception[key].as_str().unwrap_or_default());
    frames_of(exception).fold(format!("{name}: {message}"), |text, (frame, _)| {
        let function = frame.function.unwrap_or_default();
        format!("{text}\n  at {function} ({}:{})", frame.file, frame.line)
    })
}
