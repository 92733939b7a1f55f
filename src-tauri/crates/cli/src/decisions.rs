//! The commands that decide on patches, and follow them.

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::{Args, Subcommand, ValueEnum};
use darner_engine::{
    AcceptOptions, Candidate, Destination, Engine, Error, Input, IoContext, Objection, Observer,
    PushOptions, Result, RevertOptions, Shown, Switch,
};
use serde_json::json;

use crate::answer::{Answer, here_or_everywhere, proven};
use crate::render;

#[derive(Subcommand)]
pub(crate) enum DecisionCommand {
    /// Commit a verified candidate on the branch where its defect is, or land it elsewhere
    Accept(AcceptArguments),
    /// Reject a candidate, and say why
    #[command(group = clap::ArgGroup::new("why").required(true).multiple(true))]
    Reject {
        id: String,
        /// What is wrong with it
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "why")]
        reason: Option<String>,
        /// incorrect, wrong-cause, masks-defect, too-broad, style, not-a-defect or other
        #[arg(long, value_parser = category, group = "why")]
        category: Option<Objection>,
    },
    /// Push the commit of an accepted or reverted patch, or open a pull request for it
    Push {
        id: String,
        /// Open a pull or merge request, and leave the remote's own branch as it is
        #[arg(long, visible_aliases = ["pr", "merge-request"])]
        pull_request: bool,
        /// Also push the earlier commits on that branch, and what you have added to this one
        #[arg(long)]
        with_earlier_commits: bool,
        /// Skip the pre-push hook
        #[arg(long)]
        no_verify: bool,
        /// Run the git hooks although the patch changes what they use; they run outside the sandbox
        #[arg(long, conflicts_with = "no_verify")]
        run_changed_hooks: bool,
    },
    /// Change a candidate's diff in your editor, and prove the result as a new candidate
    Edit {
        id: String,
        /// The edited diff, instead of an editor; - for standard input
        #[arg(long, value_name = "FILE")]
        patch: Option<PathBuf>,
    },
    /// Take back the last decision about a candidate, and what it wrote
    Undo { id: String },
    /// Take a landed patch out again with a new commit, unless that breaks something else
    Revert {
        id: String,
        /// Why
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: Option<String>,
        /// The branch to commit on, instead of the one where the patch landed
        #[arg(long, value_name = "BRANCH")]
        onto: Option<String>,
        /// Do not test the revert, and make it whatever else it breaks
        #[arg(long = "override")]
        despite_breakage: bool,
        #[command(flatten)]
        hooks: HookArguments,
    },
    /// List the patches that have landed, and the alarms about them
    Landed {
        /// Every repository
        #[arg(long)]
        all: bool,
    },
    /// Dismiss the alarm about a landed patch
    Keep { id: String },
    /// Show what auto-merge would have merged and how that went, or switch it
    AutoMerge {
        switch: Option<Position>,
        /// Patches that score below it are merged; without `on`, it is only previewed
        #[arg(long, value_name = "SCORE")]
        threshold: Option<f64>,
    },
}

#[derive(Args)]
pub(crate) struct HookArguments {
    /// Skip the commit hooks, and all other hooks if the patch changes what they use
    #[arg(long)]
    no_verify: bool,
    /// Run the git hooks although the patch changes what they use; they run outside the sandbox
    #[arg(long, conflicts_with = "no_verify")]
    run_changed_hooks: bool,
}

