//! The user's own coding agents, as sources of patches.

use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use darner_domain::{CandidateSource, ErrorCode, IoContext, Patch, Result, SourceTree, Stage};
use darner_git::Checkout;
use darner_verify::{Log, is_local_state};
use rustix::process::{Pid, Signal, kill_process_group};

use super::hunt::Hunt;
use super::session::Repair;
use crate::locating::Context;
use crate::record::Provenance;
use crate::settings::AgentTable;

const LONGEST_OUTPUT: u64 = 8 << 20;
const TICK: Duration = Duration::from_millis(50);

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

        let mut output = tempfile::tempfile_in(folder.path()).at(folder.path())?;
        let ending = run(&agent.command, [&copy, &task], &output, || {
            Instant::now() >= end || journal.cancel().is_requested()
        })
        .at(&copy)?;
        journal.cancel().check()?;
        let mut printed = Vec::new();
        output
            .rewind()
            .and_then(|()| output.take(LONGEST_OUTPUT).read_to_end(&mut printed))
            .at(&copy)?;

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
        Ok((patch, Log::new(&String::from_utf8_lossy(&printed)), ending))
    }
}

/// Nothing that it started outlives it.
fn run(
    line: &str,
    [copy, task]: [&Path; 2],
    output: &File,
    should_stop: impl Fn() -> bool,
) -> std::io::Result<String> {
    let mut command = Command::new("sh");
    command
        .args(["-c", line])
        .current_dir(copy)
        .env("DARNER_TASK_FILE", task)
        .process_group(0);
    for name in darner_git::INHERITED_LOCATIONS {
        command.env_remove(name);
    }
    let mut child = command
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?)
        .spawn()?;
    while child.try_wait()?.is_none()
        && !should_stop()
        && output.metadata()?.len() < 16 * LONGEST_OUTPUT
    {
        std::thread::sleep(TICK);
    }
    let ending = child
        .try_wait()?
        .map_or("was stopped at its limit".to_owned(), |it| {
            format!("ended with {it}")
        });
    if let Err(error) = kill_process_group(Pid::from_child(&child), Signal::KILL) {
        tracing::debug!(%error, "the agent had left nothing running");
    }
    child.wait().map(|_| ending)
}
