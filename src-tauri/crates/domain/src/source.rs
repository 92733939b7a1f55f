use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::SourceId;
use crate::{Error, Repository, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Service {
    Github,
    Gitlab,
    Sentry,
}

/// A project on a hosted service.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Hosted {
    pub service: Service,
    /// The root of its API.
    pub url: String,
    /// `owner/name`, `group/name` or `organisation/project`.
    pub project: String,
    /// The environment variable that may hold the token, in place of the keychain.
    pub token_variable: String,
}

/// Where failures come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Feed {
    /// The checkout itself: each new commit or branch, and by choice each save.
    Commits {
        on_save: bool,
    },
    /// A log file, or a folder of logs and reports.
    Logs {
        path: String,
    },
    Hosted(Hosted),
}

/// A feed that is connected to a checkout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Source {
    pub id: SourceId,
    pub repository: Repository,
    pub name: String,
    pub feed: Feed,
    pub health: Health,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Health {
    /// When it was last read, with or without success.
    pub checked_at: Option<Timestamp>,
    /// Reads that have failed since the last one that worked.
    pub failures_in_a_row: u32,
    /// Kept after it recovers.
    pub last_error: Option<Error>,
    pub last_error_at: Option<Timestamp>,
    /// It is left alone until then, as the service asked.
    pub paused_until: Option<Timestamp>,
    /// What the latest thing that arrived came to, in a sentence.
    pub latest: Option<String>,
}

/// Where, when and at which commit something was seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Occasion {
    /// The job, file or issue, for a person.
    pub label: String,
    pub url: Option<String>,
    pub commit: Option<String>,
    /// What CI really ran for a pull request: `commit`, merged into its target.
    pub merge_commit: Option<String>,
    pub branch: Option<String>,
    /// Production counts as the default branch.
    pub on_default_branch: bool,
    pub from_fork: bool,
    pub at: Timestamp,
}

/// A defect's repeats in one place, such as a CI job of one branch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Sighting {
    /// The latest.
    pub occasion: Occasion,
    pub count: u32,
    /// That place has passed since.
    pub cleared: bool,
    /// Paths that could mean several files.
    pub notes: Vec<String>,
}

impl Sighting {
    /// Those that read alike, as the parts of one defect do, become one.
    pub fn by_place(newest_first: Vec<Self>) -> Vec<Self> {
        let place = |it: &Self| {
            (
                it.cleared,
                Occasion {
                    at: 0,
                    ..it.occasion.clone()
                },
            )
        };
        let mut places: Vec<Self> = Vec::new();
        for sighting in newest_first {
            let own = place(&sighting);
            match places
                .iter_mut()
                .find(|it| it.occasion.label == own.1.label && place(it) == own)
            {
                Some(known) => {
                    known.count = known.count.saturating_add(sighting.count);
                    let mut notes = sighting.notes;
                    notes.retain(|it| !known.notes.contains(it));
                    known.notes.extend(notes);
                }
                None => places.push(sighting),
            }
        }
        places
    }
}

impl Service {
    pub fn name(self) -> &'static str {
        match self {
            Self::Github => "GitHub",
            Self::Gitlab => "GitLab",
            Self::Sentry => "Sentry",
        }
    }
}

impl Feed {
    pub fn name(&self) -> String {
        match self {
            Self::Commits { on_save: false } => "New commits".to_owned(),
            Self::Commits { on_save: true } => "New commits and saves".to_owned(),
            Self::Logs { path } => format!("Logs in {path}"),
            Self::Hosted(hosted) => format!("{} {}", hosted.service.name(), hosted.project),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sightings_in_one_place_are_added_up_under_the_newest() {
        let seen = |label: &str, at, count, cleared| Sighting {
            occasion: Occasion {
                label: label.to_owned(),
                at,
                ..Occasion::default()
            },
            count,
            cleared,
            notes: vec![label.to_owned()],
        };
        let all = vec![
            seen("a", 4, 1, false),
            seen("b", 3, 1, false),
            seen("a", 2, 2, false),
            seen("a", 1, 1, true),
        ];
        assert_eq!(
            Sighting::by_place(all),
            [
                seen("a", 4, 3, false),
                seen("b", 3, 1, false),
                seen("a", 1, 1, true)
            ]
        );
    }
}
