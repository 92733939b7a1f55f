//! The commands that share the queue with people and with other agents.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Subcommand, ValueEnum};
use darner_engine::{Address, Assignee, Engine, Observer, Result, Service, SyncChoice};

use crate::answer::Answer;
use crate::render;

#[derive(Subcommand)]
pub(crate) enum TeamCommand {
    /// Exchange defects, patches and decisions with the team, through the git remote
    Sync {
        /// Switch on sharing for this checkout, and then sync
        #[arg(long)]
        enable: bool,
        /// The git remote to sync through [default: origin]
        #[arg(long, value_name = "NAME", requires = "enable")]
        remote: Option<String>,
        /// The git ref that stores the shared data. If your host allows only branches, give a ref under refs/heads/ [default: refs/darner/team]
        #[arg(long = "ref", value_name = "REF", requires = "enable")]
        reference: Option<String>,
        /// Assign each repaired defect to the owner that the CODEOWNERS file names
        #[arg(long, value_name = "BOOL", requires = "enable", num_args = 0..=1, default_missing_value = "true")]
        codeowners: Option<bool>,
        /// Switch off sharing for this checkout, without syncing
        #[arg(long, conflicts_with = "enable")]
        disable: bool,
        /// Show the settings for sharing and the time of the last sync, without syncing
        #[arg(long, conflicts_with_all = ["enable", "disable"])]
        status: bool,
    },
    /// Exchange defects, patches and decisions with the team through a file instead of a remote
    #[command(subcommand)]
    Bundle(Bundle),
    /// Suggest verified patches in a comment on a pull or merge request
    #[command(subcommand)]
    Suggest(Suggest),
    /// Assign a defect to someone
    #[command(group = ArgGroup::new("whom").required(true))]
    Assign {
        /// The defect's id
        id: String,
        /// A handle such as @lead, or an e-mail address. Use `me` for yourself, or `nobody` to remove the assignment
        #[arg(group = "whom")]
        name: Option<String>,
        /// Assign the defect to the owner that the CODEOWNERS file names
        #[arg(long, group = "whom")]
        owners: bool,
    },
    /// Add a comment to a defect, for your team to read
    Comment {
        /// The defect's id
        id: String,
        /// The text of the comment
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Run an MCP server on standard input and output, so that a coding agent can work on defects
    Mcp,
}

#[derive(Subcommand)]
pub(crate) enum Bundle {
    /// Write this repository's defects, patches and decisions to a bundle file for a teammate
    Write {
        /// The bundle file to write
        file: PathBuf,
    },
    /// Import the defects, patches and decisions in bundle files
    Read {
        /// One or more files that `darner bundle write` made
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
}

#[derive(Subcommand)]
pub(crate) enum Suggest {
    /// Write each defect's best patch to a file, if the patch is verified on the current commit
    Write {
        /// The file to write. Give it to `darner suggest post` afterwards
        file: PathBuf,
    },
    /// Post saved patches on each open pull or merge request whose head is the commit that they fix
    Post {
        /// Files that `darner suggest write` made. With no file, Darner only withdraws the patches that it posted for an earlier commit
        files: Vec<PathBuf>,
        /// The service that hosts the pull or merge requests
        #[arg(long)]
        host: Host,
        /// The commit that the patches were verified on. Darner refuses a file for any other commit
        #[arg(long, value_name = "REV", default_value = "HEAD")]
        commit: String,
        /// The project, such as acme/shop [default: the project of the git remote]
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
        /// The URL of the server, if you host the service yourself
        #[arg(long)]
        url: Option<String>,
        /// Read the access token from this environment variable instead of the service's usual one
        #[arg(long, value_name = "NAME")]
        token_env: Option<String>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Host {
    Github,
    Gitlab,
}

impl TeamCommand {
    pub(crate) fn run(
        &self,
        engine: &Engine,
        folder: &Path,
        observer: &Observer,
    ) -> Result<Answer> {
        let exchanged = |done| -> Result<Answer> {
            let conflicts = render::conflicts(&engine.queue().conflicts(Some(folder))?);
            Ok(Answer::new(conflicts + &render::exchanged(&done), done))
        };
        let state = |state| Answer::new(render::sync_state(&state), state);
        let discussed = |defect| Answer::new(render::discussion(&defect), defect);
        Ok(match self {
            Self::Sync { disable: true, .. } => state(engine.team().switch_sync(folder, None)?),
            Self::Sync { status: true, .. } => state(engine.team().sync_state(folder)?),
            Self::Sync {
                enable,
                remote,
                reference,
                codeowners,
                ..
            } => {
                let choice = SyncChoice {
                    remote: remote.clone(),
                    reference: reference.clone(),
                    follows_codeowners: *codeowners,
                };
                enable
                    .then(|| engine.team().switch_sync(folder, Some(&choice)))
                    .transpose()?;
                exchanged(engine.team().sync(folder, observer)?)?
            }
            Self::Bundle(Bundle::Write { file }) => {
                let written = engine.team().write_bundle(folder, file)?;
                Answer::new(render::bundled(&written), written)
            }
            Self::Bundle(Bundle::Read { files }) => {
                exchanged(engine.team().read_bundles(folder, files)?)?
            }
            Self::Suggest(Suggest::Write { file }) => {
                let written = engine.team().write_suggestions(folder, file)?;
                Answer::new(render::suggestions_written(&written), written)
            }
            Self::Suggest(Suggest::Post {
                files,
                host,
                commit,
                project,
                url,
                token_env,
            }) => {
                let address = Address {
                    service: match host {
                        Host::Github => Service::Github,
                        Host::Gitlab => Service::Gitlab,
                    },
                    project: project.clone(),
                    url: url.clone(),
                    token_variable: token_env.clone(),
                };
                let (team, cancel) = (engine.team(), &observer.cancel);
                let posted = team.post_suggestions(folder, files, commit, &address, cancel)?;
                Answer::new(render::suggestions_posted(&posted), posted)
            }
            Self::Assign { id, name, .. } => {
                let assignee = name.as_deref().map_or(Assignee::Owners, assignee);
                discussed(engine.team().assign(id, &assignee)?)
            }
            Self::Comment { id, text } => discussed(engine.team().comment(id, text)?),
            Self::Mcp => crate::mcp::serve(folder).map(|()| Answer {
                has_written: false,
                text: String::new(),
                json: None,
                is_negative: false,
            })?,
        })
    }
}

pub(crate) fn assignee(typed: &str) -> Assignee {
    match typed.trim().to_lowercase().as_str() {
        "me" => Assignee::Me,
        "nobody" => Assignee::Nobody,
        _ => Assignee::Named {
            name: typed.to_owned(),
        },
    }
}
