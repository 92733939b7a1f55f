//! The user's own coding agents, as sources of patches.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use darner_domain::{
    Cancel, CandidateSource, ErrorCode, IoContext, Patch, Result, SourceTree, Stage,
};
use darner_git::Checkout;
use darner_process::{Exit, Limits, Output, Supervisor};
use darner_sandbox::Log;
use darner_toolchains::is_local_state;

use super::hunt::Hunt;
use super::session::Repair;
use crate::locating::Context;
use crate::record::Provenance;
use crate::settings::AgentTable;

const LIMITS: Limits = Limits {
    memory: u64::MAX,
    processes: usize::MAX,
    output: 128 << 20,
};

impl Repair<'_> {
    /// Than the templates.
    pub(super) fn has_a_dearer_source(&self) -> bool {
        self.models.is_some() || self.own_agents().next().is_some()
    }

    /// They run outside the sandbox, so never on a fork's code or in an evaluation, and unattended only if the user says so.
    fn own_agents(&self) -> impl Iterator<Item = (&String, &AgentTable)> {
        let is_wanted =
            self.options.use_model && !self.options.replay && self.journal.engine.payer.is_none();
        let may_run = move |it: &AgentTable| {
            self.assigned
                .is_none_or(|job| it.watch && !job.occasion.from_fork)
        };
        self.connected
            .settings
            .agent
            .iter()
            .filter(move |(_, it)| is_wanted && may_run(it))
    }
}

impl Hunt<'_> {
    pub(super) fn try_own_agents(&self, deadline: Instant) -> Result<()> {
        for (name, agent) in self.repair.own_agents() {
            if self.has_verified() || Instant::now() >= deadline {
                break;
            }
            self.repair.journal.step(
                Stage::Search,
                format!("Letting {name} work on a private copy"),
            );
            let end = agent.timeout.map_or(deadline, |it| {
                deadline.min(Instant::now() + Duration::from_secs(it.get().into()))
            });
            let (patch, log, ending) = match self.work_of(agent, end) {
                Err(error) if error.code != ErrorCode::Cancelled => {
                    self.note(format!("What {name} did could not be read. {error}"));
                    continue;
                }
                done => done?,
            };
            let patched = self.start().patched(&patch)?;
            if patched == *self.start() {
                let last = log
                    .text
                    .lines()
                    .rfind(|it| !it.trim().is_empty())
                    .unwrap_or_default();
                self.note(format!(
                    "{name} changed nothing, and {ending}. {}",
                    String::from_iter(last.chars().take(300))
                ));
            } else if self.is_new(&patched)? {
                let summary = darner_domain::mending(&self.defect.title);
                let mut tried = self.prove(
                    Provenance::new(
                        CandidateSource::External,
                        format!("your agent {name}"),
                        summary,
                    ),
                    patched,
                )?;
                tried.attach_transcript(log);
                self.keep(usize::MAX, tried);
            }
        }
        Ok(())
    }

    /// What it changed, what it printed, and how it ended.
    fn work_of(&self, agent: &AgentTable, end: Instant) -> Result<(Patch, Log, String)> {
        let Repair {
            connected, journal, ..
        } = self.repair;
        let folder = tempfile::tempdir_in(&connected.cache).at(&connected.cache)?;
        let (copy, task) = (folder.path().join("copy"), folder.path().join("task.md"));
        let test_files = self.repair.prover.test_files();
        let context = Context::new(journal.engine, connected, self.start(), test_files)?;
        let pack = context
            .packer(&self.target.symptoms.failures, &self.defect.suspects, None)
            .pack(connected.settings.model.context_tokens.get());
        let words = darner_propose::task_for_another_agent(&journal.engine.prompts()?, &pack)?;
        std::fs::write(&task, darner_redact::redact(&words)).at(&task)?;
        std::fs::create_dir(&copy).at(&copy)?;
        let paths = context.visible.paths();
        connected.vault.write_files(
            &connected.checkout,
            self.start(),
            &Vec::from_iter(paths.iter().map(String::as_str)),
            &copy,
        )?;
        let checkout = Checkout::create(&copy, "The code as it is")?;
        let vault = connected.vault.view(&checkout, folder.path())?;
        let before = checkout.committed(&vault)?.tree;

        let exit = run(&agent.command, [&copy, &task], end, journal.cancel())?;
        let ending = match exit.stopped {
            Some(_) => "was stopped at its limit".to_owned(),
            None => format!("ended with {}", exit.status),
        };

        let after = checkout
            .snapshot(&vault, |mut stored| {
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
