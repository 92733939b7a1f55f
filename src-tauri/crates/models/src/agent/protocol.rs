//! The client's side of one session of the Agent Client Protocol.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::Sender;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    ContentBlock, InitializeRequest, NewSessionRequest, PermissionOptionKind, PromptRequest,
    PromptResponse, RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    SelectedPermissionOutcome, SessionNotification, SessionUpdate, SetSessionModeRequest,
    ToolCallId, ToolCallUpdate, ToolCallUpdateFields,
};
use agent_client_protocol::{
    Agent, Client, ConnectTo, Error, on_receive_notification, on_receive_request,
};
use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use parking_lot::Mutex;
use serde_json::json;

use super::policy::{Policy, command_of};

/// In these modes, Claude Code, Gemini CLI and Codex ask before they change anything.
const ASKING_MODES: [&str; 2] = ["default", "read-only"];

pub(super) enum Event {
    Ready,
    Text(String),
    Step(String),
    /// The agent asked to run it, and was refused.
    Command(String),
    TurnEnded(Box<PromptResponse>),
    Failed(Error),
}

/// Sends each of `prompts` in turn, until they end.
pub(super) async fn serve(
    transport: impl ConnectTo<Client> + 'static,
    folder: PathBuf,
    policy: Policy,
    mut prompts: UnboundedReceiver<String>,
    events: Sender<Event>,
) -> Result<(), Error> {
    // Nobody listens once the connection is dropped.
    let tell = |event| drop(events.send(event));
    // A request for permission may name only the id of a call that was announced.
    let announced = Mutex::new(HashMap::<ToolCallId, ToolCallUpdateFields>::new());
    let on_update = async |notification: SessionNotification, _: ConnectionTo<Agent>| {
        match notification.update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                if let ContentBlock::Text(content) = chunk.content {
                    tell(Event::Text(content.text));
                }
            }
            SessionUpdate::ToolCall(call) => {
                tell(Event::Step(call.title.clone()));
                let call = ToolCallUpdate::from(call);
                announced.lock().insert(call.tool_call_id, call.fields);
            }
            _ => {}
        }
        Ok(())
    };
    let answer = |request: RequestPermissionRequest| {
        let earlier = announced.lock().remove(&request.tool_call.tool_call_id);
        let is_announced = earlier.is_some();
        let call = completed(request.tool_call.fields, earlier.unwrap_or_default());
        let (title, is_allowed) = (call.title.clone().unwrap_or_default(), policy.allows(&call));
        match command_of(&call) {
            Some(line) => tell(Event::Command(line)),
            None if !is_allowed => tell(Event::Step(format!("Not allowed: {title}"))),
            None if !is_announced => tell(Event::Step(title)),
            None => {}
        }
        let wanted = match is_allowed {
            true => PermissionOptionKind::AllowOnce,
            false => PermissionOptionKind::RejectOnce,
        };
        match request.options.into_iter().find(|it| it.kind == wanted) {
            Some(it) => {
                RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(it.option_id))
            }
            None => RequestPermissionOutcome::Cancelled,
        }
    };
    let converse = async |agent: ConnectionTo<Agent>| {
        agent
            .send_request(InitializeRequest::new(ProtocolVersion::V1))
            .block_task()
            .await?;
        let session = agent.send_request(new_session(folder)).block_task().await?;
        let mut modes = session.modes.iter().flat_map(|it| &it.available_modes);
        let asking = modes.find(|it| ASKING_MODES.contains(&&*it.id.0));
        if let Some(mode) = asking {
            let request = SetSessionModeRequest::new(session.session_id.clone(), mode.id.clone());
            agent.send_request(request).block_task().await?;
        }
        tell(Event::Ready);
        if asking.is_none() && session.modes.is_some() {
            tell(Event::Step(
                "Darner knows none of its modes, so it may act without asking".to_owned(),
            ));
        }
        while let Some(text) = prompts.next().await {
            let request = PromptRequest::new(session.session_id.clone(), vec![text.into()]);
            tell(Event::TurnEnded(Box::new(
                agent.send_request(request).block_task().await?,
            )));
        }
        Ok(())
    };
    Client
        .v1()
        .on_receive_notification(on_update, on_receive_notification!())
        .on_receive_request(
            async |request: RequestPermissionRequest, responder, _| {
                responder.respond(RequestPermissionResponse::new(answer(request)))
            },
            on_receive_request!(),
        )
        .connect_with(transport, converse)
        .await
}

fn new_session(folder: PathBuf) -> NewSessionRequest {
    // Claude Code would not ask for what its user has allowed, so it is given no other tools. Other agents ignore this.
    let options = json!({
        "tools": ["Read", "Edit", "Write", "Glob", "Grep"],
        "strictMcpConfig": true,
        "allowDangerouslySkipPermissions": false,
        "persistSession": false,
    });
    let mut request = NewSessionRequest::new(folder);
    request.meta = Some(
        [("claudeCode".to_owned(), json!({"options": options}))]
            .into_iter()
            .collect(),
    );
    request
}

fn completed(
    mut call: ToolCallUpdateFields,
    earlier: ToolCallUpdateFields,
) -> ToolCallUpdateFields {
    call.kind = call.kind.or(earlier.kind);
    call.title = call.title.or(earlier.title);
    call.content = call.content.or(earlier.content);
    call.locations = call.locations.or(earlier.locations);
    call.raw_input = call.raw_input.or(earlier.raw_input);
    call
}
