use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use darner_engine::{Allowance, Change, Channel, FixOptions, Overrides, Shard, Signal};

use crate::decisions::DecisionCommand;
use crate::evaluation::{EvalCommand, ExportArguments};
use crate::figures::FigureCommand;
use crate::housekeeping::HousekeepingCommand;
use crate::intake::IntakeCommand;
use crate::models::ModelCommand;
use crate::review::ReviewCommand;
use crate::team::TeamCommand;
use crate::values::LONGEST_TIME;

/// Proves and challenges any patch, and finds one with your model or agent.
#[derive(Parser)]
#[command(
    name = "darner",
    version,
    after_help = "`darner COMMAND --help` lists the options of a command.\nExit status: 0 done, 1 a negative answer, 2 could not run, 3 done only in part."
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Work on the repository that contains this folder [default: the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) repo: Option<PathBuf>,
    /// Print the result as one JSON document
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Find what fails, search for patches and prove them
    Fix {
        #[command(flatten)]
        run: RunArguments,
        /// Do not ask a model or start a coding agent
        #[arg(long)]
        no_model: bool,
        /// Reuse the model's saved replies from the last repair, and send no new request
        #[arg(long, conflicts_with = "no_model")]
        replay: bool,
        /// The time limit for the whole run [default: search for 120 seconds, or 600 with a model, then finish the last proof]
        #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=LONGEST_TIME))]
        budget: Option<u64>,
        /// The commit at which the failure was seen. Darner uses it to tell whether the failure is already fixed
        #[arg(long, value_name = "REV")]
        commit: Option<String>,
        /// Divide the defects into N parts, and repair only part I, as in 2/4
        #[arg(long, value_name = "I/N")]
        shard: Option<Shard>,
        /// Repair only this defect from the queue, on the branch that it belongs to
        #[arg(long, value_name = "ID", conflicts_with_all = ["from", "test", "alerts", "timeout", "fresh", "shard"])]
        defect: Option<String>,
        /// Tell the model or the agent what you know about the cause
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = ["no_model", "replay"])]
        hint: Option<String>,
    },
    /// Prove and challenge a patch file, a branch or, by default, your uncommitted work
    Verify {
        #[command(flatten)]
        change: ChangeArguments,
        #[command(flatten)]
        run: RunArguments,
        /// Exit with 0 if the change breaks nothing and hides no failure, even if it fixes nothing
        #[arg(long)]
        check: bool,
        /// Do not ask a model to write tests that challenge the patch
        #[arg(long)]
        no_model: bool,
    },
    /// List the functions that most likely contain the cause of a failure
    Locate {
        #[command(flatten)]
        run: RunArguments,
        /// The time limit for measuring coverage and bisecting the git history [default: 120]
        #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=LONGEST_TIME))]
        budget: Option<u64>,
        /// Use only these kinds of evidence, separated by commas
        #[arg(long, value_name = "KINDS", value_delimiter = ',')]
        only: Vec<EvidenceArguments>,
    },
    /// Show exactly what Darner would send to a model, without sending it
    Context {
        /// The id of a defect in the queue [default: everything that fails now]
        #[arg(conflicts_with = "RunArguments")]
        id: Option<String>,
        #[command(flatten)]
        run: RunArguments,
        /// The most tokens that the failure and its code may take in the prompt [default: 8000]
        #[arg(long, value_parser = value_parser!(u32).range(100..=2_000_000))]
        tokens: Option<u32>,
    },
    /// Hide files from every model and agent, or list the patterns of the hidden files
    Withhold {
        /// The paths to hide, as .gitignore patterns relative to the repository's root. Give none to list the current patterns
        patterns: Vec<String>,
        /// Remove these patterns, so that models can see the files again
        #[arg(long, requires = "patterns")]
        remove: bool,
    },
    /// List this repository's open defects. Outside a repository, list those of all repositories
    Queue {
        /// List the defects of all repositories, including closed and snoozed defects
        #[arg(long)]
        all: bool,
        /// List only the defects assigned to this person. Use `me` for yourself, or `nobody` for unassigned defects
        #[arg(long, value_name = "NAME")]
        assignee: Option<String>,
        /// Print the list as Markdown, for the summary of a CI job
        #[arg(long)]
        markdown: bool,
    },
    /// Show a defect, a candidate or a log in full
    Show {
        /// The id of a defect, a candidate or a log
        id: String,
    },
    #[command(flatten)]
    Decision(DecisionCommand),
    #[command(flatten)]
    Figure(FigureCommand),
    /// Confirm that a candidate's result is right, and make a new candidate with a test for it
    Choose {
        /// The id of the candidate that gives the right result
        id: String,
    },
    /// List the examples that challenged a candidate, add them as tests, or mark one as wrong
    Examples {
        /// The candidate's id
        id: String,
        /// Make a new candidate that includes these examples as regression tests [default: all examples that the candidate passes]
        #[arg(long, num_args = 0.., value_name = "EXAMPLE")]
        add: Option<Vec<String>>,
        /// Mark the counterexample with this id as wrong. It then no longer counts against any patch for the defect
        #[arg(long, value_name = "EXAMPLE", conflicts_with = "add")]
        wrong: Option<String>,
    },
    /// Prove a candidate again, on the current code of its branch
    Prove {
        /// The candidate's id
        id: String,
    },
    /// Find other places with the mistake that a patch fixed, and suggest the same edit there
    Similar {
        /// The id of a candidate that has landed [default: use your uncommitted edits]
        id: Option<String>,
    },
    #[command(flatten)]
    Review(ReviewCommand),
    #[command(flatten)]
    Team(TeamCommand),
    /// Print evaluation cases, such as your accepted and rejected patches, for use in other tools
    Export(ExportArguments),
    /// Measure and compare models and prompts on your own past bugs
    #[command(subcommand)]
    Eval(EvalCommand),
    /// Add this repository to Darner, and check that its tests run in the sandbox
    Add {
        /// Only show the detected commands, and do not run the tests
        #[arg(long)]
        no_tests: bool,
    },
    /// Fetch the project's dependencies into Darner's cache, so that tests can run offline
    Prepare,
    /// Create a darner.toml for you to edit, with every line commented out
    Init,
    /// Give this repository's tests more access in the sandbox, or list what is already allowed
    Allow(AllowArguments),
    #[command(flatten)]
    Model(ModelCommand),
    #[command(flatten)]
    Intake(IntakeCommand),
    #[command(flatten)]
    Housekeeping(HousekeepingCommand),
    /// Print the tab completion script for a shell
    Completions {
        /// The shell that you use
        shell: clap_complete::Shell,
    },
    /// Create a small broken project and repair it. This needs no API key and no network
    Demo {
        /// The new folder in which to create the project [default: a folder in Darner's home]
        folder: Option<PathBuf>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum EvidenceArguments {
    Coverage,
    Stack,
    Calls,
    Names,
    Alerts,
    History,
}

impl From<EvidenceArguments> for Channel {
    fn from(evidence: EvidenceArguments) -> Self {
        match evidence {
            EvidenceArguments::Coverage => Self::Coverage,
            EvidenceArguments::Stack => Self::Stack,
            EvidenceArguments::Calls => Self::Calls,
            EvidenceArguments::Names => Self::Names,
            EvidenceArguments::Alerts => Self::Alerts,
            EvidenceArguments::History => Self::History,
        }
    }
}

#[derive(Args)]
pub(crate) struct RunArguments {
    /// Read the failures from this log, test report or stack trace. Use - for standard input
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The test command to run instead of the detected one
    #[arg(long, value_name = "CMD", value_parser = command)]
    test: Option<String>,
    /// A command that reproduces the defect. It must fail until the defect is fixed
    #[arg(long, value_name = "CMD", value_parser = command)]
    repro: Option<String>,
    /// Treat the alerts of the project's analysers, such as linters, as the failures
    #[arg(long)]
    alerts: bool,
    /// A commit that did not have the failure yet. Darner uses it to find the commit that caused the failure
    #[arg(long, value_name = "REV")]
    green: Option<String>,
    /// The time limit for one build or one test run
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=LONGEST_TIME))]
    timeout: Option<u64>,
    /// Run the build and tests on the unpatched code again, even if Darner has saved results for it
    #[arg(long)]
    fresh: bool,
}

