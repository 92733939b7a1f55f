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
    /// Edit the working tree from a model's reply, all or nothing
    Apply {
        /// - for standard input
        reply_file: PathBuf,
        /// Refuse a snippet that only a model could merge
        #[arg(long)]
        no_model: bool,
    },
    /// Ask about a candidate, or have it changed and proven again
    Revise {
        id: String,
        #[arg(allow_hyphen_values = true)]
        comment: String,
        /// How long the agent may work [default: 600]
        #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=LONGEST_TIME))]
        budget: Option<u64>,
    },
    /// List, add, assign and test models
    Models {
        #[command(subcommand)]
        action: Option<Action>,
    },
    /// List what models were asked, with tokens, cost and time
    Calls {
        /// A defect [default: any]
        id: Option<String>,
    },
}

#[derive(Subcommand)]
pub(crate) enum Action {
    /// Add or replace a profile: one model on one server, or a coding agent
    Add(Box<NewProfile>),
    /// Look for agents, keys and local servers on this machine
    Find,
    /// Give a role to a profile; with no profile, back to the default one
    Use {
        #[arg(required_unless_present = "role")]
        profile: Option<String>,
        /// default, sample, fill, agent, judge, apply or tidy
        #[arg(long, value_parser = named::<Role>)]
        role: Option<Role>,
    },
    /// Delete a profile
    Remove { profile: String },
    /// Ask a few short questions, and say what the model can do
    Test { profile: Option<String> },
    /// Copy a prompt to where your edits override it
    Prompt { name: String },
}

#[derive(Args)]
pub(crate) struct NewProfile {
    /// Any name. That of a provider, such as anthropic or claude-code, also chooses the provider
    name: String,
    /// The model's name on its server [default: the provider's usual one]
    #[arg(long)]
    model: Option<String>,
    /// openai (also any compatible server), anthropic, gemini, deepseek, qwen, azure, openrouter, groq; ollama, llamacpp, lmstudio, vllm; claude-code, codex, gemini-cli or acp
    #[arg(long, value_parser = named::<Provider>)]
    provider: Option<Provider>,
    /// What starts an agent that speaks the Agent Client Protocol
    #[arg(long, value_name = "LINE")]
    command: Option<String>,
    /// A further file or folder that the agent may read and change, such as that of its login
    #[arg(long = "folder", value_name = "PATH")]
    folders: Option<Vec<String>>,
    /// A further environment variable that the agent gets
    #[arg(long = "env", value_name = "NAME")]
    variables: Option<Vec<String>>,
    /// How hard it reasons: none, low, medium, high or max [default: the model's own]
    #[arg(long, value_parser = named::<Effort>)]
    effort: Option<Effort>,
    /// The server, such as http://127.0.0.1:8080/v1
    #[arg(long)]
    url: Option<String>,
    /// The environment variable that holds the key
    #[arg(long, value_name = "NAME")]
    key_env: Option<String>,
    /// Read a key from standard input, and keep it in the system's keychain
    #[arg(long)]
    key_stdin: bool,
    /// If the server does not say
    #[arg(long, value_name = "TOKENS", value_parser = value_parser!(u32).range(512..))]
    context_window: Option<u32>,
    /// For a million tokens
    #[arg(long, requires = "output_price")]
    input_price: Option<f64>,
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
        // With a server and a model, the name is only a name.
        let by_name = by_name.filter(|_| url.is_none() || self.model.is_none());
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
