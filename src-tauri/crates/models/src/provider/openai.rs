//! OpenAI's chat completions, as DeepSeek, Qwen, vLLM and llama.cpp speak them too.

use serde_json::{Value, json};

use super::wire::{Message, Quirk, Reply, Request, Terms, ToolCall, Unread, Usage, items, text};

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
            Message::Assistant(reply) => messages.push(assistant(reply)),
            Message::Results(results) => {
                messages.extend(results.iter().map(
                    |it| json!({"role": "tool", "tool_call_id": it.call.id, "content": it.text}),
                ))
            }
        }
    }
    let limit = match terms.quirks.contains(&Quirk::MaxTokens) {
        true => "max_completion_tokens",
        false => "max_tokens",
    };
    let mut body = json!({"model": terms.model, "messages": messages, "stream": true, limit: terms.output_tokens});
    if !terms.quirks.contains(&Quirk::StreamOptions) {
        body["stream_options"] = json!({"include_usage": true});
    }
    if let Some(temperature) = terms.temperature {
        body["temperature"] = json!(temperature);
    }
    if !request.tools.is_empty() {
        body["tools"] = tools(request);
    }
    ("chat/completions", body)
}

pub(super) fn tools(request: &Request) -> Value {
    request
        .tools
        .iter()
        .map(|tool| json!({"type": "function", "function": tool}))
        .collect()
}

pub(super) fn fill_in(
    prefix: &str,
    suffix: &str,
    terms: &Terms,
    is_llama_cpp: bool,
) -> (&'static str, Value) {
    let (endpoint, mut body) = match is_llama_cpp {
        true => (
            "/infill",
            json!({"input_prefix": prefix, "input_suffix": suffix, "n_predict": terms.output_tokens, "repeat_penalty": 1.0}),
        ),
        false => (
            "completions",
            json!({"prompt": prefix, "suffix": suffix, "max_tokens": terms.output_tokens}),
        ),
    };
    body["model"] = json!(terms.model);
    if let Some(temperature) = terms.temperature {
        body["temperature"] = json!(temperature);
    }
    (endpoint, body)
}

fn assistant(reply: &Reply) -> Value {
    let mut message = json!({"role": "assistant", "content": reply.text});
    if !reply.calls.is_empty() {
        let call = |it: &ToolCall| json!({"id": it.id, "type": "function", "function": {"name": it.name, "arguments": it.arguments}});
        message["tool_calls"] = reply.calls.iter().map(call).collect();
        // DeepSeek demands it back between the calls of one task.
        if !reply.reasoning.is_empty() {
            message["reasoning_content"] = json!(reply.reasoning);
        }
    }
    message
}

pub(super) fn read(events: &[Value]) -> Result<Reply, Unread> {
    let (mut reply, mut ending, mut has_begun) = (Reply::default(), None, false);
    for event in events {
        if !event["error"].is_null() {
            return Err(Unread::BrokenOff(event.to_string()));
        }
        if let Some(reason) = event["stop_type"].as_str() {
            reply.usage = Usage::read(&event["tokens_evaluated"], &event["tokens_predicted"]);
            reply.text = text(&event["content"]).to_owned();
            return Ok(reply.ended(reason));
        }
        let usage = &event["usage"];
        reply.usage =
            Usage::read(&usage["prompt_tokens"], &usage["completion_tokens"]).or(reply.usage);
        let choice = &event["choices"][0];
        has_begun |= choice.is_object();
        let is_whole = choice["message"].is_object();
        add(
            &mut reply,
            &choice[if is_whole { "message" } else { "delta" }],
        );
        reply.text += text(&choice["text"]);
        ending = choice["finish_reason"]
            .as_str()
            .or(ending)
            .or(is_whole.then_some("stop"));
    }
    match ending {
        Some(reason) => Ok(reply.ended(reason)),
        None if has_begun => Err(Unread::BrokenOff(String::new())),
        None => Err(Unread::Foreign),
    }
}

fn add(reply: &mut Reply, part: &Value) {
    reply.text += text(&part["content"]);
    reply.reasoning += part["reasoning"]
        .as_str()
        .unwrap_or(text(&part["reasoning_content"]));
    for piece in items(&part["tool_calls"]) {
        let known = piece["index"]
            .as_u64()
            .map(|it| it as usize)
            .filter(|it| *it < reply.calls.len());
        let index = known.unwrap_or_else(|| {
            reply.calls.push(ToolCall::default());
            reply.calls.len() - 1
        });
        let call = &mut reply.calls[index];
        if call.id.is_empty() {
            call.id += text(&piece["id"]);
        }
        call.name += text(&piece["function"]["name"]);
        call.arguments += text(&piece["function"]["arguments"]);
    }
}
