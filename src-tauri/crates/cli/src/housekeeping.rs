//! The commands for settings, disk use, this machine's health, and what the queue lists.

use std::path::Path;
use std::time::Duration;

use clap::Subcommand;
use darner_engine::{Checkup, Engine, Observer, Result};
use serde_json::json;

use crate::answer::{Answer, here_or_everywhere};
use crate::render;

#[derive(Subcommand)]
pub(crate) enum HousekeepingCommand {
    /// Hide defects from the queue for some time
    Snooze {
        /// The ids of one or more defects
        #[arg(required = true)]
        ids: Vec<String>,
        /// How long to hide the defects, in hours, days or weeks, such as 4h, 3d or 2w
        #[arg(long = "for", value_name = "TIME", default_value = "1d", value_parser = span)]
        span: Duration,
        /// End the snooze, and show the defects in the queue again
        #[arg(long, conflicts_with = "span")]
        wake: bool,
    },
    /// List or change settings, such as cost limits, risk rules and this repository's test command
    Settings {
        /// The setting to change, such as caps.day_cost. Leave it out to list the settings
        #[arg(requires = "change")]
        key: Option<String>,
        /// The setting's new value
        #[arg(group = "change", allow_hyphen_values = true)]
        value: Option<String>,
        /// Restore the setting's default value
        #[arg(long, group = "change", requires = "key")]
        reset: bool,
    },
    /// Show how much disk space Darner's data uses, or free some of it
    Disk {
        /// Delete the caches and the downloaded dependencies. Also delete the snapshots that no decision, case, review or waiting patch needs
        #[arg(long)]
        clean: bool,
    },
    /// Check git, Darner's data, the sandbox, toolchains, tests, models and sources, and suggest fixes
    Doctor {
        /// Do not run the project's tests
        #[arg(long)]
        no_tests: bool,
    },
    /// Stop watching and listing this repository, and delete its unneeded snapshots. Its records stay
    Remove,
}

fn span(typed: &str) -> std::result::Result<Duration, &'static str> {
    let typed = typed.trim().to_lowercase();
    let (amount, unit) = typed.split_at(typed.find(|it: char| !it.is_ascii_digit()).unwrap_or(0));
    let hours = match unit.trim().trim_end_matches('s') {
        "h" | "hour" => Some(1),
        "d" | "day" => Some(24),
        "w" | "week" => Some(7 * 24),
        _ => None,
    };
    let (amount, hours) = amount
        .parse::<u32>()
        .ok()
        .zip(hours)
        .ok_or("give a whole number of hours, days or weeks, such as 4h")?;
    Ok(Duration::from_secs(u64::from(amount) * hours * 60 * 60))
}

impl HousekeepingCommand {
    /// `named` is the repository that was asked for, if any.
    pub(crate) fn run(
        &self,
        engine: &Engine,
        named: Option<&Path>,
        observer: &Observer,
    ) -> Result<Answer> {
        Ok(match self {
            Self::Snooze { ids, span, wake } => {
                let until = engine.queue().snooze(ids, Some(*span).filter(|_| !wake))?;
                Answer::new(
                    render::snoozed(ids.len(), until),
                    json!({ "snoozed_until": until }),
                )
            }
            Self::Settings { key, value, .. } => {
                let changes = key.iter().map(|it| (it.clone(), value.clone())).collect();
                let mut settings = here_or_everywhere(named, false, |folder| match key {
                    Some(_) => engine.configuration().configure(folder, &changes),
                    None => engine.configuration().settings(folder),
                })?;
                settings.retain(|it| key.as_ref().is_none_or(|key| *key == it.key));
                Answer::new(render::settings(&settings), json!({ "settings": settings }))
            }
            Self::Disk { clean } => {
                let freed = clean.then(|| engine.maintenance().clean_up()).transpose()?;
                let parts = engine.maintenance().disk_use();
                Answer::new(
                    render::disk_use(&parts, freed),
                    json!({ "parts": parts, "freed": freed }),
                )
            }
            Self::Doctor { no_tests } => {
                let checks = here_or_everywhere(named, false, |folder| {
                    engine.configuration().doctor(folder, !no_tests, observer)
                })?;
                checked(&checks)
            }
            Self::Remove => {
                let repository = engine
                    .configuration()
                    .remove_repository(named.unwrap_or(Path::new(".")))?;
                let text = format!(
                    "{} is no longer watched or listed. `darner add` lists it again.\n",
                    render::plain(&repository.name)
                );
                Answer::new(text, json!({ "repository": repository }))
            }
        })
    }
}

pub(crate) fn with_commands(checks: &[Checkup]) -> Vec<Checkup> {
    let mut checks = checks.to_vec();
    for check in &mut checks {
        if let (Some(step), Some(remedy)) = (&mut check.next_step, check.remedy) {
            *step += &format!(" {}", remedy.command());
        }
    }
    checks
}

pub(crate) fn checked(checks: &[Checkup]) -> Answer {
    let checks = with_commands(checks);
    Answer::new(render::checkups(&checks), json!({ "checks": checks }))
        .negative_if(checks.iter().any(|it| it.is_problem))
}
