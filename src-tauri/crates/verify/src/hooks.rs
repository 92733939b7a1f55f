//! Commit hooks for a patch that nobody has read, which therefore run in the sandbox.

use std::time::Duration;

use darner_domain::{Error, ErrorCode, FileMode, Isolation, Result};
use darner_git::{HookFiles, Tree};
use darner_sandbox::Command;

use crate::Prover;

const PATIENCE: Duration = Duration::from_secs(15 * 60);

/// What the hooks left.
pub struct Hooked {
    /// From the base.
    pub diff: String,
    /// The id of the tree that the diff should give.
    pub tree: String,
    pub message: String,
}

impl Prover {
    pub fn run_hooks(&self, hooks: &HookFiles, patched: &Tree, message: &str) -> Result<Hooked> {
        let refusal = |cause: String| {
            Error::new(
                ErrorCode::HookRefused,
                darner_redact::redact(&cause),
                "Read the patch and accept it yourself: the hooks then run as usual.",
            )
        };
        if self.binding().isolation == Isolation::None {
            return Err(refusal(
                "There is no sandbox in which the commit hooks could run.".to_owned(),
            ));
        }
        self.with_tree(patched, |workspace| {
            let shell = self.shell(
                workspace,
                &self.project.packages[0],
                self.time_limit(PATIENCE),
            );
            shell.detach_caches()?;
            let patch = shell.provide("hooks/patch", self.base().diff(patched)?)?;
            shell.provide("hooks/message", message)?;
            for (name, file) in &hooks.files {
                shell.provide(&format!("hooks/files/{name}"), &file.bytes)?;
            }
            let executable = hooks
                .files
                .iter()
                .filter(|it| it.1.mode == FileMode::Executable);
            let command = Command::new([
                "sh",
                &shell.provide("hooks/run.sh", include_str!("hooks.sh"))?,
            ])
            .args([
                patch.trim_end_matches("/patch"),
                &self.snapshot().head.commit,
                &hooks.place,
            ])
            .args(executable.map(|it| it.0.as_str()))
            .env("DARNER_ROOT", shell.root().to_string_lossy())
            .env("DARNER_MESSAGE", shell.report_path("message"))
            .env("DARNER_TREE", shell.report_path("tree"));
            let finished = shell.run(command.capture())?;
            if !finished.succeeded() {
                return Err(refusal(format!(
                    "A commit hook failed in the sandbox. {}",
                    finished.last_words()
                )));
            }
            Ok(Hooked {
                diff: finished.captured,
                tree: shell.take_reports("tree")?.concat().trim().to_owned(),
                message: shell.take_reports("message")?.concat(),
            })
        })
    }
}
