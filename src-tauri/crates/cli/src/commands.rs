//! Each command is one call to the engine, and its answer in both forms.

use std::path::Path;

use clap::CommandFactory;
use darner_engine::{
    Channel, Defect, Engine, FixOptions, FixReport, Judgement, Observer, Repairs, Result, Shown,
    Verdict,
};
use serde_json::json;

use crate::answer::{Answer, here_or_everywhere, proven};
use crate::arguments::{Arguments, Command};
use crate::{housekeeping, render, stderr};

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
            defect,
            hint,
        } => {
            let mut options = run.options(*budget);
            (options.use_model, options.replay) = (!no_model, *replay);
            options.signal.commit.clone_from(commit);
            (options.defect, options.hint) = (defect.clone(), hint.clone());
            options.shard = shard.unwrap_or(options.shard);
            fixed(&engine.repairs().fix(folder, &options, observer)?)
        }
        Command::Verify {
            change,
            run,
            check,
            no_model,
        } => {
            let options = FixOptions {
                use_model: !no_model,
                ..run.options(None)
            };
            let judge = if *check {
                Repairs::check
            } else {
                Repairs::verify
            };
            let Judgement { candidate, refusal } = judge(
                &engine.repairs(),
                folder,
                &change.change(),
                &options,
                observer,
            )?;
            match refusal {
                Some(error) => {
                    let error = stderr::error(error);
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
            let location =
                engine
                    .repairs()
                    .locate(folder, &run.options(*budget), channels, observer)?;
            Answer::new(render::location(&location), &location)
                .negative_if(location.suspects.is_empty())
        }
        Command::Context { id, run, tokens } => {
            let previews = match id {
                Some(id) => vec![engine.repairs().preview(id, *tokens)?],
                None => engine
                    .repairs()
                    .previews(folder, &run.options(None), *tokens, observer)?,
            };
            Answer::new(render::previews(&previews), json!({ "defects": previews }))
                .negative_if(previews.is_empty())
        }
        Command::Withhold { patterns, remove } => {
            let withheld = match remove {
                true => engine.configuration().withhold(folder, &[], patterns)?,
                false => engine.configuration().withhold(folder, patterns, &[])?,
            };
            Answer::new(render::withheld(&withheld), json!({ "withheld": withheld }))
        }
        Command::Queue {
            all,
            assignee,
            markdown,
        } => {
            let unpushed =
                here_or_everywhere(named, *all, |folder| engine.landings().unpushed(folder))?;
            let defects = here_or_everywhere(named, *all, |folder| match assignee {
                Some(name) => engine
                    .team()
                    .queue_of(folder, *all, &crate::team::assignee(name)),
                None => engine.queue().queue(folder, *all),
            })?;
            let mut conflicts =
                here_or_everywhere(named, *all, |folder| engine.queue().conflicts(folder))?;
            conflicts.retain(|it| defects.iter().all(|listed| listed.id != it.id));
            let text = match assignee {
                _ if *markdown => render::queue_in_markdown(&defects),
                Some(name) if defects.is_empty() => render::none_assigned(name),
                _ => {
                    render::conflicts(&conflicts)
                        + &render::unpushed(&unpushed)
                        + &render::queue(&defects)
                }
            };
            Answer::new(text, json!({ "defects": defects }))
        }
        Command::Show { id } => match engine.queue().show(id)? {
            Shown::Defect(defect) => {
                let test = engine.queue().test_source(id)?;
                Answer::new(render::defect(&defect, test.as_ref()), defect)
            }
            Shown::Candidate(candidate, defect) => {
                let test = engine.queue().test_source(id)?;
                Answer::new(
                    render::candidate_of(&candidate, &defect, test.as_ref()),
                    candidate,
                )
            }
            Shown::Log(text) => Answer::new(render::plain(&text), json!({ "text": text })),
        },
        Command::Decision(command) => command.run(engine, named, observer)?,
        Command::Figure(command) => command.run(engine, named)?,
        Command::Choose { id } => proven(&engine.repairs().choose(id, observer)?),
        Command::Examples { id, add, wrong } => match (add, wrong) {
            (Some(chosen), _) => proven(&engine.repairs().add_examples(id, chosen, observer)?),
            (_, Some(example)) => proven(&engine.repairs().lift_example(id, example, observer)?),
            (None, None) => {
                let (id, challenge) = engine.queue().challenge_of(id)?;
                Answer::new(render::examples(&id, &challenge), &challenge)
            }
        },
        Command::Prove { id } => proven(&engine.landings().prove_again(id, observer)?),
        Command::Similar { id } => {
            let defects = match id {
                Some(id) => engine.queue().similar_to(id)?,
                None => engine.queue().similar_to_edits(folder)?,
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
        Command::Add { no_tests } => {
            let detection = engine.configuration().detect(folder)?;
            let repository = engine.configuration().add_repository(folder)?;
            let checks = match *no_tests || detection.packages.is_empty() {
                true => Vec::new(),
                false => engine.configuration().try_tests(folder, observer)?,
            };
            let checks = housekeeping::with_commands(&checks);
            Answer::new(
                render::detection(&repository, &detection, &checks),
                json!({ "repository": repository, "detection": detection, "checks": checks }),
            )
        }
        Command::Prepare => {
            let log = engine.configuration().prepare(folder, observer)?;
            let text = "The dependencies are in Darner's cache. Tests run offline from there.\n";
            Answer::new(
                text.to_owned() + &render::next("darner fix"),
                json!({ "log": log }),
            )
        }
        Command::Init => {
            let path = engine.configuration().init(folder)?.display().to_string();
            let text = format!(
                "Wrote {}. Take the # off each line that you need.\n",
                render::plain(&path)
            );
            Answer::new(text, json!({ "path": path }))
        }
        Command::Allow(allow) => {
            let loosened = engine.configuration().allow(folder, &allow.allowance())?;
            Answer::new(render::loosened(&loosened), json!({ "loosened": loosened }))
        }
        Command::Model(command) => command.run(engine, folder, observer)?,
        Command::Intake(command) => command.run(engine, folder, observer)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "darner", &mut script);
            let script = String::from_utf8_lossy(&script);
            Answer::new(script.to_string(), json!({ "script": script }))
        }
        Command::Housekeeping(command) => command.run(engine, named, observer)?,
        Command::Demo { folder } => {
            let repository = engine.configuration().create_demo(folder.as_deref())?;
            let options = FixOptions {
                use_model: false,
                ..FixOptions::default()
            };
            let mut answer = fixed(&engine.repairs().fix(
                Path::new(&repository.path),
                &options,
                observer,
            )?);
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
