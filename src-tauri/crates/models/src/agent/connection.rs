//! An agent's process, with blocking calls over the protocol's session.

use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use agent_client_protocol::v1::schema::{ErrorCode as Code, PromptResponse, StopReason};
use darner_domain::{Cancel, Error, ErrorCode, IoContext, Remedy, Result, one_line};
use darner_process::{Exit, Limits, Output, Supervisor};
use darner_sandbox::Installed;
use futures::channel::mpsc::{UnboundedSender, unbounded};

use super::policy::Policy;
use super::protocol::{Event, serve};
use super::{Agent, access, installation};
use crate::Reply;
use crate::exchange::{AT_THE_LIMIT, Usage};

const TIME_TO_START: Duration = Duration::from_secs(90);
/// For a process that has closed its output, to say why and to end.
const TIME_TO_END: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(25);
const LONGEST_REPLY: usize = 8 << 20;
const ONLY_ITS_OWN: &str =
    "It runs in a sandbox, so name what else it needs as the profile's `folders` and `variables`.";
const LONGEST_CAUSE: usize = 300;
const LIMITS: Limits = Limits {
    memory: u64::MAX,
    processes: usize::MAX,
    output: 128 << 20,
};

pub(crate) struct Connection<'a> {
    agent: &'a Agent,
    cancel: &'a Cancel,
    prompts: UnboundedSender<String>,
    events: Receiver<Event>,
    stop: Cancel,
    /// `None` once it has ended.
    process: Option<JoinHandle<std::io::Result<Exit>>>,
}

impl<'a> Connection<'a> {
    pub(crate) fn open(
        agent: &'a Agent,
        (folder, dependencies): (&Path, &[Installed]),
        policy: Policy,
        deadline: Instant,
        cancel: &'a Cancel,
    ) -> Result<Self> {
        agent.halted.get().cloned().map_or(Ok(()), Err)?;
        let ((stdin, to_agent), (from_agent, stdout)) =
            (std::io::pipe().at(folder)?, std::io::pipe().at(folder)?);
        let command = access::command(&agent.profile, folder, dependencies)?;
        let (stop, (events, heard), (prompts, queued)) =
            (Cancel::default(), mpsc::channel(), unbounded());
        let (stopped, span) = (stop.clone(), tracing::Span::current());
        let process = std::thread::spawn(move || {
            let _span = span.entered();
            let supervisor = Supervisor {
                name: "agent",
                stdin: Some(stdin.into()),
                output: Output::StdoutTo(stdout.into()),
                contains: true,
                cancel: Some(&stopped),
                limits: Some(LIMITS),
                ..Supervisor::default()
            };
            supervisor.run(command)
        });
        speak(
            (to_agent, from_agent),
            folder.to_owned(),
            policy,
            queued,
            events,
        );
        let mut connection = Self {
            agent,
            cancel,
            prompts,
            events: heard,
            stop,
            process: Some(process),
        };
        while !matches!(
            connection.next(deadline.min(Instant::now() + TIME_TO_START))?,
            Event::Ready
        ) {}
        Ok(connection)
    }

    /// The reply, and the commands that the agent was not allowed to run.
    pub(crate) fn prompt(
        &mut self,
        text: String,
        deadline: Instant,
        on_step: &dyn Fn(String),
    ) -> Result<(Reply, Vec<String>)> {
        // If the session has ended, the next event says why.
        drop(self.prompts.unbounded_send(text));
        let (mut reply, mut commands) = (Reply::default(), Vec::new());
        loop {
            match self.next(deadline)? {
                Event::Text(text) => reply.text += &text,
                Event::Step(step) => {
                    reply.reasoning += &format!("{step}\n");
                    if !reply.text.is_empty() && !reply.text.ends_with('\n') {
                        reply.text.push('\n');
                    }
                    on_step(step);
                }
                Event::Command(line) => commands.push(line),
                Event::TurnEnded(response) => return Ok((ended(reply, &response), commands)),
                Event::Ready | Event::Failed(_) => {}
            }
            if reply.text.len() + reply.reasoning.len() > LONGEST_REPLY {
                return Err(self.failed(
                    "wrote without end, and was stopped.".to_owned(),
                    "Try again.",
                ));
            }
        }
    }

