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
    /// List the failures in a log, a test report or a stack trace, without storing them
    Parse {
        /// The log, test report or stack trace to read. Use - for standard input
        file: PathBuf,
    },
    /// Add the failures in a log, a test report or a stack trace to the queue
    Import {
        /// The log, test report or stack trace to read. Use - for standard input
        file: PathBuf,
        /// The commit at which the failures happened. Darner repairs them there instead of in your current files
        #[arg(long, value_name = "REV")]
        commit: Option<String>,
    },
    /// Connect a source of failures, such as a CI service or a log folder, to this repository
    #[command(subcommand)]
    Connect(Feed),
    /// Stop reading a source of failures. Its defects stay in the queue
    Disconnect {
        /// The source's id, as `darner sources` lists it
        id: String,
    },
    /// List the connected sources of failures, and show whether each one works
    Sources,
    /// Read all connected sources and repair their failures, until you press Ctrl-C
    Watch {
        /// Read each source once, run the waiting jobs, and then exit
        #[arg(long)]
        once: bool,
    },
    /// List the watcher's jobs, such as repairs, or cancel, retry or allow a job
    Jobs {
        #[command(subcommand)]
        action: Option<JobAction>,
    },
    /// Close a defect without fixing it. If it fails again, Darner only counts the failure
    Dismiss {
        /// The defect's id
        id: String,
    },
    /// Reopen a defect that was closed as dismissed, fixed elsewhere or obsolete
    Reopen {
        /// The defect's id
        id: String,
    },
    /// Merge several defects that have the same cause into one defect
    Merge {
        /// The ids of two or more defects
        #[arg(num_args = 2.., required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Split a defect that has several causes into separate defects
    Split {
        /// The defect's id
        id: String,
        /// The numbers of the parts that become separate defects, as `darner show` lists them [default: all parts]
        #[arg(value_name = "PART", value_parser = value_parser!(u32).range(1..))]
        parts: Vec<u32>,
    },
}

#[derive(Subcommand)]
pub(crate) enum Feed {
    /// Run the tests and analysers on each new commit or branch
    Commits {
        /// Also run the tests and analysers each time you save a file
        #[arg(long)]
        on_save: bool,
    },
    /// Read failures from a log file, or from a folder of logs and test reports
    Logs {
        /// The log file or the folder to watch
        path: PathBuf,
    },
    /// Read failed GitHub Actions jobs and code-scanning alerts
    Github(Hosted),
    /// Read failed GitLab pipelines
    Gitlab(Hosted),
    /// Read unresolved Sentry issues
    Sentry(Hosted),
}

#[derive(Args)]
pub(crate) struct Hosted {
    /// The project, such as acme/shop. It is required for Sentry [default: the project of the git remote]
    project: Option<String>,
    /// The URL of the server, if you host the service yourself
    #[arg(long)]
    url: Option<String>,
    /// Read the access token from this environment variable instead of the service's usual one
    #[arg(long, value_name = "NAME")]
    token_env: Option<String>,
    /// Read the access token from standard input, and store it in the system's keychain
    #[arg(long)]
    token_stdin: bool,
}

#[derive(Subcommand)]
pub(crate) enum JobAction {
    /// Cancel a job that is running or waiting
    Cancel {
        /// The job's id, as `darner jobs` lists it
        id: String,
    },
    /// Run a job again after it has ended
    Retry {
        /// The job's id, as `darner jobs` lists it
        id: String,
    },
    /// Allow a waiting job to run code from a fork in the sandbox. This covers only one commit
    Allow {
        /// The job's id, as `darner jobs` lists it
        id: String,
    },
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