#[derive(Args)]
pub(crate) struct AcceptArguments {
    #[arg(required_unless_present_any = ["branch", "all"])]
    id: Option<String>,
    /// Accept each waiting verified patch that need not be read first
    #[arg(long, conflicts_with_all = [
        "id", "onto", "branch", "pull_request", "working_tree", "output", "message", "no_verify",
        "run_changed_hooks", "despite_suspicion", "despite_verdict", "confirm_deletion",
    ])]
    all: bool,
    /// Use this branch instead of the defect's own; HEAD is whatever is checked out
    #[arg(long, value_name = "BRANCH")]
    onto: Option<String>,
    /// Commit on a new branch, and leave your files alone [default name: darner/ID]
    #[arg(long, value_name = "NAME", num_args = 0..=1)]
    branch: Option<Option<String>>,
    /// Push such a branch, and open a pull or merge request
    #[arg(long, visible_aliases = ["pr", "merge-request"])]
    pull_request: bool,
    /// Edit your files, and commit nothing
    #[arg(long, conflicts_with_all = ["branch", "pull_request", "output"])]
    working_tree: bool,
    /// Write it as a patch file, and nowhere else
    #[arg(long, value_name = "FILE", conflicts_with_all = ["branch", "pull_request"])]
    output: Option<String>,
    /// The commit's subject
    #[arg(long, short, value_name = "TEXT")]
    message: Option<String>,
    #[command(flatten)]
    hooks: HookArguments,
    /// Take a suspect candidate, having read why it is suspect
    #[arg(long)]
    despite_suspicion: bool,
    /// Take a candidate whatever its verdict; this is recorded
    #[arg(long = "override")]
    despite_verdict: bool,
    /// Take a candidate that deletes files
    #[arg(long)]
    confirm_deletion: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Position {
    On,
    Off,
}

fn category(typed: &str) -> std::result::Result<Objection, String> {
    Objection::named(typed).ok_or_else(|| {
        format!(
            "it is none of: {}",
            Objection::ALL.map(Objection::words).join(", ")
        )
    })
}

impl DecisionCommand {
    /// `named` is the repository that was asked for, if any.
    pub(crate) fn run(
        &self,
        engine: &Engine,
        named: Option<&Path>,
        observer: &Observer,
    ) -> Result<Answer> {
        let folder = named.unwrap_or(Path::new("."));
        let decided = |decision| Answer::new(render::decision(&decision), decision).after_writing();
        let delivered = |it| Answer::new(render::delivered(&it), it).after_writing();
        Ok(match self {
            Self::Accept(AcceptArguments { all: true, .. }) => {
                let done = engine.landings().accept_all(folder, observer)?;
                Answer::new(render::accepted_in_bulk(&done), &done)
                    .after_writing()
                    .negative_if(done.accepted.is_empty())
            }
            Self::Accept(accept) => {
                let (id, options) = accept.request()?;
                delivered(
                    engine
                        .landings()
                        .accept_in(Some(folder), &id, options, observer)?,
                )
            }
            Self::Reject {
                id,
                reason,
                category,
            } => decided(engine.landings().reject_as(
                id,
                *category,
                reason.as_deref().unwrap_or_default(),
            )?),
            Self::Edit {
                id,
                patch: Some(file),
            } => proven(
                &engine
                    .repairs()
                    .edit(id, Input::File(file.clone()), observer)?,
            ),
            Self::Edit { id, patch: None } => proven(&in_an_editor(engine, id, folder, observer)?),
            Self::Push {
                id,
                pull_request,
                with_earlier_commits,
                no_verify,
                run_changed_hooks,
            } => {
                let options = PushOptions {
                    as_request: *pull_request,
                    with_earlier_commits: *with_earlier_commits,
                    skip_hooks: *no_verify,
                    run_changed_hooks: *run_changed_hooks,
                };
                let pushed = engine.landings().push(id, &options, &observer.cancel)?;
                Answer::new(render::pushed(&pushed), pushed).after_writing()
            }
            Self::Undo { id } => {
                let undone = engine.landings().undo(id, &observer.cancel)?;
                Answer::new(render::undone(&undone), json!({ "undone": undone })).after_writing()
            }
            Self::Revert {
                id,
                reason,
                onto,
                despite_breakage,
                hooks,
            } => delivered(engine.landings().revert(
                id,
                &RevertOptions {
                    reason: reason.clone(),
                    onto: onto.clone(),
                    despite_breakage: *despite_breakage,
                    skip_hooks: hooks.no_verify,
                    run_changed_hooks: hooks.run_changed_hooks,
                },
                observer,
            )?),
            Self::Landed { all } => {
                let landed = here_or_everywhere(named, *all, |folder| {
                    engine
                        .landings()
                        .observe(folder)
                        .and_then(|_| engine.landings().landed(folder))
                })?;
                Answer::new(render::landed(&landed), json!({ "landed": landed }))
            }
            Self::Keep { id } => {
                let kept = engine.landings().keep(id)?;
                Answer::new(render::landed(std::slice::from_ref(&kept)), kept)
            }
            Self::AutoMerge { switch, threshold } => {
                let trust = match switch {
                    Some(Position::On) => engine.landings().switch_auto_merge(
                        folder,
                        Switch::On {
                            threshold: *threshold,
                        },
                    )?,
                    Some(Position::Off) => {
                        engine.landings().switch_auto_merge(folder, Switch::Off)?
                    }
                    None => engine
                        .landings()
                        .observe(Some(folder))
                        .and_then(|_| engine.landings().trust(folder, *threshold))?,
                };
                Answer::new(render::trust(&trust), trust)
            }
        })
    }
}

