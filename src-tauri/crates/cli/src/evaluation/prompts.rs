use std::path::PathBuf;

use clap::Subcommand;
use darner_engine::{Engine, Result};
use serde_json::json;

use crate::answer::Answer;
use crate::render::evaluation as render;

#[derive(Subcommand)]
pub(crate) enum PromptCommand {
    /// List the prompts' versions, with the results of their latest runs
    Prompts,
    /// Print a prompt's text, or keep a new version of it
    Prompt {
        /// A name, or a version
        name: String,
        /// Keep this file as a version; repairs do not use it until it is promoted
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
        /// Give the version a name, which can then stand in place of its hash
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
    },
    /// Make a version the one that repairs use
    Promote {
        /// As `darner eval prompts` lists it
        version: String,
        /// Even though no run has results for it
        #[arg(long)]
        untested: bool,
    },
    /// Go back to the version that a prompt's last promotion replaced
    Rollback { name: String },
}

impl PromptCommand {
    pub(super) fn run(&self, engine: &Engine) -> Result<Answer> {
        let in_use = |prompt: darner_engine::KeptPrompt| {
            Answer::new(format!("Repairs now use {}.\n", prompt.version), prompt)
        };
        Ok(match self {
            Self::Prompts => {
                let prompts = engine.evaluations().prompt_versions()?;
                Answer::new(
                    render::prompts(&prompts, &engine.evaluations().evals()?),
                    json!({ "prompts": prompts }),
                )
            }
            Self::Prompt {
                name,
                save: None,
                label: None,
            } => {
                let prompt = engine.evaluations().prompt_version(name)?;
                Answer::new(crate::render::plain(&prompt.text), prompt)
            }
            Self::Prompt { name, save, label } => {
                let mut prompt = match save {
                    Some(file) => engine.evaluations().save_prompt_file(name, file)?,
                    None => engine.evaluations().prompt_version(name)?,
                };
                if let Some(label) = label {
                    prompt = engine.evaluations().label_prompt(&prompt.version, label)?;
                }
                let next =
                    crate::render::next(&format!("darner eval run --prompt {}", prompt.version));
                Answer::new(
                    format!(
                        "Kept as {} ({}).\n{next}",
                        prompt.version,
                        crate::render::plain(&prompt.label)
                    ),
                    prompt,
                )
            }
            Self::Promote { version, untested } => {
                in_use(engine.evaluations().promote_prompt(version, *untested)?)
            }
            Self::Rollback { name } => in_use(engine.evaluations().roll_back_prompt(name)?),
        })
    }
}
