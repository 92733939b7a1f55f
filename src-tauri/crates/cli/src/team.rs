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
        /// Opt this checkout in first
        #[arg(long)]
        enable: bool,
        /// [default: origin]
        #[arg(long, value_name = "NAME", requires = "enable")]
        remote: Option<String>,
        /// For a host that allows only branches, give one under refs/heads/ [default: refs/darner/team]
        #[arg(long = "ref", value_name = "REF", requires = "enable")]
        reference: Option<String>,
        /// Assign each repaired defect by CODEOWNERS
        #[arg(long, value_name = "BOOL", requires = "enable", num_args = 0..=1, default_missing_value = "true")]
        codeowners: Option<bool>,
        /// Opt out, and exchange nothing
        #[arg(long, conflicts_with = "enable")]
        disable: bool,
        /// Show how it stands, and exchange nothing
        #[arg(long, conflicts_with_all = ["enable", "disable"])]
        status: bool,
    },
    /// Carry the same records in a file
    #[command(subcommand)]
    Bundle(Bundle),
    /// Offer verified patches in a comment on a pull request
    #[command(subcommand)]
    Suggest(Suggest),
    /// Give a defect to someone
    #[command(group = ArgGroup::new("whom").required(true))]
    Assign {
        id: String,
        /// A handle or an address; `me` for yourself, `nobody` to take it back
        #[arg(group = "whom")]
        name: Option<String>,
        /// Whom CODEOWNERS names
        #[arg(long, group = "whom")]
        owners: bool,
    },
    /// Say something about a defect to the team
    Comment {
        id: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Serve this repository's defects to a coding agent, on standard input and output
    Mcp,
}

#[derive(Subcommand)]
pub(crate) enum Bundle {
    /// Write all of this repository's records
    Write { file: PathBuf },
    /// Take records in
    Read {
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
}

#[derive(Subcommand)]
pub(crate) enum Suggest {
    /// Write the patches that are verified on the current commit to a file
    Write { file: PathBuf },
    /// Post the patches of such files on each open request whose head is their commit
    Post {
        /// With none, it only withdraws the patches for an earlier commit
        files: Vec<PathBuf>,
        /// Where the requests are
        #[arg(long)]
        host: Host,
        /// The commit that the patches must be for
        #[arg(long, value_name = "REV", default_value = "HEAD")]
        commit: String,
        /// Such as acme/shop [default: that of the git remote]
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
        /// A server of your own
        #[arg(long)]
        url: Option<String>,
        /// The environment variable that holds the token, if not the usual one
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