impl AcceptArguments {
    fn request(&self) -> Result<(String, AcceptOptions)> {
        let mut branch = self.branch.clone();
        // In `accept --branch ID`, the parser takes the id for the branch's name.
        let id = self.id.clone().or_else(|| branch.as_mut()?.take());
        let id = id.ok_or_else(|| {
            Error::bad_input("No candidate is named.", "`darner queue` lists the ids.")
        })?;
        let destination = match (branch, self.output.clone()) {
            (branch, _) if self.pull_request => Destination::Request {
                branch: branch.flatten(),
            },
            (Some(name), _) => Destination::Branch { name },
            (_, Some(path)) => Destination::File { path },
            _ if self.working_tree => Destination::WorkingTree,
            _ => Destination::OwnBranch,
        };
        let options = AcceptOptions {
            destination,
            despite_suspicion: self.despite_suspicion,
            despite_verdict: self.despite_verdict,
            confirm_deletion: self.confirm_deletion,
            subject: self.message.clone(),
            onto: self.onto.clone(),
            skip_hooks: self.hooks.no_verify,
            run_changed_hooks: self.hooks.run_changed_hooks,
            is_in_bulk: false,
        };
        Ok((id, options))
    }
}

/// Opens the diff in git's editor. What was typed is kept when it cannot be used.
fn in_an_editor(
    engine: &Engine,
    id: &str,
    folder: &Path,
    observer: &Observer,
) -> Result<Candidate> {
    let refusal = |cause: &str, next_step: &str| Error::bad_input(cause, next_step);
    let diff = match engine.queue().show(id)? {
        Shown::Candidate(candidate, _) => candidate.diff,
        _ => None,
    };
    let diff = diff.ok_or_else(|| {
        refusal(
            "That is not a candidate with a diff.",
            "`darner queue` lists the ids.",
        )
    })?;
    let draft = tempfile::Builder::new()
        .prefix("darner-")
        .suffix(".diff")
        .tempfile()
        .at(folder)?
        .into_temp_path();
    std::fs::write(&draft, diff).at(&draft)?;
    let script = r#"editor=$(git var GIT_EDITOR) && eval "$editor \"\$1\"" >&2"#;
    let edited = Command::new("sh")
        .args(["-c", script, "sh"])
        .arg(&draft)
        .current_dir(folder)
        .status()
        .at(folder)?;
    if !edited.success() {
        return Err(refusal(
            "The editor failed.",
            "Set `core.editor` in git, or give the edited diff with `--patch`.",
        ));
    }
    engine
        .repairs()
        .edit(id, Input::File(draft.to_path_buf()), observer)
        .map_err(|error| match draft.keep() {
            Ok(path) => Error {
                next_step: format!("{} Your version is in {}.", error.next_step, path.display()),
                ..error
            },
            Err(_) => error,
        })
}