#[derive(Args)]
#[group(multiple = false)]
pub(crate) struct ChangeArguments {
    /// Verify the diff in this file. Use - for standard input
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    /// Verify the changes on this branch, which must have started from the current branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
}

#[derive(Args)]
pub(crate) struct AllowArguments {
    /// Let tests use this machine's network
    #[arg(long)]
    network: bool,
    /// On macOS, let tests start servers on localhost. They can then reach every server on this Mac
    #[arg(long)]
    loopback: bool,
    /// Let tests connect to this one port on localhost
    #[arg(long = "port", value_name = "NUMBER")]
    ports: Vec<u16>,
    /// Let tests connect to this one Unix socket
    #[arg(long = "socket", value_name = "PATH")]
    sockets: Vec<PathBuf>,
    /// Pass this environment variable to the tests
    #[arg(long, value_name = "NAME")]
    env: Vec<String>,
    /// Let tests read a file or folder outside the repository
    #[arg(long, value_name = "PATH")]
    read: Vec<PathBuf>,
    /// Let tests read a file or folder that Darner normally leaves out, such as .env. The path is relative to the repository's root
    #[arg(long, value_name = "PATH")]
    include: Vec<String>,
    /// Run tests without a sandbox. They run on a private copy of the code, but can do everything that you can do
    #[arg(long)]
    no_sandbox: bool,
    /// Run template search, altered code and made-up inputs even when tests can reach outside the sandbox. Use this only if you can afford to lose the data that they can reach
    #[arg(long)]
    experiments: bool,
    /// Remove all permissions that you have given this repository
    #[arg(long)]
    reset: bool,
}

