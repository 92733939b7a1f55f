//! The user's own coding agents, as sources of patches.

use std::collections::VecDeque;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use darner_domain::{
    Cancel, CandidateSource, ErrorCode, IoContext, Patch, Result, SourceTree, Stage,
};
use darner_git::Checkout;
use darner_models::Prompts;
use darner_process::{Exit, Limits, Output, Supervisor};
use darner_propose::Attempt;
use darner_sandbox::Log;
use darner_toolchains::is_local_state;

use super::{Leads, Proposer};
use crate::search::CandidateSearch;
use crate::setup::{AgentTable, Repair};
use crate::tried::Provenance;

const LIMITS: Limits = Limits {
    memory: u64::MAX,
    processes: usize::MAX,
    output: 128 << 20,
};

pub(super) struct OwnAgents;

impl Proposer for OwnAgents {
    fn propose(&self, search: &CandidateSearch<'_>, leads: &Leads<'_>) -> Result<()> {
        let Some((agents, prompts)) = &search.repair.options.own_agents else {
            return Ok(());
        };
        // An agent whose patch has a counterexample hears of it, and gets one more turn.
        let mut turns = VecDeque::from_iter(agents.iter().map(|it| (it, Vec::new())));
        while let Some(((name, agent), earlier)) = turns.pop_front() {
            if search.has_verified() || Instant::now() >= leads.deadline {
                break;
            }
            search.repair.step(
                Stage::Search,
                format!("Letting {name} work on a private copy"),
            );
            let end = agent.timeout.map_or(leads.deadline, |it| {
                leads
                    .deadline
                    .min(Instant::now() + Duration::from_secs(it.get().into()))
            });
            let (patch, log, ending) = match search.work_of(agent, prompts, &earlier, end) {
                Err(error) if error.code != ErrorCode::Cancelled => {
                    search.note(format!("What {name} did could not be read. {error}"));
                    continue;
                }
                done => done?,
            };
            let patched = search.start().patched(&patch)?;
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
                        why_it_failed: tried
                            .counterexamples(search.context()?.visible.hides_anything()),
                    };
                    turns.push_front(((name, agent), vec![attempt]));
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
    ) -> Result<(Patch, Log, String)> {
        let Repair {
            prover,
            options,
            cancel,
            ..
        } = self.repair;
        let folder = tempfile::tempdir_in(&options.scratch).at(&options.scratch)?;
        let (copy, task) = (folder.path().join("copy"), folder.path().join("task.md"));
        let context = self.context()?;
        let pack = context
            .packer(&self.target.symptoms.failures, &self.defect.suspects, None)
            .pack(options.context_tokens);
        let words = darner_propose::task_for_another_agent(prompts, &pack, earlier)?;
        std::fs::write(&task, darner_redact::redact(&words)).at(&task)?;
        std::fs::create_dir(&copy).at(&copy)?;
        let paths = context.visible.paths();
        prover.base().objects().write_files(
            prover.checkout(),
            self.start(),
            &Vec::from_iter(paths.iter().map(String::as_str)),
            &copy,
        )?;
        let checkout = Checkout::create(&copy, "The code as it is")?;
        let objects = prover.base().objects().view(&checkout, folder.path())?;
        let before = checkout.committed(&objects)?.tree;

        let exit = run(&agent.command, [&copy, &task], end, cancel)?;
        let ending = match exit.stopped {
            Some(_) => "was stopped at its limit".to_owned(),
            None => format!("ended with {}", exit.status),
        };

        let after = checkout
            .snapshot(&objects, |mut stored| {
                stored.retain(|path| !is_local_state(&copy, path));
                Ok(darner_git::Untracked {
                    stored,
                    unstored: Vec::new(),
                })
            })?
            .tree;
        let mut changed = before.changed_paths(&after)?;
        // Agents keep their own notes in hidden files, and add those to .gitignore.
        changed.retain(|it| {
            it != ".gitignore"
                && !(it.starts_with('.') && before.file(it).is_none())
                && !context.visible.covers(it)
        });
        let patch = Patch {
            files: changed
                .into_iter()
                .map(|it| (it.clone(), after.file(&it)))
                .collect(),
        };
        Ok((
            patch,
            Log::new(&String::from_utf8_lossy(&exit.output)),
            ending,
        ))
    }
}

/// Nothing that it started outlives it.
fn run(line: &str, [copy, task]: [&Path; 2], end: Instant, cancel: &Cancel) -> Result<Exit> {
    let mut command = Command::new("sh");
    command
        .args(["-c", line])
        .current_dir(copy)
        .env("DARNER_TASK_FILE", task);
    for name in darner_git::INHERITED_LOCATIONS {
        command.env_remove(name);
    }
    let supervisor = Supervisor {
        name: "agent",
        input: &[],
        output: Output::Together,
        contains: true,
        deadline: Some(end),
        cancel: Some(cancel),
        limits: Some(LIMITS),
    };
    let exit = supervisor.run(command).at(copy);
    cancel.check().and(exit)
}
