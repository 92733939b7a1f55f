//! The commands that have to do with evaluation.

mod cases;
mod prompts;
mod runs;

use std::path::Path;

pub(crate) use cases::ExportArguments;
use clap::Subcommand;
use darner_engine::{Engine, ErrorCode, Observer, Result};

use crate::answer::Answer;
use crate::render::evaluation as render;

#[derive(Subcommand)]
pub(crate) enum EvalCommand {
    #[command(flatten)]
    Cases(cases::CaseCommand),
    #[command(flatten)]
    Runs(runs::RunCommand),
    #[command(flatten)]
    Prompts(prompts::PromptCommand),
    /// Show an evaluation run, a case, or a trial (one attempt at one bug) with its transcript
    Show {
        /// The id of a run, a trial or a case
        id: String,
    },
}

impl EvalCommand {
    pub(crate) fn run(
        &self,
        engine: &Engine,
        named: Option<&Path>,
        observer: &Observer,
    ) -> Result<Answer> {
        match self {
            Self::Cases(command) => command.run(engine, named, observer),
            Self::Runs(command) => command.run(engine, named, observer),
            Self::Prompts(command) => command.run(engine),
            Self::Show { id } => show(engine, id),
        }
    }
}

fn show(engine: &Engine, id: &str) -> Result<Answer> {
    let kinds: [&dyn Fn() -> Result<Answer>; 3] = [
        &|| {
            engine
                .evaluations()
                .eval_report(id)
                .map(|it| Answer::new(render::report(&it), it))
        },
        &|| {
            engine
                .evaluations()
                .trial(id)
                .map(|it| Answer::new(render::trial(&it), it))
        },
        &|| {
            engine
                .evaluations()
                .case(id)
                .map(|it| Answer::new(render::case(&it), it))
        },
    ];
    let mut found = kinds.iter().map(|it| it());
    found
        .find(|it| {
            it.as_ref()
                .err()
                .is_none_or(|it| it.code != ErrorCode::NotFound)
        })
        .unwrap_or_else(|| {
            Err(darner_engine::Error::new(
                ErrorCode::NotFound,
                format!("`{id}` is not the id of exactly one run, trial or case."),
                "`darner eval runs`, `darner eval grid` and `darner eval cases` list the ids.",
            ))
        })
}
