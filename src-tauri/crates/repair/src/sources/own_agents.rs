//! The agents that the user has given as shell commands, as sources of patches.

use std::collections::VecDeque;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use darner_domain::{Cancel, CandidateSource, ErrorCode, IoContext, Patch, Result, Stage, Verdict};
use darner_git::Tree;
use darner_models::Prompts;
use darner_process::{Exit, Limits, Output, Supervisor};
use darner_propose::Attempt;
use darner_sandbox::Log;

use super::{Proposer, SearchAids};
use crate::private_copy::PrivateCopy;
use crate::search::CandidateSearch;
use crate::setup::AgentTable;
use crate::tried::Provenance;

const LIMITS: Limits = Limits {
    memory: u64::MAX,
    processes: usize::MAX,
    output: 128 << 20,
};

pub(super) struct OwnAgents;

impl Proposer for OwnAgents {
    fn propose(&self, search: &CandidateSearch<'_>, aids: &SearchAids<'_>) -> Result<()> {
        let Some((agents, prompts)) = &search.repair.options.own_agents else {
            return Ok(());
        };
        let deadline = search
            .repair
            .models
            .map_or(aids.deadline, |_| aids.halfway());
        // An agent whose patch has a counterexample hears of it, and gets one more turn.
        let mut turns = VecDeque::from_iter(agents.iter().map(|it| (it, Vec::new())));
        while let Some(((name, agent), earlier)) = turns.pop_front() {
            if search.has_verified() || Instant::now() >= deadline {
                break;
            }
            search.repair.step(
                Stage::Search,
                format!("Letting {name} work on a private copy"),
            );
            let end = agent.timeout.map_or(deadline, |it| {
                deadline.min(Instant::now() + Duration::from_secs(it.get().into()))
            });
            let (patched, log, ending) = match search.work_of(agent, prompts, &earlier, end) {
                Err(error) if error.code != ErrorCode::Cancelled => {
                    search.note(format!("What {name} did could not be read. {error}"));
                    continue;
                }
                done => done?,
            };
            if patched == *search.start() {
                let last = log
                    .text
                    .lines()
                    .rfind(|it| !it.trim().is_empty())
                    .unwrap_or_default();
                search.note(format!(
                    "{name} changed nothing, and {ending}. {}",
                    String::from_iter(last.chars().take(300))
                ));
            } else if search.is_new(&patched)? {
                let summary = darner_domain::mending(&search.defect.title);
                let mut tried = search.prove(
                    Provenance::new(
                        CandidateSource::External,
                        format!("your agent {name}"),
                        summary,
                    ),
                    patched,
                )?;
                tried.attach_transcript(log);
                if earlier.is_empty() && tried.has_a_counterexample() {
                    let attempt = Attempt {
                        diff: (tried.patched.as_ref().map(|it| search.start().diff(it)))
                            .transpose()?,
                        why_it_failed: search
                            .feedback_on(&tried, &search.context()?.visible)?
                            .reasons,
                    };
                    turns.push_front(((name, agent), vec![attempt]));
                }
                if tried.verdict() == Verdict::Verified {
                    search.announce_written_fix();
                }
                search.keep(usize::MAX, tried);
            }
        }
        Ok(())
    }
}

impl CandidateSearch<'_> {
    /// What it changed, what it printed, and how it ended.
    fn work_of(
        &self,
        agent: &AgentTable,
        prompts: &Prompts,
        earlier: &[Attempt],
        end: Instant,
    ) -> Result<(Tree, Log, String)> {
        let (options, context, untouched) =
            (&self.repair.options, self.context()?, Patch::default());
        let copy = PrivateCopy::new(self, &context.visible, &untouched, |_| false)?;
        let mut pack = context
            .packer(&self.target.symptoms.failures, &self.defect.suspects, None)
            .pack(options.context_tokens);
        pack.hint.clone_from(&options.hint);
        let words = darner_propose::task_for_another_agent(prompts, &pack, earlier)?;
        let task = copy.folder.path().join("task.md");
        std::fs::write(&task, darner_redact::redact(&words)).at(&task)?;
        let checkout = self.repair.prover.checkout();
        let mut command = darner_process::users_program("sh");
        command.args(["-c", &agent.command]);
        if !options.withheld.is_empty() {
            let holders = [
                checkout.root().to_owned(),
                checkout.git_path("objects")?,
                options.home.clone(),
            ];
            let shown = copy.path().parent().unwrap_or(copy.path());
            command = darner_sandbox::hiding(&holders, shown, &agent.command);
        }
        let exit = run(command, [copy.path(), &task], end, self.repair.cancel)?;
        let ending = match exit.stopped {
            Some(_) => "was stopped at its limit".to_owned(),
            None => format!("ended with {}", exit.status),
        };
        let patched = self.applied(&context.visible, &copy.patch()?)?;
        Ok((
            patched,
            Log::new(&String::from_utf8_lossy(&exit.output)),
            ending,
        ))
    }
}

/// Nothing that it started outlives it.
fn run(
    mut command: Command,
    [copy, task]: [&Path; 2],
    end: Instant,
    cancel: &Cancel,
) -> Result<Exit> {
    command.current_dir(copy).env("DARNER_TASK_FILE", task);
    for name in darner_git::INHERITED_LOCATIONS {
        command.env_remove(name);
    }
    let supervisor = Supervisor {
        name: "agent",
        output: Output::Together,
        contains: true,
        deadline: Some(end),
        cancel: Some(cancel),
        limits: Some(LIMITS),
        ..Supervisor::default()
    };
    let exit = supervisor.run(command).at(copy);
    cancel.check().and(exit)
}
