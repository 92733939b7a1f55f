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

/// Turns failing builds into patches, proves them in a sandbox, and lets you decide.
#[derive(Parser)]
#[command(
    name = "darner",
    version,
    after_help = "`darner COMMAND --help` lists the options of a command.\nExit status: 0 done, 1 a negative answer, 2 could not run, 3 done only in part."
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// A folder of the repository [default: the current one]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) repo: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Find what fails, search for patches and prove them
    Fix {
        #[command(flatten)]
        run: RunArguments,
        /// Ask no model, and start none of your agents
        #[arg(long)]
        no_model: bool,
        /// Use the model's replies from the last repair, and ask no model
        #[arg(long, conflicts_with = "no_model")]
        replay: bool,
        /// When the run ends [default: search for 120, or 600 with a model, and finish the last proof]
        #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=LONGEST_TIME))]
        budget: Option<u64>,
        /// The commit at which the failure was seen, to tell whether it is fixed already
        #[arg(long, value_name = "REV")]
        commit: Option<String>,
        /// Work on one of several shares of the defects
        #[arg(long, value_name = "I/N")]
        shard: Option<Shard>,
        /// Repair only this defect of the queue, on its own branch
        #[arg(long, value_name = "ID", conflicts_with_all = ["from", "test", "alerts", "timeout", "fresh", "shard"])]
        defect: Option<String>,
        /// Tell the model or the agent what you know about the cause
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = ["no_model", "replay"])]
        hint: Option<String>,
    },
    /// Prove and challenge a patch, a branch, or else your uncommitted work
    Verify {
        #[command(flatten)]
        change: ChangeArguments,
        #[command(flatten)]
        run: RunArguments,
        /// Exit with 0 if it breaks and masks nothing, even if it fixes nothing
        #[arg(long)]
        check: bool,
        /// Ask no model for tests that challenge the patch
        #[arg(long)]
        no_model: bool,
    },
    /// Rank the functions that may hold the cause
    Locate {
        #[command(flatten)]
        run: RunArguments,
        /// How long to measure and bisect [default: 120]
        #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=LONGEST_TIME))]
        budget: Option<u64>,
        /// Go by these kinds of evidence alone
        #[arg(long, value_name = "KINDS", value_delimiter = ',')]
        only: Vec<EvidenceArguments>,
    },
    /// Show exactly what would be sent to a model, and send nothing
    Context {
        /// A defect in the queue [default: whatever fails now]
        #[arg(conflicts_with = "RunArguments")]
        id: Option<String>,
        #[command(flatten)]
        run: RunArguments,
        /// The budget for the defect and its code [default: 8000]
        #[arg(long, value_parser = value_parser!(u32).range(100..=2_000_000))]
        tokens: Option<u32>,
    },
    /// Keep paths from ever being sent to a model; with none, list the patterns
    Withhold {
        /// As in .gitignore, from the repository's root
        patterns: Vec<String>,
        /// Let them be sent again
        #[arg(long, requires = "patterns")]
        remove: bool,
    },
    /// List the open defects of this repository, or outside one, of all
    Queue {
        /// Every repository, and closed and snoozed defects too
        #[arg(long)]
        all: bool,
        /// Only those of this person; `me` for yourself, `nobody` for the unassigned
        #[arg(long, value_name = "NAME")]
        assignee: Option<String>,
        /// As Markdown, for a CI job's summary
        #[arg(long)]
        markdown: bool,
    },
    /// Show a defect, a candidate or a log in full
    Show { id: String },
    #[command(flatten)]
    Decision(DecisionCommand),
    #[command(flatten)]
    Figure(FigureCommand),
    /// Say that a patch's result is right, and add it as a regression test
    Choose { id: String },
    /// List the examples that a candidate was challenged with, add them as tests, or call one wrong
    Examples {
        id: String,
        /// Make a new candidate that has these examples as regression tests [default: all that hold]
        #[arg(long, num_args = 0.., value_name = "EXAMPLE")]
        add: Option<Vec<String>>,
        /// Say that this example is wrong, so that it stops no patch of the defect
        #[arg(long, value_name = "EXAMPLE", conflicts_with = "add")]
        wrong: Option<String>,
    },
    /// Prove a candidate again, on the files as they are now
    Prove { id: String },
    /// Offer an edit in the other places that have the pattern it mended
    Similar {
        /// A candidate that has landed [default: your uncommitted edits]
        id: Option<String>,
    },
    #[command(flatten)]
    Review(ReviewCommand),
    #[command(flatten)]
    Team(TeamCommand),
    /// Print the cases as evaluation data
    Export(ExportArguments),
    /// Gather cases, run models and prompts on them, and compare the results
    #[command(subcommand)]
    Eval(EvalCommand),
    /// Add this repository to the window, and try its tests in the sandbox
    Add {
        /// Only show what would be run
        #[arg(long)]
        no_tests: bool,
    },
    /// Fetch the project's dependencies into Darner's cache, so that tests can run offline
    Prepare,
    /// Draft a darner.toml
    Init,
    /// Loosen this repository's sandbox; with no option, list what is allowed
    Allow(AllowArguments),
    #[command(flatten)]
    Model(ModelCommand),
    #[command(flatten)]
    Intake(IntakeCommand),
    #[command(flatten)]
    Housekeeping(HousekeepingCommand),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Create a small broken project and repair it, with no key and no network
    Demo {
        /// A new folder for it [default: one in Darner's home]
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
    /// A log, a report or a stack trace that names the failure; - for standard input
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The test command, instead of the detected one
    #[arg(long, value_name = "CMD", value_parser = command)]
    test: Option<String>,
    /// A command that fails while the defect is there
    #[arg(long, value_name = "CMD", value_parser = command)]
    repro: Option<String>,
    /// Take what the project's analysers report as the failures
    #[arg(long)]
    alerts: bool,
    /// A commit without the failure, from which to find the one that brought it
    #[arg(long, value_name = "REV")]
    green: Option<String>,
    /// The time limit of one build or test run
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=LONGEST_TIME))]
    timeout: Option<u64>,
    /// Run the baseline again, even if these files were run before
    #[arg(long)]
    fresh: bool,
}

#[derive(Args)]
#[group(multiple = false)]
pub(crate) struct ChangeArguments {
    /// A diff; - for standard input
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    /// A branch that forked from the current one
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
    /// Pass an environment variable in
    #[arg(long, value_name = "NAME")]
    env: Vec<String>,
    /// Let tests read a file or folder outside the repository
    #[arg(long, value_name = "PATH")]
    read: Vec<PathBuf>,
    /// Bring in a file or folder that is kept out, such as .env. It is given from the repository's root
    #[arg(long, value_name = "PATH")]
    include: Vec<String>,
    /// Run on a private copy, with all of your own access
    #[arg(long)]
    no_sandbox: bool,
    /// Let template search, altered code and made-up inputs reach what tests can reach. Use it only if that data may be lost
    #[arg(long)]
    experiments: bool,
    /// Withdraw all that was allowed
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
