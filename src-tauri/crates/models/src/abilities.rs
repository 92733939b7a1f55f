//! Finds out what a model can do, by asking it to.

use std::time::{Duration, Instant};

use darner_domain::{Abilities, Result, Role};
use serde_json::json;

use crate::provider::Client;
use crate::provider::wire::{Request, Tool};
use crate::session::{Query, Session};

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
        let with_tool = Request {
            tools: vec![tool],
            ..Request::of("Call the tool to read README.md.".to_owned())
        };
        let tools = is(Client::takes_tools)
            && ask("test of tools", with_tool).is_ok_and(|it| !it.calls.is_empty());
        let gap = Request {
            suffix: Some("\n".to_owned()),
            ..Request::of("def add(a, b):\n    return ".to_owned())
        };
        let fill_in = is(Client::fills_in) && ask("test of fill-in", gap).is_ok();
        self.cancel.check()?;
        Ok(Abilities {
            context_window: self.client(Role::Default).and_then(Client::context_window),
            temperature: is(Client::takes_temperature),
            reasons: is(Client::reasons),
            reports_usage: reply.usage.is_some(),
            seconds,
            tools,
            fill_in,
        })
    }
}
