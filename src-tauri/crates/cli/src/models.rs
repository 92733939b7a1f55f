//! The commands that have to do with models.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Subcommand, value_parser};
use darner_engine::{Effort, Engine, Input, Observer, Profile, Provider, Result, Role};
use serde_json::json;

use crate::answer::Answer;
use crate::intake::secret;
use crate::render;
use crate::values::{LONGEST_TIME, named};

#[derive(Subcommand)]
pub(crate) enum ModelCommand {
    /// Apply the edits in a model's reply to your files. If one edit fails, none is applied
    Apply {
        /// The file that holds the model's reply. Use - for standard input
        reply_file: PathBuf,
        /// Do not ask a model to merge a shortened snippet. Refuse the reply if Darner cannot merge it alone
        #[arg(long)]
        no_model: bool,
    },
    /// Ask the agent a question about a candidate, or ask for a change, which Darner then proves
    Revise {
        /// The candidate's id
        id: String,
        /// Your question or the change that you want, such as "fix it in the caller"
        #[arg(allow_hyphen_values = true)]
        comment: String,
        /// How long the agent may work [default: 600]
        #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=LONGEST_TIME))]
        budget: Option<u64>,
    },
    /// List, add and test models and coding agents, or give them roles
    Models {
        #[command(subcommand)]
        action: Option<Action>,
    },
    /// List the requests that Darner sent to models, with their tokens, cost and time
    Calls {
        /// List only the requests for the defect with this id [default: the latest requests of any kind]
        id: Option<String>,
    },
}

#[derive(Subcommand)]
pub(crate) enum Action {
    /// Add or replace a profile: the settings for one model on one server, or for a coding agent
    Add(Box<NewProfile>),
    /// Look for coding agents, API keys and local model servers on this machine
    Find,
    /// Make a profile the default, or choose the profile for one role
    Use {
        /// The profile's name. Leave it out to reset the role. Most roles then use the default profile
        #[arg(required_unless_present = "role")]
        profile: Option<String>,
        /// The role to set: default, sample, fill, agent, judge, apply or tidy. Without this option, the profile becomes the default
        #[arg(long, value_parser = named::<Role>)]
        role: Option<Role>,
    },
    /// Delete the profile of a model or a coding agent
    Remove {
        /// The profile's name
        profile: String,
    },
    /// Ask a model a few short questions, and report what it can do. None of your code is sent
    Test {
        /// The name of the profile to test [default: the default profile]
        profile: Option<String>,
    },
    /// Copy a prompt to a file that you can edit. Darner then uses it instead of the built-in one
    Prompt {
        /// The prompt's name, such as repair
        name: String,
    },
}

#[derive(Args)]
pub(crate) struct NewProfile {
    /// A name for the profile. A provider's name, such as anthropic or claude-code, also selects that provider
    name: String,
    /// The model's name on its server [default: the provider's default model]
    #[arg(long)]
    model: Option<String>,
    /// The provider. Hosted: openai (also for any compatible server), anthropic, gemini, deepseek, qwen, azure, openrouter or groq. Local: ollama, llamacpp, lmstudio or vllm. Coding agents: claude-code, codex, gemini-cli or acp
    #[arg(long, value_parser = named::<Provider>)]
    provider: Option<Provider>,
    /// The command that starts a coding agent. The agent must support the Agent Client Protocol (ACP)
    #[arg(long, value_name = "LINE")]
    command: Option<String>,
    /// An extra file or folder that the coding agent may read and change, such as the folder with its login
    #[arg(long = "folder", value_name = "PATH")]
    folders: Option<Vec<String>>,
    /// An extra environment variable to pass to the coding agent
    #[arg(long = "env", value_name = "NAME")]
    variables: Option<Vec<String>>,
    /// How much a reasoning model thinks: none, low, medium, high or max [default: the model decides]
    #[arg(long, value_parser = named::<Effort>)]
    effort: Option<Effort>,
    /// The URL of the model's server, such as http://127.0.0.1:8080/v1
    #[arg(long)]
    url: Option<String>,
    /// The environment variable that holds the API key
    #[arg(long, value_name = "NAME")]
    key_env: Option<String>,
    /// Read the API key from standard input, and store it in the system's keychain
    #[arg(long)]
    key_stdin: bool,
    /// The size of the model's context window. Give it if the server does not report it
    #[arg(long, value_name = "TOKENS", value_parser = value_parser!(u32).range(512..))]
    context_window: Option<u32>,
    /// The price of one million input tokens, in US dollars
    #[arg(long, requires = "output_price")]
    input_price: Option<f64>,
    /// The price of one million output tokens, in US dollars
    #[arg(long, requires = "input_price")]
    output_price: Option<f64>,
}

