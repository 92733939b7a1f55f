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
    /// Look for problems in a change, and check each one. By default, review your uncommitted work
    Review(Box<ReviewArguments>),
    /// List earlier reviews, or work with their findings (the problems that they reported)
    Findings {
        #[command(subcommand)]
        action: Option<Action>,
    },
}

#[derive(Args)]
#[command(group = ArgGroup::new("change"))]
pub(crate) struct ReviewArguments {
    /// The commit to review, or a range of commits such as main..HEAD
    #[arg(group = "change")]
    range: Option<String>,
    /// Review the diff in this file. Use - for standard input
    #[arg(long, value_name = "FILE", group = "change")]
    patch: Option<PathBuf>,
    /// Review the changes that are staged in git
    #[arg(long, group = "change")]
    staged: bool,
    /// Review the pull or merge request with this number
    #[arg(long, value_name = "NUMBER", group = "change")]
    pr: Option<u32>,
    /// Review the patch of the candidate with this id, to get a second opinion
    #[arg(long, value_name = "ID", group = "change")]
    candidate: Option<String>,
    /// Do not ask a model. Report only what the project's build, analysers and tests find
    #[arg(long)]
    no_model: bool,
    /// Report the model's findings without checking them. None of the project's code runs
    #[arg(long, conflicts_with = "no_model")]
    no_check: bool,
    /// Allow the code of a pull request from a fork to run in the sandbox
    #[arg(long, requires = "pr")]
    allow_fork: bool,
    /// Post the findings on the pull or merge request, or update Darner's earlier comments there
    #[arg(long, requires = "pr")]
    comment: bool,
    /// The test command to run instead of the detected one
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// The time limit for one build or one test run
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=LONGEST_TIME))]
    timeout: Option<u64>,
    /// Exit with 1 if a confirmed finding has at least this severity: low, medium or high. An incomplete review also exits with 1
    #[arg(long, value_name = "SEVERITY", default_value = "high", value_parser = by_name::<Gravity>)]
    fail_on: Gravity,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub(crate) struct Output {
    /// The format in which to print the review
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Also list the hidden findings, which Darner's check marked as refuted or invented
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
    /// Show an earlier review with its findings
    Show {
        /// The review's id, as `darner findings` lists it
        review: String,
        #[command(flatten)]
        output: Output,
    },
    /// Mark a finding as right or wrong. Its review then becomes an evaluation case
    #[command(group = ArgGroup::new("mark").required(true))]
    Mark {
        /// The finding's id
        finding: String,
        /// Mark the finding as a real problem
        #[arg(long, group = "mark")]
        right: bool,
        /// Mark the finding as wrong
        #[arg(long, group = "mark")]
        wrong: bool,
        /// Remove the finding's mark. If the finding came from `darner findings add`, this deletes it
        #[arg(long, group = "mark")]
        clear: bool,
    },
    /// Add a finding for a problem that a review missed
    Add {
        /// The review's id, as `darner findings` lists it
        review: String,
        /// The file and line of the problem, such as src/cart.py:12
        #[arg(value_parser = place)]
        place: (String, u32),
        /// What the problem is
        description: String,
        /// The kind of problem: security, performance, logic or style
        #[arg(long, default_value = "logic", value_parser = by_name::<Topic>)]
        category: Topic,
        /// How severe the problem is: low, medium or high
        #[arg(long, default_value = "medium", value_parser = by_name::<Gravity>)]
        severity: Gravity,
    },
    /// Add a finding to the queue as a defect, and search for a patch
    Repair {
        /// The finding's id
        finding: String,
        /// Only add the finding to the queue. `darner watch` or the window searches for a patch later
        #[arg(long)]
        later: bool,
    },
    /// Post a review's findings on its pull or merge request, or update Darner's earlier comments
    Comment {
        /// The review's id, as `darner findings` lists it
        review: String,
    },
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
