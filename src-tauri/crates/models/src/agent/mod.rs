//! The user's own coding agent, spoken to over the Agent Client Protocol.

mod access;
mod connection;
mod policy;
mod protocol;

use std::path::Path;
use std::sync::OnceLock;
use std::time::Instant;

use connection::Connection;
use darner_domain::{Cancel, Error, ErrorCode, IoContext, Profile, Provider, Remedy, Result, Role};
use darner_sandbox::Installed;
use policy::Policy;
pub use policy::steers_an_agent;

use crate::client::Backend;
use crate::{Answered, Client, Message, Outgoing, Query, Reply, Request, Session};

const WITHOUT_TOOLS: &str = "Answer from this message alone. Use no tool: your folder is empty.";

pub(crate) struct Agent {
    profile: Profile,
    name: String,
    /// A fault that no later request would escape.
    halted: OnceLock<Error>,
}

/// One session of the agent in one folder. Dropping it ends the agent and all that it started.
pub struct Conversation<'a> {
    session: &'a Session<'a>,
    client: &'a Client,
    connection: Connection<'a>,
}

/// What the agent did with one message.
pub struct Turn {
    pub answered: Answered,
    /// The commands that it asked to run. It was not allowed to run them itself.
    pub commands: Vec<String>,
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

impl Agent {
    pub(crate) fn of(profile: &Profile) -> Result<Self> {
        let command = profile.agent_command().unwrap_or_default();
        if let Some((_, package)) = installation(profile.provider)
            && profile.command.is_none()
            && !is_installed(command)
        {
            return Err(Error::new(
                ErrorCode::ModelUnreachable,
                format!("`{command}` is not on the PATH."),
                (
                    format!("Install it with: npm install --global {package}"),
                    Remedy::NoModel,
                ),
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

impl Session<'_> {
    /// Starts the agent that has the role `agent`, and lets it read and edit in `folder`.
    pub fn converse(
        &self,
        folder: &Path,
        dependencies: &[Installed],
        deadline: Instant,
    ) -> Result<Conversation<'_>> {
        let client = self.client(Role::Agent);
        let Some((client, Backend::Agent(agent))) = client.map(|it| (it, &it.backend)) else {
            return Err(Error::bad_input(
                "No coding agent is set up.",
                ("Add one.", Remedy::AddModel),
            ));
        };
        let policy = Policy::EditsIn(folder.canonicalize().at(folder)?);
        Ok(Conversation {
            session: self,
            client,
            connection: Connection::open(
                agent,
                (folder, dependencies),
                policy,
                deadline,
                self.cancel,
            )?,
        })
    }
}

impl Conversation<'_> {
    /// `on_step` is told of each thing that the agent does, as it happens.
    pub fn say(&mut self, query: &Query, text: String, on_step: &dyn Fn(String)) -> Result<Turn> {
        let mut commands = Vec::new();
        let answered =
            self.session
                .record(self.client, query, &Request::of(text), |outgoing, _| {
                    let text = outgoing
                        .request()
                        .messages
                        .iter()
                        .filter_map(|it| match it {
                            Message::User(text) => Some(text.as_str()),
                            _ => None,
                        });
                    let (reply, asked) =
                        self.connection
                            .prompt(text.collect(), query.deadline, on_step)?;
                    commands = asked;
                    Ok(reply)
                })?;
        Ok(Turn { answered, commands })
    }
}