fn command(typed: &str) -> Result<String, &'static str> {
    match typed.trim() {
        "" => Err("the command is empty"),
        command => Ok(command.to_owned()),
    }
}

impl RunArguments {
    pub(crate) fn options(&self, budget: Option<u64>) -> FixOptions {
        let usual = FixOptions::default();
        FixOptions {
            signal: Signal {
                from: self.from.clone(),
                repro: self.repro.clone(),
                alerts: self.alerts,
                commit: None,
                green: self.green.clone(),
            },
            overrides: Overrides {
                test_command: self.test.clone(),
                timeout: self.timeout,
            },
            fresh: self.fresh,
            budget: budget.map(Duration::from_secs),
            ..usual
        }
    }
}

impl ChangeArguments {
    pub(crate) fn change(&self) -> Change {
        match (&self.patch, &self.branch) {
            (Some(file), _) => Change::Patch(file.clone()),
            (_, Some(branch)) => Change::Branch(branch.clone()),
            (None, None) => Change::Uncommitted,
        }
    }
}

impl AllowArguments {
    pub(crate) fn allowance(&self) -> Allowance {
        Allowance {
            reset: self.reset,
            network: self.network,
            loopback: self.loopback,
            no_sandbox: self.no_sandbox,
            experiments: self.experiments,
            ports: self.ports.clone(),
            sockets: self.sockets.clone(),
            env: self.env.clone(),
            read: self.read.clone(),
            include: self.include.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use darner_engine::Mention::{self, *};
    use darner_engine::Permission::*;

    use super::*;

    fn words_of(mention: Mention<'_>) -> Vec<String> {
        shlex::split(mention.to_string().trim_matches('`')).unwrap()
    }

    #[test]
    fn each_command_that_a_note_names_can_be_pasted() {
        let odd = ["my data/$(id); it's.csv", "-rf"];
        let permissions = [
            Any,
            Network,
            Loopback,
            Experiments,
            Port(5432),
            Variable("RATE"),
            Read(odd[0].as_ref()),
            ReadAnyFolder,
            Include(&odd),
        ];
        let others = [Prepare, Fix, Verify, Calls, Revert("02f326e2")];
        for mention in others.into_iter().chain(permissions.map(Allow)) {
            let parsed = Arguments::try_parse_from(words_of(mention));
            assert!(parsed.is_ok(), "{mention}");
        }
        let words = words_of(Allow(Include(&odd)));
        assert_eq!(words[2..], ["--include", odd[0], "--include=-rf"]);
    }
}
