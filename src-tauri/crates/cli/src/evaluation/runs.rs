use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use darner_engine::{
    Engine, Error, ErrorCode, EvalRequest, EvalState, Observer, Pipeline, Portion, Redacted,
    Result, Shard, Standing, Trend,
};
use serde_json::json;

use super::cases::Choice;
use crate::answer::Answer;
use crate::render::evaluation as render;
use crate::values::named as by_name;

#[derive(Subcommand)]
pub(crate) enum RunCommand {
    /// Repair each case again and score the results. The same command continues an interrupted run
    Run(Box<RunArguments>),
    /// Continue an evaluation run or one shard of it, and retry its skipped trials
    Resume {
        /// The run's id or name
        run: String,
        #[command(flatten)]
        part: Part,
    },
    /// Stop an evaluation run, even one that was started in another terminal or in the window
    Stop {
        /// The run's id or name
        run: String,
    },
    /// List the evaluation runs
    Runs,
    /// Combine the result files of a run that was divided with --shard
    Merge {
        /// The result files that the shards wrote with --out
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// Write the combined results to this file
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Compare two evaluation runs bug by bug. Exit with 1 if the second run shows a regression
    Compare {
        /// The run to compare against. Give its id, its name, a prompt version that it tested, or a result file
        baseline: String,
        /// The new run. Give its id, its name, a prompt version that it tested, or a result file
        candidate: String,
        /// Exit with 1 unless the new run is strictly better, which means better on all three compared rates
        #[arg(long)]
        strict: bool,
    },
    /// Show a table with each bug's result in each of the given runs
    Grid {
        /// The runs to show. For each, give its id, its name, a prompt version that it tested, or a result file
        #[arg(required = true)]
        runs: Vec<String>,
        /// Show only the bugs whose result got better from the first run to the last
        #[arg(long)]
        better: bool,
        /// Show only the bugs whose result got worse from the first run to the last
        #[arg(long)]
        worse: bool,
    },
    /// Record whether a trial's patch behaves like the fix that a person committed or accepted
    #[command(group = clap::ArgGroup::new("label").required(true))]
    Agree {
        /// The trial's id, as `darner eval grid` lists it
        trial: String,
        /// Record that the patch behaves like the human fix
        #[arg(long, group = "label")]
        same: bool,
        /// Record that the patch behaves differently from the human fix
        #[arg(long, group = "label")]
        different: bool,
    },
}

#[derive(Args)]
pub(crate) struct RunArguments {
    #[command(flatten)]
    choice: Choice,
    /// The method to measure. For repairs: model-free, sampling, agent, or full for all three. For reviews: review or model-free-review [default: full, or model-free if no model is set up]
    #[arg(long, value_parser = by_name::<Pipeline>)]
    pipeline: Option<Pipeline>,
    /// Use this model profile for every role [default: each role's current profile]
    #[arg(long, value_name = "PROFILE")]
    model: Option<String>,
    /// Use this version of a prompt, as in repair@1a2b3c4d, or read a prompt from a file, as in repair=new.md.jinja
    #[arg(long, value_name = "VERSION")]
    prompt: Vec<String>,
    /// How many times to repair each bug, up to 20 [default: 1]
    #[arg(long, value_name = "N")]
    repeats: Option<u32>,
    /// The time limit for each search for a patch [default: 120, or 600 with a model]
    #[arg(long, value_name = "SECONDS")]
    budget: Option<u32>,
    /// Ask the model of this profile whether each patch behaves like the human fix
    #[arg(long, value_name = "PROFILE")]
    judge: Option<String>,
    /// Run imported cases even if you have loosened the sandbox. Their code and commands come from the imported file
    #[arg(long)]
    trust_imported: bool,
    /// A name for the run, which other commands accept instead of its id
    #[arg(long)]
    name: Option<String>,
    /// Only show how many trials the run would have, and what it may cost
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    part: Part,
}

#[derive(Args)]
pub(crate) struct Part {
    /// Divide the bugs into N parts, and run only part I, as in 2/4
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write the results to this file, for `darner eval merge` or `darner eval compare`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl RunCommand {
    pub(super) fn run(
        &self,
        engine: &Engine,
        named: Option<&Path>,
        observer: &Observer,
    ) -> Result<Answer> {
        Ok(match self {
            Self::Run(arguments) => {
                let request = arguments.request(engine)?;
                let (request, estimate) = arguments.choice.with(named, |cases| {
                    let request = EvalRequest {
                        cases,
                        ..request.clone()
                    };
                    (engine.evaluations().estimate_eval(&request)).map(|it| (request, it))
                })?;
                if arguments.dry_run {
                    return Ok(Answer::new(format!("{}\n", estimate.summary), estimate));
                }
                crate::stderr::note(&Redacted::text(&estimate.summary));
                let run = engine.evaluations().begin_eval(&request)?;
                arguments.part.work(engine, &run.id, false, observer)?
            }
            Self::Resume { run, part } => part.work(engine, run, true, observer)?,
            Self::Stop { run } => {
                let text = match engine.evaluations().eval_report(run)?.state {
                    EvalState::Running => "It stops now, and keeps its finished trials.\n",
                    _ => "It is not running.\n",
                };
                engine.evaluations().stop_eval(run)?;
                Answer::new(text.to_owned(), engine.evaluations().eval_report(run)?)
            }
            Self::Runs => {
                let runs = engine.evaluations().evals()?;
                Answer::new(render::runs(&runs), json!({ "runs": runs }))
            }
            Self::Merge { files, out } => {
                let report = engine.evaluations().merge_evals(files)?;
                out.iter()
                    .try_for_each(|file| engine.evaluations().write_eval(&report.run.id, file))?;
                Answer::new(render::report(&report), &report)
                    .negative_if(report.done < report.planned)
            }
            Self::Compare {
                baseline,
                candidate,
                strict,
            } => {
                let (baseline, candidate) = (run_of(engine, baseline)?, run_of(engine, candidate)?);
                let comparison = engine.evaluations().compare_evals(&baseline, &candidate)?;
                let falls_short = *strict && comparison.standing != Standing::StrictlyBetter;
                Answer::new(render::comparison(&comparison), &comparison)
                    .negative_if(comparison.is_regression || falls_short)
            }
            Self::Grid {
                runs,
                better,
                worse,
            } => {
                let runs = runs.iter().map(|typed| run_of(engine, typed));
                let mut grid = engine
                    .evaluations()
                    .eval_grid(&runs.collect::<Result<Vec<_>>>()?)?;
                grid.rows.retain(|it| match it.trend {
                    Some(Trend::Better) => *better || !worse,
                    Some(Trend::Worse) => *worse || !better,
                    _ => !better && !worse,
                });
                Answer::new(render::grid(&grid), grid)
            }
            Self::Agree { trial, same, .. } => {
                let detail = engine.evaluations().label_trial(trial, *same)?;
                Answer::new(render::agreement(&detail.trial), detail.trial)
            }
        })
    }
}

/// A file of results is read in, and stands for its run.
fn run_of(engine: &Engine, typed: &str) -> Result<String> {
    let report = match Path::new(typed).is_file() {
        true => engine.evaluations().merge_evals(&[typed.into()]),
        false => engine
            .evaluations()
            .eval_report(typed)
            .map_err(|error| match error.code {
                ErrorCode::NotFound => Error {
                    message: format!(
                        "`{typed}` is no file, and no run's id, name or prompt version."
                    ),
                    next_step: "Check the path; `darner eval runs` lists the runs.".to_owned(),
                    ..error
                },
                _ => error,
            }),
    };
    report.map(|it| it.run.id.to_string())
}

impl RunArguments {
    fn request(&self, engine: &Engine) -> Result<EvalRequest> {
        let version = |typed: &String| match typed.split_once('=') {
            Some((name, file)) => Ok(engine
                .evaluations()
                .save_prompt_file(name, Path::new(file))?
                .version),
            None => Ok(typed.clone()),
        };
        Ok(EvalRequest {
            cases: Default::default(),
            pipeline: self.pipeline,
            model: self.model.clone(),
            prompts: self.prompt.iter().map(version).collect::<Result<_>>()?,
            repeats: self.repeats,
            budget: self.budget,
            judge: self.judge.clone(),
            trust_imported: self.trust_imported,
            name: self.name.clone(),
        })
    }
}

impl Part {
    fn work(
        &self,
        engine: &Engine,
        run: &str,
        with_skipped: bool,
        observer: &Observer,
    ) -> Result<Answer> {
        let portion = Portion {
            shard: self.shard.unwrap_or(Shard::WHOLE),
            with_skipped,
        };
        let report = engine.evaluations().continue_eval(run, portion, observer)?;
        self.out
            .iter()
            .try_for_each(|file| engine.evaluations().write_eval(&report.run.id, file))?;
        let ran_nothing = report.scores.bugs == 0 && report.done > 0;
        let was_stopped = observer.cancel.is_requested();
        let text = match self.shard {
            Some(shard) => render::shard_report(&report, shard, was_stopped),
            None => render::report(&report),
        };
        Ok(Answer::new(text, report).negative_if(ran_nothing || was_stopped))
    }
}
