//! Ollama's native API, which alone can be told not to cut a prompt.

use serde_json::{Value, json};

use super::wire::{Message, Reply, Request, Terms, ToolCall, Unread, Usage, items, object, text};

pub(super) fn chat(request: &Request, terms: &Terms) -> (&'static str, Value) {
    let mut messages = Vec::from_iter(
        request
            .system
            .iter()
            .map(|it| json!({"role": "system", "content": it})),
    );
    for message in &request.messages {
        match message {
            Message::User(content) => messages.push(json!({"role": "user", "content": content})),
            Message::Assistant(reply) => {
                let call = |it: &ToolCall| json!({"function": {"name": it.name, "arguments": object(&it.arguments)}});
                let calls: Vec<_> = reply.calls.iter().map(call).collect();
                messages
                    .push(json!({"role": "assistant", "content": reply.text, "tool_calls": calls}));
            }
            Message::Results(results) => {
                messages.extend(results.iter().map(
                    |it| json!({"role": "tool", "tool_name": it.call.name, "content": it.text}),
                ))
            }
        }
    }
    let mut body = common(terms);
    body["messages"] = messages.into();
    if !request.tools.is_empty() {
        body["tools"] = super::openai::tools(request);
    }
    ("/api/chat", body)
}

pub(super) fn fill_in(prefix: &str, suffix: &str, terms: &Terms) -> (&'static str, Value) {
    let mut body = common(terms);
    (body["prompt"], body["suffix"]) = (json!(prefix), json!(suffix));
    ("/api/generate", body)
}

fn common(terms: &Terms) -> Value {
    // Code repeats itself, and older versions penalise that by default.
    let mut options = json!({"num_ctx": terms.context_window, "num_predict": terms.output_tokens, "repeat_penalty": 1.0});
    if let Some(temperature) = terms.temperature {
        options["temperature"] = json!(temperature);
    }
    json!({"model": terms.model, "stream": true, "truncate": false, "shift": false, "options": options})
}

pub(super) fn read(events: &[Value]) -> Result<Reply, Unread> {
    let mut reply = Reply::default();
    for event in events {
        if !event["error"].is_null() {
            return Err(Unread::BrokenOff(event.to_string()));
        }
        let message = &event["message"];
        reply.text += message["content"]
            .as_str()
            .unwrap_or(text(&event["response"]));
        reply.reasoning += text(&message["thinking"]);
        reply
            .calls
            .extend(items(&message["tool_calls"]).iter().map(|call| ToolCall {
                id: String::new(),
                name: text(&call["function"]["name"]).to_owned(),
                arguments: call["function"]["arguments"].to_string(),
            }));
        if event["done"] == true {
            reply.usage = Usage::read(&event["prompt_eval_count"], &event["eval_count"]);
            return Ok(reply.ended(event["done_reason"].as_str().unwrap_or("stop")));
        }
    }
    match events.iter().any(|it| it["done"].is_boolean()) {
        true => Err(Unread::BrokenOff(String::new())),
        false => Err(Unread::Foreign),
    }
}
