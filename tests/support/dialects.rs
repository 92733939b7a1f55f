//! One reply in each provider's stream of events. It uses 100 tokens, of which 40 are cached, and gives 20.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::{Heard, Purpose};

pub(crate) const THOUGHT: &str = "Let me think.";
pub(crate) const SIGNATURE: &str = "c2lnbmVk";

pub(super) struct Speech<'a> {
    pub(super) heard: &'a Heard,
    pub(super) text: String,
    pub(super) calls: Vec<(&'static str, Value)>,
    pub(super) is_cut: bool,
    pub(super) thinks: bool,
}

/// The events with the content, and those that end the stream.
type Events = (Vec<Value>, Vec<Value>);

fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2))
        .into()
}

/// Claude signs its reasoning for one system prompt, one list of tools and the first `count` messages.
pub(crate) fn claudes_signature(body: &Value, count: usize) -> String {
    let prefix = json!([
        body["system"],
        body["tools"],
        body["messages"].as_array().unwrap()[..count]
    ]);
    let mut hasher = DefaultHasher::new();
    prefix
        .to_string()
        .replace(r#","cache_control":{"type":"ephemeral"}"#, "")
        .hash(&mut hasher);
    hasher.finish().to_string()
}

impl Speech<'_> {
    pub(super) fn events(&self) -> Events {
        match self.heard.url.split('?').next().unwrap() {
            "/v1/completions" => (
                vec![],
                vec![
                    json!({"choices": [{"text": self.text, "finish_reason": self.ending("stop", "length")}]}),
                ],
            ),
            "/api/generate" => (
                vec![],
                vec![json!({"response": self.text, "done_reason": self.ending("stop", "length")})],
            ),
            _ if self.heard.purpose == Purpose::FillIn => (
                vec![],
                vec![json!({"content": self.text, "stop_type": self.ending("eos", "limit")})],
            ),
            "/v1/messages" => self.anthropic(),
            "/api/chat" => self.ollama(),
            path if path.ends_with("/responses") => self.responses(),
            path if path.ends_with("enerateContent") => self.gemini(),
            _ => self.chat_completions(),
        }
    }

    fn ending(&self, whole: &'static str, cut: &'static str) -> &'static str {
        if self.is_cut { cut } else { whole }
    }

    fn id(&self, index: usize) -> String {
        format!("call_{}_{index}", self.heard.number)
    }

    fn chat_completions(&self) -> Events {
        let delta = |delta: Value| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]});
        let model = self.heard.body["model"].as_str().unwrap();
        let is_gemini = model.starts_with("gemini");
        let mut events = Vec::from_iter((self.thinks && !is_gemini).then(|| delta(match model {
            _ if model.contains("claude") => json!({
                "reasoning": THOUGHT,
                "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": THOUGHT, "signature": SIGNATURE}],
            }),
            _ if model.contains("gpt-oss") => json!({"reasoning": THOUGHT}),
            _ => json!({"reasoning_content": THOUGHT}),
        })));
        events.extend(halves(&self.text).map(|it| delta(json!({"content": it}))));
        for (index, (name, arguments)) in self.calls.iter().enumerate() {
            let mut call = json!({"index": index, "id": self.id(index), "type": "function", "function": {"name": name}});
            if is_gemini {
                // It sends each call whole, and all under one index.
                (call["index"], call["function"]["arguments"]) =
                    (json!(0), json!(arguments.to_string()));
                call["extra_content"] = json!({"google": {"thought_signature": SIGNATURE}});
            }
            events.push(delta(json!({"tool_calls": [call]})));
            let arguments = arguments.to_string();
            let pieces = halves(&arguments).into_iter().filter(|_| !is_gemini);
            events.extend(pieces.map(|it| {
                delta(json!({"tool_calls": [{"index": index, "function": {"arguments": it}}]}))
            }));
        }
        let usage = json!({"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120, "prompt_tokens_details": {"cached_tokens": 40}});
        let reason = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": self.ending("stop", "length")}]});
        (events, vec![reason, json!({"choices": [], "usage": usage})])
    }

    fn responses(&self) -> Events {
        let number = self.heard.number;
        let mut items = vec![
            json!({"type": "reasoning", "id": format!("rs_{number}"), "summary": [], "encrypted_content": SIGNATURE}),
        ];
        items.extend((!self.text.is_empty()).then(|| json!({
            "type": "message", "id": format!("msg_{number}"), "role": "assistant", "status": "completed",
            "content": [{"type": "output_text", "text": self.text, "annotations": []}],
        })));
        items.extend(self.calls.iter().enumerate().map(|(index, (name, arguments))| json!({
            "type": "function_call", "id": format!("fc_{number}_{index}"), "call_id": self.id(index),
            "name": name, "arguments": arguments.to_string(), "status": "completed",
        })));
        let done = |(index, item)| json!({"type": "response.output_item.done", "output_index": index, "item": item});
        let status = self.ending("completed", "incomplete");
        let response = json!({
            "id": "resp_1", "object": "response", "status": status, "model": self.heard.body["model"], "output": items,
            "incomplete_details": self.is_cut.then(|| json!({"reason": "max_output_tokens"})),
            "usage": {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 40}, "output_tokens": 20, "total_tokens": 120},
        });
        let events = items.iter().enumerate().map(done).collect();
        (
            events,
            vec![json!({"type": format!("response.{status}"), "response": response})],
        )
    }

    fn anthropic(&self) -> Events {
        let body = &self.heard.body;
        let signature = claudes_signature(body, body["messages"].as_array().unwrap().len());
        let thinking = self.thinks.then(|| {
            (
                json!({"type": "thinking", "thinking": "", "signature": ""}),
                vec![json!({"type": "signature_delta", "signature": signature})],
            )
        });
        let mut blocks = Vec::new();
        if !self.text.is_empty() {
            let deltas = halves(&self.text).map(|it| json!({"type": "text_delta", "text": it}));
            blocks.extend(
                thinking
                    .clone()
                    .into_iter()
                    .chain([(json!({"type": "text", "text": ""}), deltas.into())]),
            );
        }
        for (index, (name, arguments)) in self.calls.iter().enumerate() {
            let deltas = halves(&arguments.to_string())
                .map(|it| json!({"type": "input_json_delta", "partial_json": it}));
            let call = json!({"type": "tool_use", "id": self.id(index), "name": name, "input": {}});
            blocks.extend(thinking.clone().into_iter().chain([(call, deltas.into())]));
        }
        let usage = json!({"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 1});
        let message = json!({"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "content": [], "usage": usage});
        let mut events = vec![
            json!({"type": "message_start", "message": message}),
            json!({"type": "ping"}),
        ];
        for (index, (block, deltas)) in blocks.into_iter().enumerate() {
            events.push(
                json!({"type": "content_block_start", "index": index, "content_block": block}),
            );
            events.extend(
                deltas
                    .iter()
                    .map(|it| json!({"type": "content_block_delta", "index": index, "delta": it})),
            );
            events.push(json!({"type": "content_block_stop", "index": index}));
        }
        let reason = json!({"stop_reason": self.ending(if self.calls.is_empty() { "end_turn" } else { "tool_use" }, "max_tokens")});
        let ending =
            json!({"type": "message_delta", "delta": reason, "usage": {"output_tokens": 20}});
        (events, vec![ending, json!({"type": "message_stop"})])
    }

    fn gemini(&self) -> Events {
        let mut parts = Vec::from_iter((!self.text.is_empty()).then(|| json!({"text": self.text})));
        parts.extend(
            self.calls.iter().map(
                |(name, arguments)| json!({"functionCall": {"name": name, "args": arguments}}),
            ),
        );
        if let Some(first) = parts.first_mut() {
            first["thoughtSignature"] = json!(SIGNATURE);
        }
        let candidate = json!({"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": self.ending("STOP", "MAX_TOKENS")});
        let usage = json!({"promptTokenCount": 100, "cachedContentTokenCount": 40, "candidatesTokenCount": 5, "thoughtsTokenCount": 15, "totalTokenCount": 120});
        (
            vec![],
            vec![json!({"candidates": [candidate], "usageMetadata": usage})],
        )
    }

    fn ollama(&self) -> Events {
        let event = |mut message: Value| {
            message["role"] = json!("assistant");
            json!({"model": self.heard.body["model"], "message": message, "done": false})
        };
        let mut events = Vec::from_iter(
            self.thinks
                .then(|| event(json!({"content": "", "thinking": THOUGHT}))),
        );
        events.extend(halves(&self.text).map(|it| event(json!({"content": it}))));
        let call = |(name, arguments): &(&str, Value)| json!({"function": {"name": name, "arguments": arguments}});
        events.push(event(
            json!({"content": "", "tool_calls": self.calls.iter().map(call).collect::<Value>()}),
        ));
        let mut ending = event(json!({"content": ""}));
        (ending["done"], ending["done_reason"]) =
            (json!(true), json!(self.ending("stop", "length")));
        (ending["prompt_eval_count"], ending["eval_count"]) = (json!(100), json!(20));
        (events, vec![ending])
    }
}
