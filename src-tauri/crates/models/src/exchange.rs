//! Requests and replies, as they are in no provider's dialect.

use darner_domain::{Prices, tokens_in};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Default)]
pub struct Request {
    pub system: Option<String>,
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    pub temperature: Option<f64>,
    /// Asks for what stands between the one message and this, instead of for a reply.
    pub suffix: Option<String>,
    /// Beyond the usual limit, for a reply that must repeat a file.
    pub more_output: u32,
}

#[derive(Clone)]
pub enum Message {
    User(String),
    Assistant(Reply),
    /// Of all the calls in the reply before it.
    Results(Vec<ToolResult>),
}

#[derive(Clone, Serialize)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON, unless the model got that wrong.
    pub arguments: String,
}

#[derive(Clone)]
pub struct ToolResult {
    pub call: ToolCall,
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub reasoning: String,
    #[serde(skip)]
    pub(crate) native: Option<Box<NativeReply>>,
    /// Why it stops short of what the model meant to say.
    pub cut_off: Option<String>,
    #[serde(skip)]
    pub(crate) usage: Option<Usage>,
}

/// A reply as its provider gave it. Its signed reasoning must go back unchanged.
#[derive(Clone, Debug)]
pub(crate) struct NativeReply {
    pub(crate) message: rig_core::message::AssistantMessage,
    /// Of the reply's transcript, so that a later edit shows.
    pub(crate) id: String,
    /// Of all that was sent before it.
    pub(crate) prefix: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Usage {
    /// With what was read from the cache, or written to it.
    pub(crate) input: u32,
    pub(crate) output: u32,
    pub(crate) cache_read: u32,
    pub(crate) cache_write: u32,
}

pub(crate) const AT_THE_LIMIT: &str = "The reply was cut off at the token limit.";

impl Request {
    pub fn of(prompt: String) -> Self {
        Self {
            messages: vec![Message::User(prompt)],
            ..Self::default()
        }
    }

    /// All that is sent, for a person to read.
    pub fn transcript(&self) -> String {
        let part = |title: &str, text: &str| format!("===== {title} =====\n{text}\n\n");
        let mut text: String = self.system.iter().map(|it| part("System", it)).collect();
        if !self.tools.is_empty() {
            text += &part("Tools", &serde_json::json!(self.tools).to_string());
        }
        for message in &self.messages {
            match message {
                Message::User(prompt) => text += &part("Prompt", prompt),
                Message::Assistant(reply) => text += &reply.transcript(),
                Message::Results(results) => {
                    text.extend(
                        results
                            .iter()
                            .map(|it| part(&format!("Result of {}", it.call.name), &it.text)),
                    );
                }
            }
        }
        text.extend(self.suffix.iter().map(|it| part("After the gap", it)));
        text
    }

    pub fn tokens(&self) -> u32 {
        tokens_in(&self.transcript())
    }
}

impl Reply {
    pub fn transcript(&self) -> String {
        let mut text = "===== Reply =====\n".to_owned();
        if !self.reasoning.is_empty() {
            text += &format!("<think>{}</think>\n", self.reasoning);
        }
        text += &self.text;
        text.extend(
            self.calls
                .iter()
                .map(|call| format!("\n{} {}", call.name, call.arguments)),
        );
        text.extend(self.cut_off.iter().map(|why| format!("\n[{why}]")));
        text + "\n\n"
    }
}

impl Usage {
    pub(crate) fn cost(self, prices: Prices) -> f64 {
        let fresh = self
            .input
            .saturating_sub(self.cache_read.saturating_add(self.cache_write));
        let parts = [
            (fresh, prices.input),
            (self.cache_read, prices.cache_read),
            (self.cache_write, prices.cache_write),
            (self.output, prices.output),
        ];
        parts
            .map(|(tokens, price)| f64::from(tokens) * price)
            .iter()
            .sum::<f64>()
            / 1e6
    }
}

/// A request with its secrets hidden. A client sends nothing else.
pub struct Outgoing(Request);

impl Outgoing {
    /// The model's own replies go back as they came.
    pub fn new(request: &Request, redactor: &mut darner_redact::Redactor) -> Self {
        let mut request = request.clone();
        let own = request
            .messages
            .iter_mut()
            .flat_map(|message| match message {
                Message::User(text) => vec![text],
                Message::Results(results) => results.iter_mut().map(|it| &mut it.text).collect(),
                Message::Assistant(_) => Vec::new(),
            });
        for text in own.chain(&mut request.system).chain(&mut request.suffix) {
            *text = redactor.hide(text);
        }
        Self(request)
    }

    pub fn request(&self) -> &Request {
        &self.0
    }
}
