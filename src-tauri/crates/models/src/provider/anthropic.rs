//! Anthropic's messages.

use serde_json::{Value, json};

use super::wire::{Message, Reply, Request, Terms, ToolCall, Unread, Usage, items, object, text};

/// Of the price of other input.
const CACHE_WRITE: f64 = 1.25;
const CACHE_READ: f64 = 0.1;

pub(super) fn chat(request: &Request, terms: &Terms) -> (&'static str, Value) {
    let mut messages: Vec<_> = request.messages.iter().map(message).collect();
    let mut body = json!({"model": terms.model, "max_tokens": terms.output_tokens, "stream": true});
    if let Some(system) = &request.system {
        body["system"] = json!(system);
    }
    if let Some(temperature) = terms.temperature {
        body["temperature"] = json!(temperature);
    }
    if !request.tools.is_empty() {
        let tools = request.tools.iter();
        body["tools"] = tools
            .map(|it| json!({"name": it.name, "description": it.description, "input_schema": it.parameters}))
            .collect();
        // The next step repeats all of this.
        if let Some(block) = messages
            .last_mut()
            .and_then(|it| it["content"].as_array_mut()?.last_mut())
        {
            block["cache_control"] = json!({"type": "ephemeral"});
        }
    }
    body["messages"] = messages.into();
    ("/v1/messages", body)
}

fn message(message: &Message) -> Value {
    let prose = |text: &str| json!({"type": "text", "text": text});
    let (role, content): (_, Vec<_>) = match message {
        Message::User(text) => ("user", vec![prose(text)]),
        Message::Results(results) => {
            let results = results.iter().map(|it| {
                json!({"type": "tool_result", "tool_use_id": it.call.id, "content": it.text, "is_error": it.is_error})
            });
            ("user", results.collect())
        }
        Message::Assistant(reply) => {
            // An empty block, or an empty message, is refused.
            let said = match (reply.text.trim(), reply.calls.is_empty()) {
                ("", true) => Some(prose("(nothing)")),
                ("", false) => None,
                _ => Some(prose(&reply.text)),
            };
            let call = |it: &ToolCall| json!({"type": "tool_use", "id": it.id, "name": it.name, "input": object(&it.arguments)});
            (
                "assistant",
                reply
                    .sealed
                    .iter()
                    .cloned()
                    .chain(said)
                    .chain(reply.calls.iter().map(call))
                    .collect(),
            )
        }
    };
    json!({"role": role, "content": content})
}

pub(super) fn read(events: &[Value]) -> Result<Reply, Unread> {
    let (mut blocks, mut usage, mut ending) = (Vec::new(), json!({}), None);
    let mut is_whole = false;
    for event in events {
        match text(&event["type"]) {
            "error" => return Err(Unread::BrokenOff(event.to_string())),
            "message" => (blocks, is_whole) = (items(&event["content"]).to_vec(), true),
            "content_block_start" => blocks.push(event["content_block"].clone()),
            "content_block_delta" => {
                let index = event["index"].as_u64().unwrap_or_default() as usize;
                if let Some(block) = blocks.get_mut(index).filter(|it| it.is_object()) {
                    for field in ["text", "thinking", "signature", "partial_json"] {
                        if let Some(more) = event["delta"][field].as_str() {
                            block[field] = json!(format!("{}{more}", text(&block[field])));
                        }
                    }
                }
            }
            "message_stop" => is_whole = true,
            _ => {}
        }
        for counts in [&event["message"]["usage"], &event["usage"]] {
            for (name, count) in counts
                .as_object()
                .into_iter()
                .flatten()
                .filter(|it| it.1.is_u64())
            {
                usage[name] = count.clone();
            }
        }
        ending = event["delta"]["stop_reason"]
            .as_str()
            .or(event["stop_reason"].as_str())
            .or(ending);
    }
    match ending.filter(|_| is_whole) {
        Some(reason) => Ok(reply(blocks, &usage).ended(reason)),
        None if events.iter().any(|it| it["type"].is_string()) => {
            Err(Unread::BrokenOff(String::new()))
        }
        None => Err(Unread::Foreign),
    }
}

fn reply(blocks: Vec<Value>, usage: &Value) -> Reply {
    let count = |name| usage[name].as_f64().unwrap_or_default();
    let (written, read) = (
        count("cache_creation_input_tokens"),
        count("cache_read_input_tokens"),
    );
    let mut reply = Reply {
        usage: Usage::read(&usage["input_tokens"], &usage["output_tokens"]).map(|it| Usage {
            input: it.input.saturating_add((written + read) as u32),
            billed_input: it.billed_input + CACHE_WRITE * written + CACHE_READ * read,
            ..it
        }),
        ..Reply::default()
    };
    for block in blocks {
        match text(&block["type"]) {
            "text" => reply.text += text(&block["text"]),
            "tool_use" => reply.calls.push(ToolCall {
                id: text(&block["id"]).to_owned(),
                name: text(&block["name"]).to_owned(),
                arguments: match text(&block["partial_json"]) {
                    "" => block["input"].to_string(),
                    pieces => pieces.to_owned(),
                },
            }),
            _ => {
                reply.reasoning += text(&block["thinking"]);
                reply.sealed.push(block);
            }
        }
    }
    reply
}
