//! Requests and replies, as they are in no provider's dialect.

use darner_domain::tokens_in;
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
    /// Signed blocks of reasoning, which must go back as they came.
    #[serde(skip)]
    pub(crate) sealed: Vec<Value>,
    /// Why it stops short of what the model meant to say.
    pub cut_off: Option<String>,
    #[serde(skip)]
    pub(crate) usage: Option<Usage>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Usage {
    pub(crate) input: u32,
    pub output: u32,
    /// `input`, with cached tokens counted at their share of the price.
    pub(crate) billed_input: f64,
}

/// Something that a model turned out not to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quirk {
    /// OpenAI's reasoning models want `max_completion_tokens`, which other servers ignore.
    MaxTokens,
    Temperature,
    StreamOptions,
    Tools,
    FillIn,
    /// Its reasoning uses up the usual limit on output.
    ShortOutput,
}

/// How one request is to be worded.
pub(super) struct Terms<'a> {
    pub(super) model: &'a str,
    pub(super) output_tokens: u32,
    pub(super) context_window: Option<u32>,
    pub(super) temperature: Option<f64>,
    pub(super) quirks: &'a std::collections::BTreeSet<Quirk>,
}

/// Why a successful answer holds no reply.
pub(super) enum Unread {
    /// It ended early, or with an error of its own.
    BrokenOff(String),
    Foreign,
}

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

    /// `reason` is the server's word for why it ended.
    pub(super) fn ended(mut self, reason: &str) -> Self {
        self.cut_off = match reason {
            "stop" | "eos" | "word" | "end_turn" | "stop_sequence" | "tool_calls" | "tool_use"
            | "function_call" => None,
            "length" | "limit" | "max_tokens" => {
                Some("The reply was cut off at the token limit.".to_owned())
            }
            _ => Some(format!("The reply was cut off ({reason}).")),
        };
        self
    }
}

impl Usage {
    pub(super) fn read(input: &Value, output: &Value) -> Option<Self> {
        let count = |value: &Value| u32::try_from(value.as_u64()?).ok();
        let (input, output) = (count(input)?, count(output)?);
        Some(Self {
            input,
            output,
            billed_input: input.into(),
        })
    }
}

/// The JSON documents of an answer: server-sent events, one on each line, or a single one.
pub(super) fn events(body: &str) -> Vec<Value> {
    let by_line = || {
        let lines = body
            .lines()
            .map(|line| line.strip_prefix("data:").unwrap_or(line));
        lines
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect()
    };
    serde_json::from_str(body).map_or_else(|_| by_line(), |whole| vec![whole])
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// For the dialects that want arguments as an object.
pub(super) fn object(arguments: &str) -> Value {
    let parsed = serde_json::from_str(arguments)
        .ok()
        .filter(Value::is_object);
    parsed.unwrap_or_else(|| serde_json::json!({}))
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
