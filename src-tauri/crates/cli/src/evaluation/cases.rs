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
    /// List the evaluation cases. A case is a patch with a label, such as accepted
    Cases {
        #[command(flatten)]
        choice: Choice,
        /// List the cases that measure reviews, instead of those that measure repairs
        #[arg(long, conflicts_with_all = ["split", "decision"])]
        reviews: bool,
    },
    /// Make cases from the bug fixes in the git history, and prove the fixes that include a test
    Mine {
        /// Only collect the fixes, and do not prove them in the sandbox
        #[arg(long)]
        no_proof: bool,
        /// Collect at most this many fixes, starting with the newest
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// Look only at commits from this day or later, such as 2026-01-31
        #[arg(long, value_name = "DATE")]
        since: Option<String>,
    },
    /// Check whether sampled mined commits are real fixes. Without a terminal, only list them
    Sample {
        /// Take the sample from all repositories
        #[arg(long)]
        all: bool,
    },
    /// Record whether a commit that `darner eval mine` found is a real bug fix
    #[command(group = clap::ArgGroup::new("label").required(true))]
    Label {
        /// The id of the commit's case, as `darner eval sample` lists it
        id: String,
        /// Label the commit as a bug fix
        #[arg(long, group = "label")]
        fix: bool,
        /// Label the commit as not a bug fix
        #[arg(long, group = "label")]
        not_a_fix: bool,
    },
    /// Make a case from a fix that you already have. Run this while your files still have the bug
    Add {
        /// The file that holds the fix as a diff. Use - for standard input
        #[arg(long, value_name = "FILE")]
        patch: PathBuf,
        /// The name of the set to put the case in [default: added]
        #[arg(long, value_name = "NAME")]
        set: Option<String>,
        /// A title for the case [default: made from the failure]
        #[arg(long)]
        title: Option<String>,
        /// The split to put the case in: dev, test, gap or blind [default: chosen by its repository and date]
        #[arg(long, value_parser = by_name::<Split>)]
        split: Option<Split>,
        /// The day on which the fix was made, such as 2026-01-31 [default: today]
        #[arg(long, value_name = "DATE")]
        date: Option<String>,
        /// The test command to run instead of the detected one
        #[arg(long, value_name = "CMD")]
        test: Option<String>,
    },
    /// Import cases from a JSON Lines file that `darner export` wrote
    Import {
        /// The file to import. Use - for standard input
        file: PathBuf,
    },
    /// Show how the bugs are divided into splits, and any leaks or near-duplicates between splits
    Splits,
}

#[derive(Args)]
pub(crate) struct Choice {
    /// Include the cases of all repositories
    #[arg(long)]
    all: bool,
    /// Include only the cases in this set: decisions, mined, added or a set of your own. Review cases are in marks or starter
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
    /// Include only cases from this day or later, such as 2026-01-31
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Include only cases from this day or earlier, such as 2026-03-31
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Include only cases with these decisions, separated by commas: accepted, rejected, reverted or edited
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = by_name::<Label>)]
    decision: Vec<Label>,
    /// Include only the cases in this split: dev, test, gap or blind
    #[arg(long, value_parser = by_name::<Split>)]
    split: Option<Split>,
}

#[derive(Args)]
pub(crate) struct ExportArguments {
    /// The output format: jsonl, swe-bench, pairs or csv
    #[arg(long, default_value = "jsonl", value_parser = by_name::<ExportFormat>)]
    format: ExportFormat,
    /// Print the cases that measure reviews, instead of those that measure repairs. The format is JSON Lines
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