    fn next(&mut self, deadline: Instant) -> Result<Event> {
        loop {
            self.cancel.check()?;
            if Instant::now() >= deadline {
                let step = "Check that it works when you start it yourself, or allow more time.";
                return Err(
                    self.failed("did not answer in time, and was stopped.".to_owned(), step)
                );
            }
            match self.events.recv_timeout(TICK) {
                Ok(Event::Failed(error)) => return Err(self.why(Some(error))),
                Ok(event) => return Ok(event),
                Err(RecvTimeoutError::Timeout) if self.is_running() => {}
                Err(_) => return Err(self.why(None)),
            }
        }
    }

    fn is_running(&self) -> bool {
        self.process.as_ref().is_some_and(|it| !it.is_finished())
    }

    fn why(&mut self, error: Option<agent_client_protocol::Error>) -> Error {
        let short = |text: &str| {
            String::from_iter(
                one_line(&darner_redact::redact(text))
                    .chars()
                    .take(LONGEST_CAUSE),
            )
        };
        if let Some(error) = error.as_ref().filter(|it| it.code == Code::AuthRequired) {
            let program = installation(self.agent.profile.provider)
                .map_or("it".to_owned(), |it| format!("`{}`", it.0));
            let step = format!(
                "Start {program} in a terminal and log in, or name a key's variable in the profile. {ONLY_ITS_OWN}"
            );
            let error = self.failed(
                format!("is not logged in ({}).", short(&error.message)),
                &step,
            );
            return self.agent.halted.get_or_init(|| error).clone();
        }
        let waited = Instant::now();
        while self.is_running() && waited.elapsed() < TIME_TO_END {
            std::thread::sleep(TICK);
        }
        // An agent that has answered with an error ends well when its input closes.
        let tells_more =
            |exit: &Exit| exit.stopped.is_none() && (error.is_none() || !exit.status.success());
        let cause = match (self.end().filter(tells_more), error) {
            (Some(exit), _) => {
                let output = String::from_utf8_lossy(&exit.output);
                // Node prints its version after the error.
                let stated = output.lines().rfind(|it| it.contains("Error"));
                let last = stated.or(output.lines().rfind(|it| !it.trim().is_empty()));
                format!(
                    "ended early, with {}. {}",
                    exit.status,
                    short(last.unwrap_or_default())
                )
            }
            (None, Some(error)) => format!("gave an error: {}", short(&error.to_string())),
            (None, None) => "closed the connection.".to_owned(),
        };
        self.failed(
            cause,
            &format!("Check that it works when you start it yourself. {ONLY_ITS_OWN}"),
        )
    }

    fn failed(&self, cause: String, step: &str) -> Error {
        let message = format!("{} {}", self.agent.name, cause.trim_end());
        Error::new(
            ErrorCode::ModelFailed,
            message,
            (step.to_owned(), Remedy::NoModel),
        )
    }

    fn end(&mut self) -> Option<Exit> {
        self.stop.request();
        self.process.take()?.join().ok()?.ok()
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.end();
    }
}

/// Both threads end when the agent's process does.
fn speak(
    (to_agent, from_agent): (PipeWriter, PipeReader),
    folder: PathBuf,
    policy: Policy,
    prompts: futures::channel::mpsc::UnboundedReceiver<String>,
    events: Sender<Event>,
) {
    let (arrived, incoming) = unbounded();
    std::thread::spawn(move || {
        let lines = BufReader::new(from_agent)
            .lines()
            .map_while(std::io::Result::ok);
        // Agents print banners and warnings there too.
        lines
            .filter(|it| it.starts_with('{'))
            .try_for_each(|it| arrived.unbounded_send(Ok(it)).ok())
    });
    let outgoing = futures::sink::unfold(to_agent, |mut pipe, line: String| async move {
        writeln!(pipe, "{line}").map(|()| pipe)
    });
    let lines = agent_client_protocol::Lines::new(Box::pin(outgoing), incoming);
    std::thread::spawn(move || {
        if let Err(error) =
            futures::executor::block_on(serve(lines, folder, policy, prompts, events.clone()))
        {
            drop(events.send(Event::Failed(error)));
        }
    });
}

fn ended(reply: Reply, response: &PromptResponse) -> Reply {
    let count = |tokens: u64| u32::try_from(tokens).unwrap_or(u32::MAX);
    Reply {
        cut_off: match response.stop_reason {
            StopReason::MaxTokens => Some(AT_THE_LIMIT.to_owned()),
            StopReason::Refusal => Some("The agent refused the task.".to_owned()),
            _ => None,
        },
        usage: response.usage.as_ref().map(|it| Usage {
            input: count(it.input_tokens),
            output: count(it.output_tokens),
            ..Usage::default()
        }),
        ..reply
    }
}
