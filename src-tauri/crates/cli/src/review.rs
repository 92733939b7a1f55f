//! The commands that review a change, and that act on its findings.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, Subcommand, ValueEnum, value_parser};
use darner_engine::{
    Engine, Gravity, Mark, MissedFinding, Observer, Overrides, Redacted, Result, Review,
    ReviewOptions, Reviewed, Topic,
};
use serde_json::json;

use crate::answer::{Answer, here_or_everywhere};
use crate::values::{LONGEST_TIME, named as by_name};
use crate::{render, stderr};

#[derive(Subcommand)]
pub(crate) enum ReviewCommand {
    /// Review a change, and check each finding; with no change named, your uncommitted work
    Review(Box<ReviewArguments>),
    /// List the reviews, or act on their findings
    Findings {
        #[command(subcommand)]
        action: Option<Action>,
    },
}

#[derive(Args)]
#[command(group = ArgGroup::new("change"))]
pub(crate) struct ReviewArguments {
    /// A commit, or a range such as main..HEAD
    #[arg(group = "change")]
    range: Option<String>,
    /// A diff; - for standard input
    #[arg(long, value_name = "FILE", group = "change")]
    patch: Option<PathBuf>,
    /// What is staged
    #[arg(long, group = "change")]
    staged: bool,
    /// A pull or merge request
    #[arg(long, value_name = "NUMBER", group = "change")]
    pr: Option<u32>,
    /// One of Darner's own patches, for a second opinion
    #[arg(long, value_name = "ID", group = "change")]
    candidate: Option<String>,
    /// Report only what the project's build, analysers and tests find
    #[arg(long)]
    no_model: bool,
    /// Run nothing, and report the model's findings unchecked
    #[arg(long, conflicts_with = "no_model")]
    no_check: bool,
    /// Run a fork's code in the sandbox
    #[arg(long, requires = "pr")]
    allow_fork: bool,
    /// Comment on the request, or bring earlier comments up to date
    #[arg(long, requires = "pr")]
    comment: bool,
    /// The test command, instead of the detected one
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// The time limit of one build or test run
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=LONGEST_TIME))]
    timeout: Option<u64>,
    /// Exit with 1 for a confirmed finding this severe: low, medium or high
    #[arg(long, value_name = "SEVERITY", default_value = "high", value_parser = by_name::<Gravity>)]
    fail_on: Gravity,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub(crate) struct Output {
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Also list the findings that the check took out
    #[arg(long)]
    hidden: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

#[derive(Subcommand)]
pub(crate) enum Action {
    /// Show a review again
    Show {
        review: String,
        #[command(flatten)]
        output: Output,
    },
    /// Say whether a finding is right, which makes its review an evaluation case
    #[command(group = ArgGroup::new("mark").required(true))]
    Mark {
        finding: String,
        #[arg(long, group = "mark")]
        right: bool,
        #[arg(long, group = "mark")]
        wrong: bool,
        /// Take the mark off
        #[arg(long, group = "mark")]
        clear: bool,
    },
    /// Add a problem that the review missed
    Add {
        review: String,
        /// As in src/cart.py:12
        #[arg(value_parser = place)]
        place: (String, u32),
        description: String,
        /// security, performance, logic or style
        #[arg(long, default_value = "logic", value_parser = by_name::<Topic>)]
        category: Topic,
        #[arg(long, default_value = "medium", value_parser = by_name::<Gravity>)]
        severity: Gravity,
    },
    /// Send a finding to the repair queue, and search for a fix
    Repair {
        finding: String,
        /// Leave the search to `darner watch` or the window
        #[arg(long)]
        later: bool,
    },
    /// Comment on a reviewed request, or bring earlier comments up to date
    Comment { review: String },
}

fn place(typed: &str) -> std::result::Result<(String, u32), &'static str> {
    let read = |(file, line): (&str, &str)| Some((file.to_owned(), line.trim().parse().ok()?));
    typed
        .rsplit_once(':')
        .and_then(read)
        .ok_or("give a file and a line, as in src/cart.py:12")
}

impl ReviewCommand {
    pub(crate) fn run(
        &self,
        engine: &Engine,
        named: Option<&Path>,
        observer: &Observer,
    ) -> Result<Answer> {
        let action = match self {
            Self::Review(arguments) => {
                return arguments.run(engine, named.unwrap_or(Path::new(".")), observer);
            }
            Self::Findings { action } => action,
        };
        Ok(match action {
            None => {
                let reviews =
                    here_or_everywhere(named, false, |folder| engine.reviews().reviews(folder))?;
                Answer::new(render::reviews(&reviews), json!({ "reviews": reviews }))
            }
            Some(Action::Show { review, output }) => {
                output.answer(engine, &engine.reviews().review_by_id(review)?)?
            }
            Some(Action::Mark {
                finding,
                right,
                wrong,
                ..
            }) => {
                let finding = engine.reviews().mark_finding(
                    finding,
                    right
                        .then_some(Mark::Right)
                        .or(wrong.then_some(Mark::Wrong)),
                )?;
                Answer::new(render::finding(&finding), finding)
            }
            Some(Action::Add {
                review,
                place: (file, line),
                description,
                category,
                severity,
            }) => {
                let missed = MissedFinding {
                    file: file.clone(),
                    line: *line,
                    category: *category,
                    severity: *severity,
                    description: description.clone(),
                };
                let finding = engine.reviews().add_finding(review, &missed)?;
                Answer::new(render::finding(&finding), finding)
            }
            Some(Action::Repair { finding, later }) => {
                let defect = engine.reviews().repair_finding(finding, !later, observer)?;
                Answer::new(render::defect(&defect, None), &defect)
                    .negative_if(defect.status == darner_engine::DefectStatus::NoFix)
            }
            Some(Action::Comment { review }) => {
                let posted = engine
                    .reviews()
                    .comment_on_request(review, &observer.cancel)?;
                Answer::new(render::posted(posted), posted)
            }
        })
    }
}

impl ReviewArguments {
    fn run(&self, engine: &Engine, folder: &Path, observer: &Observer) -> Result<Answer> {
        let named = [
            self.range.clone().map(|range| Reviewed::Range { range }),
            self.patch.clone().map(|file| Reviewed::Patch { file }),
            self.staged.then_some(Reviewed::Staged),
            self.pr.map(|number| Reviewed::Request { number }),
            self.candidate.clone().map(|id| Reviewed::Candidate { id }),
        ];
        let options = ReviewOptions {
            no_model: self.no_model,
            no_check: self.no_check,
            allow_fork: self.allow_fork,
            overrides: Overrides {
                test_command: self.test.clone(),
                timeout: self.timeout,
            },
        };
        let review = engine.reviews().review(
            folder,
            &named
                .into_iter()
                .flatten()
                .next()
                .unwrap_or(Reviewed::Uncommitted),
            &options,
            observer,
        )?;
        if self.comment {
            let posted = engine
                .reviews()
                .comment_on_request(&review.id, &observer.cancel)?;
            stderr::note(&Redacted::text(&render::posted(posted)));
        }
        Ok(self
            .output
            .answer(engine, &review)?
            .negative_if(review.blocks(self.fail_on)))
    }
}

impl Output {
    fn answer(&self, engine: &Engine, review: &Review) -> Result<Answer> {
        let text = match self.format {
            Format::Text => return Ok(Answer::new(render::review(review, self.hidden), review)),
            Format::Json => format!("{:#}\n", json!(review)),
            Format::Sarif => engine.reviews().review_sarif(&review.id)?,
        };
        Ok(Answer {
            has_written: false,
            text,
            json: None,
            is_negative: false,
        })
    }
}
