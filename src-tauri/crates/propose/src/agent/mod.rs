//! A model that reads, edits and tests in a loop. It cannot declare success: the workshop judges.

mod catalogue;
mod history;
mod own;
mod reading;
mod tools;
mod written_calls;

use std::sync::atomic::Ordering;
use std::time::Instant;

use darner_domain::{ErrorCode, Mention, Patch, Remark, Result, Role};
use darner_models::{Answered, Client, Query, Reply, Request};
use history::{History, Step};
use serde::Serialize;
use serde_json::json;
use tools::ToolState;

pub use self::own::WorkingCopy;
use crate::sampling::shown;
use crate::{Assistant, Attempt, Problem};

/// For a server that does not say.
const USUAL_WINDOW: u32 = 48_000;
/// Each step sends the whole history again, so a larger one only costs more.
const LARGEST_WINDOW: u32 = 200_000;
const SMALLEST_WINDOW: u32 = 1_000;
const MOST_IDLE_REPLIES: usize = 3;

/// Where an agent's edits are run and judged. What it gives back may be shown to a model.
pub trait Workshop {
    /// With no `tests`, the failing ones.
    fn run_tests(&self, patch: &Patch, tests: &[String]) -> Result<String>;
    fn takes_commands(&self) -> bool;
    fn run_command(&self, patch: &Patch, line: &str) -> Result<String>;
    fn submit(&self, patch: &Patch, summary: String, origin: &str) -> Result<Judged>;
    /// Is told of each step.
    fn note(&self, doing: String);
    /// Keeps a sentence for the user, beyond the run.
    fn warn(&self, sentence: &str);
    /// Another source has found what the agent is looking for.
    fn is_needless(&self) -> bool;
}

pub struct Judged {
    pub is_done: bool,
    pub report: String,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Goal<'a> {
    Repair,
    /// A test that fails as the crash did.
    Reproducer,
    Revise {
        diff: &'a str,
        proof: &'a str,
        earlier: &'a [Remark],
        comment: &'a str,
    },
}

pub struct Assignment<'a> {
    pub goal: Goal<'a>,
    pub problem: &'a Problem<'a>,
    pub attempts: &'a [Attempt],
    /// The edits that are in place at the start.
    pub draft: Patch,
    pub most_steps: u32,
    pub deadline: Instant,
}

#[derive(Debug, PartialEq)]
pub enum Ending {
    /// The workshop was satisfied, or needs nothing more.
    Done,
    Answered(String),
    /// Why, in a sentence.
    Stopped(String),
}

impl Assistant<'_> {
    /// Also gives the transcript.
    pub fn run_agent(
        &self,
        assignment: &Assignment,
        workshop: &dyn Workshop,
    ) -> Result<(Ending, String)> {
        let client = self.client(Role::Agent);
        let output = client.map_or(0, |it| it.output_tokens(&Request::default()));
        let mut agent = Agent {
            assistant: self,
            assignment,
            bench: ToolState::new(self, assignment, workshop),
            history: History::default(),
            window: client
                .and_then(Client::context_window)
                .unwrap_or(USUAL_WINDOW)
                .min(LARGEST_WINDOW)
                .saturating_sub(output),
            writes_calls: false,
            opening: Request::default(),
        };
        let ending = match agent.run() {
            Err(error) if error.code == ErrorCode::Cancelled => return Err(error),
            Err(error) => Ending::Stopped(error.in_full()),
            Ok(ending) => ending,
        };
        Ok((ending, agent.history.transcript(agent.opening)))
    }
}

struct Agent<'a> {
    assistant: &'a Assistant<'a>,
    assignment: &'a Assignment<'a>,
    bench: ToolState<'a>,
    history: History,
    /// In tokens, for a request.
    window: u32,
    /// It has no tool calling, and writes its calls into its replies.
    writes_calls: bool,
    /// The instructions and the task, as last sent.
    opening: Request,
}

