//! A coding agent at work in one folder, with each turn in the ledger.

use std::path::Path;
use std::time::Instant;

use darner_domain::{Error, IoContext, Remedy, Result, Role};
use darner_sandbox::Installed;

use crate::agent::{Connection, Policy};
use crate::client::Backend;
use crate::{Answered, Client, Message, Query, Request, Session};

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
