//! The commands that count the results.

use std::path::Path;

use clap::{Subcommand, ValueEnum};
use darner_engine::{Basis, Dimension, Engine, Result, insights_csv};
use serde_json::json;

use crate::answer::{Answer, here_or_everywhere};
use crate::render;

#[derive(Subcommand)]
pub(crate) enum FigureCommand {
    /// Show how many defects Darner fixed, how fast and at what cost, and where it failed
    Insights {
        /// How many weeks to report on, ending with the current week
        #[arg(long, value_name = "N", default_value_t = 4)]
        weeks: u16,
        /// Count the defects of all repositories
        #[arg(long)]
        all: bool,
        /// Print CSV, with one figure in each row
        #[arg(long, conflicts_with = "json")]
        csv: bool,
    },
    /// Show detailed rates, such as how many patches were verified, accepted or reverted
    Metrics {
        /// How to group the figures. `kind` is the kind of failure, and `source` is what made the patch
        #[arg(long, value_enum, default_value_t = By::Source)]
        by: By,
        /// Count only defects first seen in the week of this date or later, such as 2026-01-31
        #[arg(long, value_name = "DATE")]
        since: Option<String>,
        /// Count the defects of all repositories
        #[arg(long)]
        all: bool,
        /// Print CSV, with one figure in each row
        #[arg(long, conflicts_with = "json")]
        csv: bool,
        /// List the defects that this figure counts, such as adoption or too-broad
        #[arg(long, value_name = "FIGURE", conflicts_with = "csv")]
        behind: Option<String>,
        /// With --behind, list only the defects in this group, such as one model's name with --by model
        #[arg(long, value_name = "NAME", requires = "behind")]
        group: Option<String>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum By {
    Repository,
    Week,
    Kind,
    Source,
    Model,
    Prompt,
}

impl FigureCommand {
    /// `named` is the repository that was asked for, if any.
    pub(crate) fn run(&self, engine: &Engine, named: Option<&Path>) -> Result<Answer> {
        Ok(match self {
            Self::Insights { weeks, all, csv } => {
                let insights = here_or_everywhere(named, *all, |folder| {
                    engine.queue().insights(folder, *weeks)
                })?;
                let text = match csv {
                    true => insights_csv(&insights),
                    false => render::insights(&insights),
                };
                Answer::new(text, insights)
            }
            Self::Metrics {
                by,
                since,
                all,
                behind: Some(figure),
                group,
                ..
            } => {
                let basis = Basis::of(figure, group.clone().map(|it| (by.dimension(), it)))?;
                let ids = here_or_everywhere(named, *all, |folder| {
                    engine
                        .queue()
                        .defects_behind(folder, &basis, since.as_deref())
                })?;
                let defects = ids
                    .iter()
                    .map(|id| engine.queue().defect(&id.clone().into()))
                    .collect::<Result<Vec<_>>>()?;
                let text = if defects.is_empty() {
                    "No defect counts towards that.\n".to_owned()
                } else {
                    render::queue(&defects)
                };
                Answer::new(text, json!({ "defects": defects }))
            }
            Self::Metrics {
                by,
                since,
                all,
                csv,
                ..
            } => {
                let metrics = here_or_everywhere(named, *all, |folder| {
                    engine
                        .queue()
                        .metrics(folder, by.dimension(), since.as_deref())
                })?;
                Answer::new(
                    if *csv {
                        render::metrics_csv(&metrics)
                    } else {
                        render::metrics(&metrics)
                    },
                    metrics,
                )
            }
        })
    }
}

impl By {
    fn dimension(self) -> Dimension {
        match self {
            Self::Repository => Dimension::Repository,
            Self::Week => Dimension::Week,
            Self::Kind => Dimension::Kind,
            Self::Source => Dimension::Source,
            Self::Model => Dimension::Model,
            Self::Prompt => Dimension::Prompt,
        }
    }
}
