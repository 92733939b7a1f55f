//! What a person can do about an error.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    Prepare,
    NameTestCommand,
    AllowNoSandbox,
    ResetAllowance,
    Fix,
    SearchAgain,
    VerifyBranch,
    Revise,
    LargerBudget,
    NoModel,
    AddModel,
    NameRepository,
    AddRepository,
    RemoveRepository,
    NameBranch,
    NameNewBranch,
    SkipHooks,
    RunChangedHooks,
    ConfirmDeletion,
    PushEarlierCommits,
    DespiteSuspicion,
    Override,
    Undo,
    Revert,
    Connect,
    Watch,
    EnableSync,
    ChooseChange,
    TrustImported,
    Mine,
    StopEvaluation,
    TryPrompt,
    Doctor,
    CleanUp,
    Show,
    ListQueue,
    ListJobs,
    ListLanded,
    ListSources,
    ListModels,
    ListCalls,
    ListSettings,
    ListCases,
    ListReviewCases,
    ListSample,
    ListSplits,
    ListPrompts,
    ListRuns,
    ListTrials,
    ListFindings,
}

impl Remedy {
    /// How to do it at a terminal. It stands here since stored notes and jobs quote it too.
    pub fn command(self) -> &'static str {
        match self {
            Self::Prepare => "`darner prepare` fetches the dependencies.",
            Self::NameTestCommand => "`--test CMD` or darner.toml names the test command.",
            Self::AllowNoSandbox => "`darner allow --no-sandbox` turns the sandbox off.",
            Self::ResetAllowance => "`darner allow --reset` withdraws all that was allowed.",
            Self::Fix => "`darner fix` shows what fails now.",
            Self::SearchAgain => "`darner fix --defect ID` takes the defect's id.",
            Self::VerifyBranch => "`darner verify --branch NAME` proves a branch.",
            Self::Revise => "`darner revise` asks for a change to a candidate.",
            Self::LargerBudget => "`--budget` sets the time.",
            Self::NoModel => "`--no-model` leaves the model out.",
            Self::AddModel => "`darner models add` connects a model.",
            Self::NameRepository => "`--repo DIR` names the repository.",
            Self::AddRepository => "`darner add` adds the current repository.",
            Self::RemoveRepository => {
                "`darner remove --repo PATH` takes a repository off the list."
            }
            Self::NameBranch => "`--onto BRANCH` names the branch.",
            Self::NameNewBranch => "`--branch NAME` names the new branch.",
            Self::SkipHooks => "`--no-verify` skips the hooks.",
            Self::RunChangedHooks => {
                "`--run-changed-hooks` runs the hooks, and `--no-verify` skips them."
            }
            Self::ConfirmDeletion => "`--confirm-deletion` confirms it.",
            Self::PushEarlierCommits => "`--with-earlier-commits` confirms it.",
            Self::DespiteSuspicion => "`--despite-suspicion` accepts a suspect patch.",
            Self::Override => "`--override` skips this check.",
            Self::Undo => "`darner undo` cancels a decision.",
            Self::Revert => "`darner revert` takes a patch out with a new commit.",
            Self::Connect => {
                "`darner connect github` or `darner connect gitlab` connects a project."
            }
            Self::Watch => "`darner watch` reads the sources.",
            Self::EnableSync => {
                "`darner sync --enable` turns it on, and takes `--remote NAME` and `--ref NAME`."
            }
            Self::ChooseChange => {
                "`darner review` takes a range, `--patch FILE`, `--staged` or `--pr NUMBER`."
            }
            Self::TrustImported => "`--trust-imported` runs imported cases.",
            Self::Mine => "`darner eval mine` finds cases in the history.",
            Self::StopEvaluation => "`darner eval stop` stops a run.",
            Self::TryPrompt => {
                "`darner eval run --prompt VERSION` tries a version, and `--untested` promotes it without a run."
            }
            Self::Doctor => "`darner doctor` looks for problems, and says how to mend them.",
            Self::CleanUp => {
                "`darner disk --clean` deletes Darner's caches and unneeded snapshots."
            }
            Self::Show => "`darner show ID` shows one item in full.",
            Self::ListQueue => "See `darner queue --all`.",
            Self::ListJobs => "See `darner jobs`.",
            Self::ListLanded => "See `darner landed`.",
            Self::ListSources => "See `darner sources`.",
            Self::ListModels => "See `darner models`.",
            Self::ListCalls => "See `darner calls`.",
            Self::ListSettings => "See `darner settings`.",
            Self::ListCases => "See `darner eval cases --all`.",
            Self::ListReviewCases => "See `darner eval cases --reviews`.",
            Self::ListSample => "See `darner eval sample`.",
            Self::ListSplits => "See `darner eval splits`.",
            Self::ListPrompts => "See `darner eval prompts`.",
            Self::ListTrials => "See `darner eval grid`.",
            Self::ListFindings => "See `darner findings`.",
            Self::ListRuns => "See `darner eval runs`.",
        }
    }
}

/// A sentence that suits any front end, so it names no flag and no button.
#[derive(Clone)]
pub struct NextStep(pub(crate) String, pub(crate) Option<Remedy>);

impl From<String> for NextStep {
    fn from(text: String) -> Self {
        Self(text, None)
    }
}

impl From<&str> for NextStep {
    fn from(text: &str) -> Self {
        Self(text.to_owned(), None)
    }
}

impl<Text: Into<String>> From<(Text, Remedy)> for NextStep {
    fn from((text, remedy): (Text, Remedy)) -> Self {
        Self(text.into(), Some(remedy))
    }
}
