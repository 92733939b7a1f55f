//! The commands that decide on patches, and follow them.

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::{Args, Subcommand, ValueEnum};
use darner_engine::{
    AcceptOptions, Candidate, Delivered, Destination, Engine, Error, Input, IoContext, Objection,
    Observer, PushOptions, Result, RevertOptions, Shown, Switch,
};
use serde_json::json;

use crate::answer::{Answer, here_or_everywhere, proven};
use crate::render;

#[derive(Subcommand)]
pub(crate) enum DecisionCommand {
    /// Accept a verified candidate. By default, this commits its patch on the defect's branch
    Accept(AcceptArguments),
    /// Reject a candidate, and say why
    #[command(group = clap::ArgGroup::new("why").required(true).multiple(true))]
    Reject {
        /// The candidate's id
        id: String,
        /// What is wrong with the patch, in your own words
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "why")]
        reason: Option<String>,
        /// The kind of problem: incorrect, wrong-cause, masks-defect, too-broad, style, not-a-defect or other [default: other]
        #[arg(long, value_parser = category, group = "why")]
        category: Option<Objection>,
    },
    /// Push the commit of an accepted or reverted patch, or open a pull request for it
    Push {
        /// The id of the candidate that you accepted or reverted
        id: String,
        /// Open a pull or merge request instead of pushing to the target branch
        #[arg(long, visible_aliases = ["pr", "merge-request"])]
        pull_request: bool,
        /// Also push the branch's earlier unpushed commits, and any changes that you added to the patch's commit
        #[arg(long)]
        with_earlier_commits: bool,
        /// Skip the pre-push hook
        #[arg(long)]
        no_verify: bool,
        /// Run the git hooks even if the patch changes a hook or a file that hooks use. Hooks run outside the sandbox
        #[arg(long, conflicts_with = "no_verify")]
        run_changed_hooks: bool,
    },
    /// Change a candidate's diff in your editor, and prove the result as a new candidate
    Edit {
        /// The candidate's id
        id: String,
        /// Read the edited diff from this file instead of opening an editor. Use - for standard input
        #[arg(long, value_name = "FILE")]
        patch: Option<PathBuf>,
    },
    /// Cancel the last decision about a candidate, and remove the commit or edits that it made
    Undo {
        /// The id of the candidate that you accepted, rejected or reverted
        id: String,
    },
    /// Revert a landed patch with a new commit, unless the revert breaks something else
    Revert {
        /// The id of the candidate whose patch you want to revert
        id: String,
        /// Why you are reverting the patch
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: Option<String>,
        /// The branch to commit on, instead of the one where the patch landed
        #[arg(long, value_name = "BRANCH")]
        onto: Option<String>,
        /// Revert the patch without testing whether the revert breaks something else
        #[arg(long = "override")]
        despite_breakage: bool,
        #[command(flatten)]
        hooks: HookArguments,
    },
    /// List the patches that have landed, with any alarms that they may be wrong
    Landed {
        /// List the patches of all repositories
        #[arg(long)]
        all: bool,
    },
    /// Keep a landed patch, and dismiss the alarm about it
    Keep {
        /// The id of the candidate that has the alarm
        id: String,
    },
    /// Switch auto-merge on or off, or show which patches it would have merged and their outcomes
    AutoMerge {
        /// Switch auto-merge on for the current branch, or off. Leave this out to see only the report
        switch: Option<Position>,
        /// Merge only patches with a risk score below this number, from 0 to 1. Without `on`, only preview the effect
        #[arg(long, value_name = "SCORE")]
        threshold: Option<f64>,
    },
}

#[derive(Args)]
pub(crate) struct HookArguments {
    /// Skip the commit hooks. If the patch changes a hook or a file that hooks use, skip all git hooks
    #[arg(long)]
    no_verify: bool,
    /// Run the git hooks even if the patch changes a hook or a file that hooks use. Hooks run outside the sandbox
    #[arg(long, conflicts_with = "no_verify")]
    run_changed_hooks: bool,
}

#[derive(Args)]
pub(crate) struct AcceptArguments {
    /// The candidate's id
    #[arg(required_unless_present_any = ["branch", "all"])]
    id: Option<String>,
    /// Accept up to 50 waiting patches that are verified and have high confidence. Darner skips any that you must read first
    #[arg(long, conflicts_with_all = [
        "id", "onto", "branch", "pull_request", "working_tree", "output", "message", "no_verify",
        "run_changed_hooks", "despite_suspicion", "despite_verdict", "confirm_deletion",
    ])]
    all: bool,
    /// Use this existing branch instead of the defect's branch. HEAD means the branch that is checked out
    #[arg(long, value_name = "BRANCH")]
    onto: Option<String>,
    /// Commit the patch on a new branch, and do not change your files [default name: darner/ID]
    #[arg(long, value_name = "NAME", num_args = 0..=1)]
    branch: Option<Option<String>>,
    /// Commit the patch on a new branch, push that branch, and open a pull or merge request
    #[arg(long, visible_aliases = ["pr", "merge-request"])]
    pull_request: bool,
    /// Apply the patch to your files, and make no commit
    #[arg(long, conflicts_with_all = ["branch", "pull_request", "output"])]
    working_tree: bool,
    /// Only write the patch to this file, and make no commit
    #[arg(long, value_name = "FILE", conflicts_with_all = ["branch", "pull_request"])]
    output: Option<String>,
    /// The subject line of the commit message
    #[arg(long, short, value_name = "TEXT")]
    message: Option<String>,
    #[command(flatten)]
    hooks: HookArguments,
    /// Accept the candidate even if its verdict is `suspect`. Read the reason for that verdict first
    #[arg(long)]
    despite_suspicion: bool,
    /// Accept the candidate whatever its verdict is. Darner records that you used this option
    #[arg(long = "override")]
    despite_verdict: bool,
    /// Accept the candidate even if its patch deletes files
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
        let delivered = |it: Delivered| {
            // The commit is made, so failing to add a hint must not look like failing to commit.
            let unpushed = engine
                .landings()
                .unpushed(Some(Path::new(&it.repository.path)));
            let mut unpushed = unpushed.unwrap_or_default();
            unpushed.retain(|id| *id == it.decision.candidate_id);
            Answer::new(render::delivered(&it) + &render::unpushed(&unpushed), it).after_writing()
        };
        Ok(match self {
            Self::Accept(AcceptArguments { all: true, .. }) => {
                let done = engine.landings().accept_all(folder, observer)?;
                let unpushed = engine.landings().unpushed(Some(folder)).unwrap_or_default();
                Answer::new(
                    render::accepted_in_bulk(&done) + &render::unpushed(&unpushed),
                    &done,
                )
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
                let unpushed =
                    here_or_everywhere(named, *all, |folder| engine.landings().unpushed(folder))?;
                let text = render::landed(&landed) + &render::unpushed(&unpushed);
                Answer::new(text, json!({ "landed": landed }))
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