impl Agent<'_> {
    fn run(&mut self) -> Result<Ending> {
        let mut idle = 0;
        for number in 1..=self.assignment.most_steps {
            if self.bench.workshop.is_needless() {
                return Ok(Ending::Done);
            } else if Instant::now() >= self.assignment.deadline {
                return Ok(Ending::Stopped(format!(
                    "The agent ran out of time. A larger {budget} gives it more.",
                    budget = Mention::Budget
                )));
            }
            let purpose = format!("{} {number}", self.assignment.goal.name());
            let query = Query {
                role: Role::Agent,
                purpose: &purpose,
                prompt: "agent",
                deadline: self.assignment.deadline,
            };
            let Answered { reply, origin } = self.ask(&query)?;
            let is_whole = reply.cut_off.is_none();
            let (step, ending) = self.act(reply, &origin, &query)?;
            idle = if step.results.is_empty() { idle + 1 } else { 0 };
            // Its server may have dropped the tools without a word.
            if idle > 0 && is_whole && !self.writes_calls && !self.history.has_calls() {
                self.writes_calls = true;
                (self.bench.workshop).warn(
                    "The model called no tool, so the agent now writes its tool calls as text.",
                );
            }
            self.history.push(step);
            match ending {
                Some(ending) => return Ok(ending),
                None if idle == MOST_IDLE_REPLIES => {
                    return Ok(Ending::Stopped(format!(
                        "The agent used no tool in {idle} replies in a row."
                    )));
                }
                None => {}
            }
        }
        Ok(Ending::Stopped(format!(
            "The agent reached its limit of {} steps.",
            self.assignment.most_steps
        )))
    }

    fn ask(&mut self, query: &Query) -> Result<Answered> {
        let takes_tools = || {
            self.assistant
                .client(Role::Agent)
                .is_none_or(Client::takes_tools)
        };
        loop {
            self.writes_calls |= !takes_tools();
            self.opening = self.opening()?;
            let request = self.history.within(
                self.window,
                self.opening.clone(),
                &self.bench.state(),
                self.writes_calls,
            );
            match self.assistant.ask(query, &request) {
                Err(error)
                    if error.code == ErrorCode::PromptTooLong && self.window > SMALLEST_WINDOW =>
                {
                    self.window = self.window.min(request.tokens()) * 3 / 4;
                }
                Err(_) if !self.writes_calls && !takes_tools() => {}
                answered => return answered,
            }
        }
    }

    fn opening(&self) -> Result<Request> {
        let Assignment {
            goal,
            problem,
            attempts,
            ..
        } = self.assignment;
        let tools = catalogue::tools(goal, self.bench.workshop.takes_commands());
        let pack = (problem.pack)(problem.tokens.load(Ordering::Relaxed).min(self.window / 3));
        let task = json!({"goal": goal, "pack": pack, "attempts": shown(attempts, &pack)});
        let system = json!({"tools": tools, "writes_calls": self.writes_calls});
        Ok(Request {
            system: Some(self.assistant.prompt("agent", &system)?),
            tools: if self.writes_calls { Vec::new() } else { tools },
            temperature: Some(0.2),
            ..Request::of(self.assistant.prompt("task", &task)?)
        })
    }

    fn act(
        &mut self,
        mut reply: Reply,
        origin: &str,
        query: &Query,
    ) -> Result<(Step, Option<Ending>)> {
        if let Some(why) = reply.cut_off.clone() {
            reply.calls.clear();
            return Ok((
                Step::idle(
                    reply,
                    format!("{why} Nothing in it was carried out. Take a smaller step."),
                ),
                None,
            ));
        }
        for (position, call) in reply
            .calls
            .iter_mut()
            .enumerate()
            .filter(|(_, it)| it.id.is_empty())
        {
            call.id = format!("call_{}_{position}", self.history.len());
        }
        let mut calls = reply.calls.clone();
        if calls.is_empty() {
            calls = written_calls::read(&reply.text);
        }
        if calls.is_empty() {
            calls = self.bench.implied_by(&reply.text);
        }
        let mut step = Step::idle(
            reply,
            "Use a tool: read or edit, `submit` your edits, or `give_up`.".to_owned(),
        );
        for call in calls {
            let (result, ending) = self.bench.carry_out(call, origin, query, self.window / 8)?;
            let is_error = result.is_error;
            step.results.push(result);
            // What follows a failed edit would build on it.
            self.bench.is_halted = is_error;
            if ending.is_some() {
                return Ok((step, ending));
            }
        }
        self.bench.is_halted = false;
        Ok((step, None))
    }
}

impl Goal<'_> {
    fn name(&self) -> &'static str {
        match self {
            Self::Repair => "agent step",
            Self::Reproducer => "reproducer step",
            Self::Revise { .. } => "revision step",
        }
    }
}
