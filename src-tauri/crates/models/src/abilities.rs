//! Finds out what a model can do, by asking it to.

use std::time::{Duration, Instant};

use darner_domain::{Abilities, Result, Role};
use serde_json::json;

use crate::server::Quirk;
use crate::{Client, Message, Query, Request, Session, Tool, ToolResult};

const PATIENCE: Duration = Duration::from_secs(120);

impl Session<'_> {
    /// Of the default model. None of the user's code is sent.
    pub fn abilities(&self) -> Result<Abilities> {
        let ask = |purpose, request: Request| {
            let query = Query {
                role: Role::Default,
                purpose,
                prompt: "test",
                deadline: Instant::now() + PATIENCE,
            };
            self.ask(&query, &request).map(|answered| answered.reply)
        };
        let is = |test: fn(&Client) -> bool| self.client(Role::Default).is_some_and(test);
        let started = Instant::now();
        let greeting = Request {
            temperature: Some(0.2),
            ..Request::of("Reply with the one word: ready".to_owned())
        };
        let reply = ask("test of chat", greeting)?;
        let seconds = started.elapsed().as_secs_f64();

        // Some servers drop tools without a word, so only a call shows that they work.
        let tool = Tool {
            name: "read",
            description: "Reads a file.",
            parameters: json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}),
        };
        let mut with_tool = Request {
            tools: vec![tool],
            ..Request::of("Call the tool to read README.md, then say its first word.".to_owned())
        };
        let first = is(Client::takes_tools).then(|| ask("test of tools", with_tool.clone()));
        let calling = first.and_then(Result::ok).filter(|it| !it.calls.is_empty());
        let tools = calling.is_some();
        // Most faults show only when the model's own call and reasoning are sent back to it.
        if let Some(reply) = calling {
            let result = |call: &crate::ToolCall| ToolResult {
                call: call.clone(),
                text: "Welcome to the project.".to_owned(),
                is_error: false,
            };
            let results = Message::Results(reply.calls.iter().map(result).collect());
            with_tool
                .messages
                .extend([Message::Assistant(reply), results]);
            ask("test of a tool's result", with_tool)?;
        }
        let gap = Request {
            suffix: Some("\n".to_owned()),
            ..Request::of("def add(a, b):\n    return ".to_owned())
        };
        let fill_in = is(Client::fills_in) && ask("test of fill-in", gap).is_ok();
        self.cancel.check()?;
        let model = self.client(Role::Default).and_then(Client::served);
        Ok(Abilities {
            context_window: self.client(Role::Default).and_then(Client::context_window),
            temperature: model.is_some_and(|it| !it.has(Quirk::Temperature)),
            reasons: !reply.reasoning.is_empty()
                || reply.text.trim_start().starts_with("<think>")
                || model.is_some_and(|it| it.is_known_to_reason()),
            reports_usage: reply.usage.is_some(),
            is_agent: model.is_none(),
            fallbacks: self.fallbacks(),
            seconds,
            tools,
            fill_in,
        })
    }
}
