//! The commands that bring failures into the queue, and arrange them there.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, value_parser};
use darner_engine::{
    Address, Conclusion, Connection, Defect, Engine, Input, IoContext, Job, Observer, Result,
    Service, WatchOptions, parse,
};
use serde_json::json;

use crate::answer::Answer;
use crate::{render, stderr};

#[derive(Subcommand)]
pub(crate) enum IntakeCommand {
    /// List the failures in a log, a report or a trace; - for standard input
    Parse { file: PathBuf },
    /// Add the failures in a log, a report or a trace to the queue; - for standard input
    Import {
        file: PathBuf,
        /// Repair them at this commit, and not in the files as they are
        #[arg(long, value_name = "REV")]
        commit: Option<String>,
    },
    /// Connect a source of failures to this repository
    #[command(subcommand)]
    Connect(Feed),
    /// Stop reading a source
    Disconnect { id: String },
    /// List the sources and their health
    Sources,
    /// Read all sources and repair what they bring, until Ctrl-C
    Watch {
        /// Read each source once, run the waiting jobs, and end
        #[arg(long)]
        once: bool,
    },
    /// List the watcher's jobs, or steer one
    Jobs {
        #[command(subcommand)]
        action: Option<JobAction>,
    },
    /// Set a defect aside; its repeats are only counted
    Dismiss { id: String },
    /// Open a defect that was dismissed, fixed elsewhere or obsolete
    Reopen { id: String },
    /// Make one defect of several
    Merge {
        #[arg(num_args = 2.., required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Take parts out of a defect, each as a defect of its own
    Split {
        id: String,
        /// Their numbers in `darner show` [default: all]
        #[arg(value_name = "PART", value_parser = value_parser!(u32).range(1..))]
        parts: Vec<u32>,
    },
}

#[derive(Subcommand)]
pub(crate) enum Feed {
    /// Run the tests and analysers on each new commit or branch
    Commits {
        /// And on each save
        #[arg(long)]
        on_save: bool,
    },
    /// A log file, or a folder of logs and reports
    Logs { path: PathBuf },
    /// Failed GitHub Actions jobs, and code-scanning alerts
    Github(Hosted),
    /// Failed GitLab pipelines
    Gitlab(Hosted),
    /// Unresolved Sentry issues
    Sentry(Hosted),
}

#[derive(Args)]
pub(crate) struct Hosted {
    /// Such as acme/shop [default, but for Sentry: that of the git remote]
    project: Option<String>,
    /// A server of your own
    #[arg(long)]
    url: Option<String>,
    /// The environment variable that holds the token, if not the usual one
    #[arg(long, value_name = "NAME")]
    token_env: Option<String>,
    /// Read a token from standard input, and keep it in the system's keychain
    #[arg(long)]
    token_stdin: bool,
}

#[derive(Subcommand)]
pub(crate) enum JobAction {
    /// Stop a job, or take it out of the queue
    Cancel { id: String },
    /// Queue a job that is over once more
    Retry { id: String },
    /// Let a fork's commit run in the sandbox
    Allow { id: String },
}

impl IntakeCommand {
    pub(crate) fn run(
        &self,
        engine: &Engine,
        folder: &Path,
        observer: &Observer,
    ) -> Result<Answer> {
        let defects = |defects: Vec<Defect>| {
            Answer::new(render::queue(&defects), json!({ "defects": defects }))
        };
        let defect =
            |defect: Defect| Answer::new(render::queue(std::slice::from_ref(&defect)), defect);
        let job = |job: Job| Answer::new(render::jobs(std::slice::from_ref(&job)), job);
        Ok(match self {
            Self::Parse { file } => {
                let reading = parse(file)?;
                Answer::new(render::reading(&reading), &reading)
                    .negative_if(reading.conclusion == Conclusion::NotUnderstood)
            }
            Self::Import { file, commit } => {
                let imported =
                    engine
                        .intake()
                        .import(folder, Input::File(file.clone()), commit.as_deref())?;
                Answer::new(render::imported(&imported), &imported)
                    .negative_if(imported.conclusion == Conclusion::NotUnderstood)
            }
            Self::Connect(feed) => {
                let source =
                    engine
                        .intake()
                        .connect_source(folder, feed.connection()?, &observer.cancel)?;
                Answer::new(
                    render::sources(std::slice::from_ref(&source)) + &render::next("darner watch"),
                    source,
                )
            }
            Self::Disconnect { id } => {
                let source = engine.intake().disconnect(id)?;
                Answer::new(
                    format!(
                        "Disconnected: {}. Its defects stay.\n",
                        render::plain(&source.name)
                    ),
                    source,
                )
            }
            Self::Sources => {
                let sources = engine.intake().sources()?;
                Answer::new(render::sources(&sources), json!({ "sources": sources }))
            }
            Self::Watch { once } => {
                engine
                    .watcher()
                    .watch(WatchOptions { once: *once }, observer)?;
                let (defects, sources) = (
                    engine.queue().queue(None, false)?,
                    engine.intake().sources()?,
                );
                let is_troubled = *once
                    && sources
                        .iter()
                        .any(|source| source.health.failures_in_a_row > 0);
                Answer::new(
                    render::queue(&defects),
                    json!({ "defects": defects, "sources": sources }),
                )
                .negative_if(is_troubled)
            }
            Self::Jobs { action } => match action {
                Some(JobAction::Cancel { id }) => job(engine.queue().cancel_job(id)?),
                Some(JobAction::Retry { id }) => job(engine.queue().retry_job(id)?),
                Some(JobAction::Allow { id }) => job(engine.queue().allow_job(id)?),
                None => {
                    let jobs = engine.queue().jobs()?;
                    Answer::new(render::jobs(&jobs), json!({ "jobs": jobs }))
                }
            },
            Self::Dismiss { id } => defect(engine.queue().dismiss(id)?),
            Self::Reopen { id } => defect(engine.queue().reopen(id)?),
            Self::Merge { ids } => defect(engine.queue().merge(ids)?),
            Self::Split { id, parts } => {
                let positions: Vec<_> = parts.iter().map(|number| *number as usize - 1).collect();
                defects(engine.queue().split(id, &positions)?)
            }
        })
    }
}

impl Feed {
    fn connection(&self) -> Result<Connection> {
        let (service, hosted) = match self {
            Self::Commits { on_save } => return Ok(Connection::Commits { on_save: *on_save }),
            Self::Logs { path } => {
                return Ok(Connection::Logs {
                    path: std::path::absolute(path).at(path)?,
                });
            }
            Self::Github(hosted) => (Service::Github, hosted),
            Self::Gitlab(hosted) => (Service::Gitlab, hosted),
            Self::Sentry(hosted) => (Service::Sentry, hosted),
        };
        Ok(Connection::Hosted {
            address: Address {
                service,
                project: hosted.project.clone(),
                url: hosted.url.clone(),
                token_variable: hosted.token_env.clone(),
            },
            token: hosted.token_stdin.then(|| secret("Token")).transpose()?,
        })
    }
}

/// From standard input, and unseen when that is a terminal.
pub(crate) fn secret(name: &str) -> Result<String> {
    let typed = match std::io::stdin().is_terminal() {
        true => {
            let terminal = stderr::terminal();
            let asked = terminal.write_str(&format!("{name}: "));
            asked.and_then(|()| terminal.read_secure_line())
        }
        false => std::io::read_to_string(std::io::stdin()),
    };
    typed.at(Path::new("standard input"))
}