impl ModelCommand {
    pub(crate) fn run(
        &self,
        engine: &Engine,
        folder: &Path,
        observer: &Observer,
    ) -> Result<Answer> {
        Ok(match self {
            Self::Apply {
                reply_file,
                no_model,
            } => {
                let applied = engine.landings().apply(
                    folder,
                    Input::File(reply_file.clone()),
                    !no_model,
                    &observer.cancel,
                )?;
                Answer::new(render::applied(&applied), applied).after_writing()
            }
            Self::Revise {
                id,
                comment,
                budget,
            } => {
                let revised = engine.repairs().revise(
                    id,
                    comment,
                    budget.map(Duration::from_secs),
                    observer,
                )?;
                Answer::new(render::revised(&revised), &revised).negative_if(revised.is_unfinished)
            }
            Self::Calls { id } => {
                let calls = engine.configuration().calls(id.as_deref())?;
                Answer::new(render::calls(&calls), json!({ "calls": calls }))
            }
            Self::Models { action } => manage(engine, action.as_ref(), observer)?,
        })
    }
}

fn manage(engine: &Engine, action: Option<&Action>, observer: &Observer) -> Result<Answer> {
    let setup = match action {
        None => engine.configuration().model_setup()?,
        Some(Action::Find) => engine.configuration().find_models(&observer.cancel)?,
        Some(Action::Add(new)) => {
            let key = new.key_stdin.then(|| secret("Key")).transpose()?;
            engine
                .configuration()
                .save_profile(&new.name, new.profile(), key.as_deref())?
        }
        Some(Action::Use { profile, role }) => engine
            .configuration()
            .assign_role(role.unwrap_or(Role::Default), profile.as_deref())?,
        Some(Action::Remove { profile }) => engine.configuration().remove_profile(profile)?,
        Some(Action::Test { profile }) => {
            let abilities = engine
                .configuration()
                .test_model(profile.as_deref(), &observer.cancel)?;
            return Ok(Answer::new(render::abilities(&abilities), abilities));
        }
        Some(Action::Prompt { name }) => {
            let path = engine
                .configuration()
                .override_prompt(name)?
                .display()
                .to_string();
            let text = format!(
                "Edit {}. Delete it to get the built-in prompt back.\n",
                render::plain(&path)
            );
            return Ok(Answer::new(text, json!({ "path": path })));
        }
    };
    Ok(Answer::new(render::model_setup(&setup), setup))
}

impl NewProfile {
    fn profile(&self) -> Profile {
        let url = self.url.as_deref().map(str::trim);
        let by_name = named(&self.name).ok();
        // With a server and a model, the name is only a name. But Ollama's own address has no `/v1`.
        let is_ollamas =
            |it: &Provider| *it == Provider::Ollama && !url.is_some_and(|it| it.contains("/v1"));
        let by_name = by_name.filter(|it| url.is_none() || self.model.is_none() || is_ollamas(it));
        let provider = self
            .provider
            .or(by_name)
            .or(self.command.as_ref().map(|_| Provider::Acp));
        let absolute = |path: &String| match std::path::absolute(path) {
            Ok(whole) if !path.starts_with('~') => whole.display().to_string(),
            _ => path.clone(),
        };
        let openai = provider
            .filter(|it| *it == Provider::Openai)
            .and_then(|it| it.preset().url);
        Profile {
            provider: provider.unwrap_or_default(),
            base_url: url.or(openai).map(str::to_owned),
            model: self.model.as_deref().unwrap_or_default().trim().to_owned(),
            command: self.command.clone(),
            folders: self
                .folders
                .as_ref()
                .map(|paths| paths.iter().map(absolute).collect()),
            variables: self.variables.clone(),
            effort: self.effort,
            key_variable: self.key_env.clone(),
            context_window: self.context_window,
            input_price: self.input_price,
            output_price: self.output_price,
            ..Profile::default()
        }
    }
}
