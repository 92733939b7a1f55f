use std::path::PathBuf;

use clap::Subcommand;
use darner_engine::{Engine, Result};
use serde_json::json;

use crate::answer::Answer;
use crate::render::evaluation as render;

#[derive(Subcommand)]
pub(crate) enum PromptCommand {
    /// List the versions of each prompt, with the results of their latest evaluation runs
    Prompts,
    /// Print a prompt's text, save a new version of it, or label a version
    Prompt {
        /// A prompt's name, such as repair, or one of its versions, such as repair@1a2b3c4d
        name: String,
        /// Save this file as a new version of the prompt. Repairs use it only after `darner eval promote`
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
        /// Give the version a name that you can use instead of its hash, as in repair@NAME
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
    },
    /// Use a version of a prompt for all repairs from now on
    Promote {
        /// The prompt's version, as `darner eval prompts` lists it
        version: String,
        /// Promote the version even if no evaluation run has results for it
        #[arg(long)]
        untested: bool,
    },
    /// Undo a prompt's last promotion, so that repairs use the previous version again
    Rollback {
        /// The prompt's name, such as repair
        name: String,
    },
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
