use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use console::Key;
use darner_engine::{
    CaseFilter, Engine, ExportFormat, KnownFix, Label, MineOptions, Observer, Overrides, Redacted,
    Result, Split,
};

use crate::answer::{Answer, here_or_everywhere};
use crate::render::evaluation as render;
use crate::stderr;
use crate::values::named as by_name;

#[derive(Subcommand)]
pub(crate) enum CaseCommand {
    /// List the cases
    Cases {
        #[command(flatten)]
        choice: Choice,
        /// Those of review
        #[arg(long, conflicts_with_all = ["split", "decision"])]
        reviews: bool,
    },
    /// Find the fixes in this repository's history, and prove those that bring a test
    Mine {
        /// Leave out the sandbox
        #[arg(long)]
        no_proof: bool,
        /// Stop at so many fixes, the newest first
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// From this day on, as in 2026-01-31
        #[arg(long, value_name = "DATE")]
        since: Option<String>,
    },
    /// Check a sample of the mined commits: one key each on a terminal, and elsewhere a list
    Sample {
        /// Every repository
        #[arg(long)]
        all: bool,
    },
    /// Say whether a mined commit is a fix
    #[command(group = clap::ArgGroup::new("label").required(true))]
    Label {
        id: String,
        #[arg(long, group = "label")]
        fix: bool,
        #[arg(long, group = "label")]
        not_a_fix: bool,
    },
    /// Make a case of a fix that you have, for the files as they are now
    Add {
        /// A diff; - for standard input
        #[arg(long, value_name = "FILE")]
        patch: PathBuf,
        /// The set to put it in [default: added]
        #[arg(long, value_name = "NAME")]
        set: Option<String>,
        #[arg(long)]
        title: Option<String>,
        /// dev, test, gap or blind [default: by its repository and date]
        #[arg(long, value_parser = by_name::<Split>)]
        split: Option<Split>,
        /// The day of the fix [default: today]
        #[arg(long, value_name = "DATE")]
        date: Option<String>,
        /// The test command, instead of the detected one
        #[arg(long, value_name = "CMD")]
        test: Option<String>,
    },
    /// Read cases that `darner export` wrote as JSON Lines
    Import {
        /// - for standard input
        file: PathBuf,
    },
    /// Show the splits, with their leaks and near-duplicates
    Splits,
}

#[derive(Args)]
pub(crate) struct Choice {
    /// Every repository
    #[arg(long)]
    all: bool,
    /// decisions, mined, or a set of your own
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
    /// From this day on, as in 2026-01-31
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Up to and including this day
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Any of accepted, rejected, reverted and edited
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = by_name::<Label>)]
    decision: Vec<Label>,
    /// dev, test, gap or blind
    #[arg(long, value_parser = by_name::<Split>)]
    split: Option<Split>,
}

#[derive(Args)]
pub(crate) struct ExportArguments {
    /// jsonl, swe-bench, pairs or csv
    #[arg(long, default_value = "jsonl", value_parser = by_name::<ExportFormat>)]
    format: ExportFormat,
    /// The cases of review, as JSON Lines
    #[arg(long, conflicts_with_all = ["format", "split", "decision"])]
    reviews: bool,
    #[command(flatten)]
    choice: Choice,
}

impl Choice {
    pub(super) fn with<T>(
        &self,
        named: Option<&Path>,
        work: impl Fn(CaseFilter) -> Result<T>,
    ) -> Result<T> {
        here_or_everywhere(named, self.all, |folder| {
            work(CaseFilter {
                repository: folder.map(|it| it.to_string_lossy().into_owned()),
                set: self.set.clone(),
                since: self.since.clone(),
                until: self.until.clone(),
                decisions: self.decision.clone(),
                split: self.split,
            })
        })
    }
}

impl ExportArguments {
    pub(crate) fn run(&self, engine: &Engine, named: Option<&Path>) -> Result<Answer> {
        let exported = self.choice.with(named, |filter| match self.reviews {
            true => engine.evaluations().export_review_cases(&filter, None),
            false => engine.evaluations().export_cases(&filter, self.format),
        })?;
        for note in &exported.notes {
            stderr::note(&Redacted::text(note));
        }
        Ok(Answer {
            has_written: false,
            text: exported.text,
            json: None,
            is_negative: false,
        })
    }
}

impl CaseCommand {
    pub(super) fn run(
        &self,
        engine: &Engine,
        named: Option<&Path>,
        observer: &Observer,
    ) -> Result<Answer> {
        let folder = named.unwrap_or(Path::new("."));
        Ok(match self {
            Self::Cases {
                choice,
                reviews: true,
            } => {
                let cases =
                    choice.with(named, |filter| engine.evaluations().review_cases(&filter))?;
                Answer::new(
                    render::review_cases(&cases),
                    serde_json::json!({ "cases": cases }),
                )
            }
            Self::Cases { choice, .. } => {
                let listing = choice.with(named, |filter| engine.evaluations().cases(&filter))?;
                Answer::new(render::cases(&listing), listing)
            }
            Self::Mine {
                no_proof,
                limit,
                since,
            } => {
                let options = MineOptions {
                    since: since.clone(),
                    limit: *limit,
                    skip_proofs: *no_proof,
                };
                let mined = engine.evaluations().mine(folder, &options, observer)?;
                Answer::new(render::mined(&mined), mined)
            }
            Self::Sample { all } => {
                let sample = || {
                    here_or_everywhere(named, *all, |folder| engine.evaluations().sample(folder))
                };
                if std::io::stdin().is_terminal() && std::io::stdout().is_terminal() {
                    check_by_key(engine, &sample()?.waiting)?;
                }
                let sample = sample()?;
                Answer::new(render::sample(&sample), sample)
            }
            Self::Label { id, fix, .. } => {
                engine.evaluations().label_case(id, *fix)?;
                let sample =
                    here_or_everywhere(named, false, |folder| engine.evaluations().sample(folder))?;
                Answer::new(render::precision(&sample), sample)
            }
            Self::Add {
                patch,
                set,
                title,
                split,
                date,
                test,
            } => {
                let fix = KnownFix {
                    patch: patch.clone(),
                    set: set.clone(),
                    title: title.clone(),
                    split: *split,
                    date: date.clone(),
                    overrides: Overrides {
                        test_command: test.clone(),
                        timeout: None,
                    },
                };
                let row = engine.evaluations().add_case(folder, &fix, observer)?;
                Answer::new(render::rows(std::slice::from_ref(&row)), row)
            }
            Self::Import { file } => {
                let import = engine.evaluations().import_cases(file)?;
                Answer::new(render::import(import), import)
            }
            Self::Splits => {
                let report = engine.evaluations().splits()?;
                Answer::new(render::splits(&report), report)
            }
        })
    }
}

fn check_by_key(engine: &Engine, waiting: &[darner_engine::Case]) -> Result<()> {
    let terminal = stderr::terminal();
    for (number, case) in (1..).zip(waiting) {
        drop(terminal.write_line(&format!(
            "\n{}{number} of {}: does it fix a defect? y yes, n no, s skip, q quit",
            render::case(case),
            waiting.len()
        )));
        loop {
            match terminal.read_key() {
                Ok(Key::Char(key @ ('y' | 'n'))) => {
                    engine.evaluations().label_case(&case.id, key == 'y')?
                }
                Ok(Key::Char('s')) => {}
                Ok(Key::Char('q') | Key::Escape | Key::Unknown) | Err(_) => return Ok(()),
                Ok(_) => continue,
            }
            break;
        }
    }
    Ok(())
}
