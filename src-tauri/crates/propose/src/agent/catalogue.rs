//! The tools, as a model is told of them.

use darner_models::Tool;
use serde_json::{Map, Value, json};

use super::Goal;

/// A name, a description, and the parameters: `?` marks an optional one, `#` a number and `[]` a list.
const TOOLS: [(&str, &str, &[&str]); 12] = [
    (
        "search",
        "Finds lines by a regular expression, in all files or below a path.",
        &["pattern", "path?"],
    ),
    (
        "read",
        "Reads a file, or some of its lines.",
        &["path", "first_line#?", "last_line#?"],
    ),
    (
        "outline",
        "Gives a file's types, fields and signatures.",
        &["path"],
    ),
    (
        "update_file",
        "Replaces whole lines, which must occur only once in the file.",
        &["path", "old_text", "new_text"],
    ),
    (
        "write_to_file",
        "Writes a whole file.",
        &["path", "content"],
    ),
    ("delete_file", "Deletes a file.", &["path"]),
    (
        "run_tests",
        "Runs tests by id, or else the failing ones, with your edits.",
        &["tests[]?"],
    ),
    (
        "run_command",
        "Runs a shell command in a sandbox, with your edits. It has no network, and what it writes is lost.",
        &["command"],
    ),
    (
        "plan",
        "Records the steps of a fix that spans files, one for each file.",
        &["steps[]"],
    ),
    (
        "submit",
        "Has your edits judged. The summary is one short imperative sentence.",
        &["summary"],
    ),
    (
        "answer",
        "Answers the reviewer and ends, with no change to the patch.",
        &["text"],
    ),
    ("give_up", "Ends, saying what is missing.", &["reason"]),
];

pub(super) fn tools(goal: &Goal, takes_commands: bool) -> Vec<Tool> {
    let offered = TOOLS.into_iter().filter(|(name, ..)| match *name {
        "run_command" => takes_commands,
        "answer" => matches!(goal, Goal::Revise { .. }),
        _ => true,
    });
    offered
        .map(|(name, description, parameters)| Tool {
            name,
            description,
            parameters: schema(parameters),
        })
        .collect()
}

fn schema(parameters: &[&str]) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for parameter in parameters {
        let name = parameter.trim_end_matches(['?', '#', '[', ']']);
        let kind = match (parameter.contains('#'), parameter.contains('[')) {
            (true, _) => json!({"type": "integer"}),
            (_, true) => json!({"type": "array", "items": {"type": "string"}}),
            _ => json!({"type": "string"}),
        };
        properties.insert(name.to_owned(), kind);
        required.extend((!parameter.ends_with('?')).then_some(name));
    }
    json!({"type": "object", "properties": properties, "required": required})
}
