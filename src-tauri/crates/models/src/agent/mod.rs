//! The user's own coding agent, spoken to over the Agent Client Protocol.

mod access;
mod connection;
mod policy;
mod protocol;

use std::sync::OnceLock;
use std::time::Instant;

pub(crate) use connection::Connection;
use darner_domain::{Cancel, Error, ErrorCode, IoContext, Profile, Provider, Remedy, Result};
pub(crate) use policy::Policy;
pub use policy::steers_an_agent;

use crate::{Message, Outgoing, Reply};

const WITHOUT_TOOLS: &str = "Answer from this message alone. Use no tool: your folder is empty.";

pub(crate) struct Agent {
    profile: Profile,
    name: String,
    /// A fault that no later request would escape.
    halted: OnceLock<Error>,
}

/// The program that people know the agent by, and the npm package that speaks the protocol for it.
pub(crate) fn installation(provider: Provider) -> Option<(&'static str, &'static str)> {
    match provider {
        Provider::ClaudeCode => Some(("claude", "@agentclientprotocol/claude-agent-acp")),
        Provider::Codex => Some(("codex", "@agentclientprotocol/codex-acp")),
        Provider::GeminiCli => Some(("gemini", "@google/gemini-cli")),
        _ => None,
    }
}

pub(crate) fn is_installed(command: &str) -> bool {
    command
        .split(' ')
        .next()
        .is_some_and(|program| which::which(program).is_ok())
}

/// What is missing and how to install it, if the profile is of a known agent that cannot start.
pub fn missing_adapter(profile: &Profile) -> Option<(String, String)> {
    let (command, (_, package)) = profile
        .agent_command()
        .zip(installation(profile.provider))?;
    (profile.command.is_none() && !is_installed(command)).then(|| {
        (
            format!("`{command}` is not on the PATH."),
            format!("Install it with: npm install --global {package}"),
        )
    })
}

impl Agent {
    pub(crate) fn of(profile: &Profile) -> Result<Self> {
        if let Some((cause, step)) = missing_adapter(profile) {
            return Err(Error::new(
                ErrorCode::ModelUnreachable,
                cause,
                (step, Remedy::NoModel),
            ));
        }
        Ok(Self {
            profile: profile.clone(),
            name: match profile.provider {
                Provider::Acp => "Your agent".to_owned(),
                known => known.preset().title.to_owned(),
            },
            halted: OnceLock::new(),
        })
    }

    /// As a model would: in a new session, with an empty folder and no permissions.
    pub(crate) fn answer(
        &self,
        outgoing: &Outgoing,
        deadline: Instant,
        cancel: &Cancel,
    ) -> Result<Reply> {
        let around = tempfile::tempdir().at(&std::env::temp_dir())?;
        let folder = around.path().join("empty");
        std::fs::create_dir(&folder).at(&folder)?;
        let mut connection =
            Connection::open(self, (&folder, &[]), Policy::Nothing, deadline, cancel)?;
        let request = outgoing.request();
        let text = match (&request.system, &request.messages[..]) {
            (None, [Message::User(prompt)]) => prompt.clone(),
            _ => request.transcript(),
        };
        let (reply, _) =
            connection.prompt(format!("{WITHOUT_TOOLS}\n\n{text}"), deadline, &drop)?;
        Ok(reply)
    }
}
