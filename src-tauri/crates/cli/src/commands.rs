//! Each command is one call to the engine, and its answer in both forms.

use std::path::Path;

use darner_engine::{
    Candidate, Channel, Defect, Engine, ErrorCode, FixOptions, FixReport, Judgement, Observer,
    Result, Shown, Verdict,
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::arguments::{Arguments, Command};
use crate::{render, stderr};

pub(crate) struct Answer {
    pub(crate) text: String,
    /// `None` when the text is data already.
    pub(crate) json: Option<Value>,
    pub(crate) is_negative: bool,
    /// A decision was made, or a checkout was edited.
    pub(crate) has_written: bool,
}

impl Answer {
    pub(crate) fn new(text: String, data: impl Serialize) -> Self {
        Self {
            text,
            json: Some(json!(data)),
            is_negative: false,
            has_written: false,
        }
    }

    pub(crate) fn after_writing(self) -> Self {
        Self {
            has_written: true,
            ..self
        }
    }

    pub(crate) fn negative_if(self, is_negative: bool) -> Self {
        Self {
            is_negative,
            ..self
        }
    }
}

pub(crate) fn run(engine: &Engine, arguments: &Arguments, observer: &Observer) -> Result<Answer> {
    let named = arguments.repo.as_deref();
    let folder = named.unwrap_or(Path::new("."));
    Ok(match &arguments.command {
        Command::Fix {
            run,
            no_model,
            replay,
            budget,
            commit,
            shard,
        } => {
            let mut options = run.options(*budget);
            (options.use_model, options.replay) = (!no_model, *replay);
            options.signal.commit.clone_from(commit);
            options.shard = shard.unwrap_or(options.shard);
            fixed(&engine.fix(folder, &options, observer)?)
        }
        Command::Verify { change, run, check } => {
            let judge = if *check {
                Engine::check
            } else {
                Engine::verify
            };
            let Judgement { candidate, refusal } = judge(
                engine,
                folder,
                &change.change(),
                &run.options(None),
                observer,
            )?;
            match refusal {
                Some(error) => {
                    let error = error.into();
                    stderr::error(&error);
                    let mut data = json!(candidate);
                    data["error"] = json!(error);
                    Answer::new(String::new(), data).negative_if(true)
                }
                None if *check => Answer::new(render::check_of(&candidate), &candidate)
                    .negative_if(!candidate.does_no_harm()),
                None => proven(&candidate),
            }
        }
        Command::Locate { run, budget, only } => {
            let only: Vec<Channel> = only.iter().map(|&it| it.into()).collect();
            let channels = if only.is_empty() {
                &Channel::ALL[..]
            } else {
                &only
            };
            let location = engine.locate(folder, &run.options(*budget), channels, observer)?;
            Answer::new(render::location(&location), &location)
                .negative_if(location.suspects.is_empty())
        }
        Command::Context { id, run, tokens } => {
            let previews = match id {
                Some(id) => vec![engine.preview(id, *tokens)?],
                None => engine.previews(folder, &run.options(None), *tokens, observer)?,
            };
            Answer::new(render::previews(&previews), json!({ "defects": previews }))
                .negative_if(previews.is_empty())
        }
        Command::Withhold { patterns, remove } => {
            let withheld = match remove {
                true => engine.withhold(folder, &[], patterns)?,
                false => engine.withhold(folder, patterns, &[])?,
            };
            Answer::new(render::withheld(&withheld), json!({ "withheld": withheld }))
        }
        Command::Queue {
            all,
            assignee,
            markdown,
        } => {
            let defects = here_or_everywhere(named, *all, |folder| match assignee {
                Some(name) => engine.queue_of(folder, *all, &crate::team::assignee(name)),
                None => engine.queue(folder, *all),
            })?;
            let mut conflicts = here_or_everywhere(named, *all, |folder| engine.conflicts(folder))?;
            conflicts.retain(|it| defects.iter().all(|listed| listed.id != it.id));
            let text = match assignee {
                _ if *markdown => render::queue_in_markdown(&defects),
                Some(name) if defects.is_empty() => render::none_assigned(name),
                _ => render::conflicts(&conflicts) + &render::queue(&defects),
            };
            Answer::new(text, json!({ "defects": defects }))
        }
        Command::Show { id } => match engine.show(id)? {
            Shown::Defect(defect) => Answer::new(render::defect(&defect), defect),
            Shown::Candidate(candidate, defect) => {
                Answer::new(render::candidate_of(&candidate, &defect), candidate)
            }
            Shown::Log(text) => Answer::new(render::plain(&text), json!({ "text": text })),
        },
        Command::Decision(command) => command.run(engine, named, observer)?,
        Command::Choose { id } => proven(&engine.choose(id, observer)?),
        Command::Prove { id } => proven(&engine.prove_again(id, observer)?),
        Command::Similar { id } => {
            let defects = match id {
                Some(id) => engine.similar_to(id)?,
                None => engine.similar_to_edits(folder)?,
            };
            let text = match defects.is_empty() {
                true => "No other place has that pattern.\n".to_owned(),
                false => render::queue(&defects),
            };
            Answer::new(text, json!({ "defects": defects })).negative_if(defects.is_empty())
        }
        Command::Review(command) => command.run(engine, named, observer)?,
        Command::Team(command) => command.run(engine, folder, observer)?,
        Command::Export(export) => export.run(engine, named)?,
        Command::Eval(command) => command.run(engine, named, observer)?,
        Command::Add => {
            let detection = engine.detect(folder)?;
            let repository = engine.add_repository(folder)?;
            Answer::new(
                render::detection(&repository, &detection),
                json!({ "repository": repository, "detection": detection }),
            )
        }
        Command::Prepare => {
            let log = engine.prepare(folder, observer)?;
            let text = "The dependencies are in Darner's cache. Tests run offline from there.\n";
            Answer::new(
                text.to_owned() + &render::next("darner fix"),
                json!({ "log": log }),
            )
        }
        Command::Init => {
            let path = engine.init(folder)?.display().to_string();
            let text = format!(
                "Wrote {}. Take the # off each line that you need.\n",
                render::plain(&path)
            );
            Answer::new(text, json!({ "path": path }))
        }
        Command::Allow(allow) => {
            let loosened = engine.allow(folder, &allow.allowance())?;
            Answer::new(render::loosened(&loosened), json!({ "loosened": loosened }))
        }
        Command::Model(command) => command.run(engine, folder, observer)?,
        Command::Intake(command) => command.run(engine, folder, observer)?,
        Command::Housekeeping(command) => command.run(engine, named, observer)?,
        Command::Demo { folder } => {
            let repository = engine.create_demo(folder.as_deref())?;
            let options = FixOptions {
                use_model: false,
                ..FixOptions::default()
            };
            let mut answer = fixed(&engine.fix(Path::new(&repository.path), &options, observer)?);
            answer.text += &format!(
                "The sample is a git repository at {}.\n",
                render::plain(&repository.path)
            );
            answer
        }
    })
}

fn fixed(report: &FixReport) -> Answer {
    let is_mended = |defect: &Defect| {
        let best = defect
            .candidates
            .first()
            .filter(|best| best.decision.is_none());
        defect.status.is_closed() || best.is_some_and(|best| best.verdict == Verdict::Verified)
    };
    let found_nothing = !report.defects.is_empty() && !report.defects.iter().any(is_mended);
    Answer::new(render::report(report), report).negative_if(found_nothing)
}

pub(crate) fn proven(candidate: &Candidate) -> Answer {
    Answer::new(render::candidate(candidate), candidate)
        .negative_if(candidate.verdict != Verdict::Verified)
}

/// Lists the current repository; outside any, or with `all`, every one.
pub(crate) fn here_or_everywhere<T>(
    named: Option<&Path>,
    all: bool,
    list: impl Fn(Option<&Path>) -> Result<T>,
) -> Result<T> {
    if named.is_some() || all {
        return list(named);
    }
    match list(Some(Path::new("."))) {
        Err(error) if matches!(error.code, ErrorCode::NotARepository | ErrorCode::NoCommits) => {
            list(None)
        }
        listed => listed,
    }
}
