//! Turns Darner's requests into the library's, and its responses into replies.

use darner_domain::content_id;
use rig_core::completion::{CompletionRequest, CompletionResponse, FinishReason, ToolDefinition};
use rig_core::message::{
    self as native, AssistantContent, AssistantMessage, CallId, ToolFunction, ToolName,
    ToolResultContent,
};

use crate::exchange::{AT_THE_LIMIT, NativeReply, Usage};
use crate::{Message, Reply, Request, ToolCall, ToolResult};

/// With `binds_reasoning`, a reply goes back without its reasoning once anything before it has changed.
pub(super) fn request_of(
    request: &Request,
    output_tokens: u32,
    binds_reasoning: bool,
) -> CompletionRequest {
    let tool = |it: &crate::Tool| {
        let name = ToolName::new(it.name).ok()?;
        Some(ToolDefinition::new(
            name,
            it.description,
            it.parameters.clone(),
        ))
    };
    let mut all = CompletionRequest::new("")
        .tools(request.tools.iter().filter_map(tool).collect())
        .temperature(request.temperature)
        .max_tokens(u64::from(output_tokens));
    all.chat_history = request.system.iter().map(native::Message::system).collect();
    for message in &request.messages {
        let next = match message {
            Message::User(text) => native::Message::user(text),
            Message::Assistant(reply) => {
                let is_valid = |it: &&NativeReply| {
                    it.id == content_id([reply.transcript()])
                        && (!binds_reasoning || it.prefix == prefix_of(&all))
                };
                let as_it_came = reply.native.as_deref().filter(is_valid);
                native::Message::Assistant(
                    as_it_came.map_or_else(|| rebuilt(reply), |it| it.message.clone()),
                )
            }
            Message::Results(results) => answering(all.chat_history.last(), results),
        };
        all.chat_history.push(next);
    }
    all
}

pub(super) fn prefix_of(request: &CompletionRequest) -> String {
    content_id([serde_json::json!([request.tools, request.chat_history]).to_string()])
}

fn rebuilt(reply: &Reply) -> AssistantMessage {
    // An empty block, or an empty message, is refused.
    let text = match reply.text.trim() {
        "" => reply.calls.is_empty().then_some("(nothing)"),
        _ => Some(reply.text.as_str()),
    };
    let call = |it: &ToolCall| {
        let function = ToolFunction::parse(ToolName::new(&it.name).ok()?, &it.arguments);
        Some(AssistantContent::ToolCall(native::ToolCall::new(
            CallId::from_wire(&it.id),
            function,
        )))
    };
    let calls = reply.calls.iter().filter_map(call);
    AssistantMessage::new(
        text.map(AssistantContent::text)
            .into_iter()
            .chain(calls)
            .collect(),
    )
}

fn answering(asked: Option<&native::Message>, results: &[ToolResult]) -> native::Message {
    let calls = match asked {
        Some(native::Message::Assistant(message)) => Vec::from_iter(message.tool_calls()),
        _ => Vec::new(),
    };
    let answer = |(call, result): (&&native::ToolCall, &ToolResult)| native::ToolResult {
        is_error: result.is_error,
        ..call.result(vec![ToolResultContent::text(&result.text)])
    };
    native::Message::tool_results(calls.iter().zip(results).map(answer).collect())
}

/// `prefix` is that of the request which it answers.
pub(super) fn reply_of(response: &CompletionResponse, prefix: String) -> Reply {
    let call = |it: &native::ToolCall| ToolCall {
        id: it.id.wire().into_owned(),
        name: it.function.name.as_str().to_owned(),
        // The library reads what it can of broken arguments, and half an edit must not be made.
        arguments: (it.function.invalid_arguments.clone())
            .unwrap_or_else(|| it.function.arguments_value().to_string()),
    };
    let count = |tokens: Option<u64>| u32::try_from(tokens?).ok();
    let usage = &response.usage;
    let mut reply = Reply {
        text: response.text(),
        reasoning: response.reasoning(),
        calls: response.tool_calls().map(call).collect(),
        cut_off: match response.finish_reason() {
            Some(FinishReason::Length) => Some(AT_THE_LIMIT.to_owned()),
            Some(FinishReason::ContentFilter) => {
                Some("The provider's filter stopped the reply.".to_owned())
            }
            Some(FinishReason::Other(why)) if why != "eos" => {
                Some(format!("The reply was cut off ({why})."))
            }
            _ => None,
        },
        usage: count(usage.input_tokens)
            .zip(count(usage.output_tokens))
            .map(|(input, output)| Usage {
                input,
                output,
                cache_read: count(usage.cached_input_tokens).unwrap_or_default(),
                cache_write: count(usage.cache_creation_input_tokens).unwrap_or_default(),
            }),
        native: None,
    };
    if reply.cut_off.is_none() && response.choice.iter().any(AssistantContent::is_answer) {
        reply.native = Some(Box::new(NativeReply {
            message: response.head().with_content(response.choice.clone()),
            id: content_id([reply.transcript()]),
            prefix,
        }));
    }
    reply
}
