//! Tool calls that a model without tool calling writes into its reply.

use darner_models::ToolCall;
use serde_json::Value;

/// Each JSON object with a `name` and `arguments`, outside the model's reasoning.
pub(super) fn read(reply: &str) -> Vec<ToolCall> {
    let mut rest = reply.rsplit("</think>").next().unwrap_or(reply);
    let mut calls = Vec::new();
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let Some(Ok(value)) = values.next() else {
            rest = &rest[start + 1..];
            continue;
        };
        if let (Some(name), Some(arguments)) = (value["name"].as_str(), value.get("arguments")) {
            calls.push(ToolCall {
                id: String::new(),
                name: name.to_owned(),
                arguments: arguments
                    .as_str()
                    .map_or_else(|| arguments.to_string(), str::to_owned),
            });
        }
        rest = &rest[start + values.byte_offset()..];
    }
    calls
}
