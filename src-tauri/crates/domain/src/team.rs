//! What teammates tell each other, and what a set of such records comes to in whatever order it arrived.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::{CandidateId, DecisionId, DefectId, RepositoryId};
use crate::{
    CandidateSource, Check, DAY, Decision, DecisionKind, DefectStatus, Error, Failure, Occasion,
    Proof, Repository, Reproduction, Timestamp, one_line,
};

/// For so long, a teammate's failure may only mean that they have not pulled the fix.
const TIME_TO_PULL: Timestamp = DAY;

/// A claim about one defect. It is never changed, and holds no command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeamRecord {
    pub version: u32,
    pub repository_id: RepositoryId,
    pub defect_id: DefectId,
    /// Who made it, and on which machine.
    pub author: String,
    pub machine: String,
    pub at: Timestamp,
    #[serde(flatten)]
    pub news: News,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum News {
    Defect {
        title: String,
        failures: Vec<Failure>,
        reproduction: Reproduction,
        first_seen: Timestamp,
        count: u32,
        /// Where it was last seen. Null for uncommitted work, and for a fork's.
        commit: Option<String>,
        branch: Option<String>,
        on_default_branch: bool,
    },
    Standing {
        closed_as: Option<DefectStatus>,
        merged_into: Option<DefectId>,
        /// Version 1 of the format has no such status, so it is sent as a kind of `FixedElsewhere`.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_obsolete: bool,
    },
    Proof(Box<ProvenPatch>),
    Decision {
        decision: Box<Decision>,
        /// Its place among all decisions: later than any that its author had.
        order: i64,
        /// The ids of those about this defect.
        seen: Vec<String>,
        /// For an acceptance, the text of its proof's `passing_log`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        passing: Option<String>,
    },
    Undoing {
        decision_id: DecisionId,
    },
    /// The commit of an acceptance has reached a remote.
    Pushed {
        decision_id: DecisionId,
    },
    Assignment {
        to: Option<String>,
    },
    Comment {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProvenPatch {
    pub candidate_id: CandidateId,
    pub source: CandidateSource,
    pub origin: String,
    pub summary: String,
    pub revises: Option<CandidateId>,
    /// Among its author's patches for the defect. Lower is better.
    pub position: u32,
    pub diff: String,
    pub checks: Vec<Check>,
    pub proof: Proof,
    /// Pairs of id and text. Only the first release sent any.
    pub logs: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Comment {
    pub author: String,
    pub text: String,
    pub at: Timestamp,
}

/// What the team has said of a defect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Discussion {
    pub assignee: Option<String>,
    /// Oldest first.
    pub comments: Vec<Comment>,
    /// Decisions that contradict one another, made unaware of each other. A later one settles them.
    pub conflict: Vec<Decision>,
}

/// What one exchange did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Exchanged {
    pub sent: u32,
    pub received: u32,
    /// Records that lack their defect, their patch's base or their proof so far.
    pub waiting: u32,
    /// What was set aside or withheld, and why.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct SyncState {
    pub repository: Repository,
    pub is_enabled: bool,
    pub remote: String,
    pub reference: String,
    pub follows_codeowners: bool,
    /// Whom `me` stands for.
    pub me: String,
    pub synced_at: Option<Timestamp>,
    /// Of the latest attempt.
    pub error: Option<Error>,
    /// How many records wait for code that is not here yet, or for other records.
    pub waiting: u32,
    /// Why each record that was set aside is.
    pub set_aside: Vec<String>,
}

impl TeamRecord {
    pub const VERSION: u32 = 2;

    pub fn place(&self) -> String {
        one_line(&format!("{} on {}", self.author, self.machine))
    }

    /// Null unless it is a sighting.
    pub fn occasion(&self) -> Option<Occasion> {
        let News::Defect {
            commit,
            branch,
            on_default_branch,
            ..
        } = &self.news
        else {
            return None;
        };
        Some(Occasion {
            label: self.place(),
            commit: commit.clone(),
            branch: branch.clone(),
            on_default_branch: *on_default_branch,
            at: self.at,
            ..Occasion::default()
        })
    }

    /// The id by which other records rest on it.
    pub fn cited_as(&self) -> Option<String> {
        match &self.news {
            News::Proof(patch) => Some(patch.proof.id.to_string()),
            News::Decision { decision, .. } => Some(decision.id.to_string()),
            _ => None,
        }
    }

    /// What it rests on comes first.
    pub fn rank(&self) -> u8 {
        match self.news {
            News::Defect { .. } => 0,
            News::Proof(_) => 1,
            News::Decision { .. } => 2,
            _ => 3,
        }
    }
}

/// Sorts events of several machines alike everywhere. `id` is hexadecimal.
pub fn order_of(at: Timestamp, id: &str) -> i64 {
    let part = id.get(..5).and_then(|it| i64::from_str_radix(it, 16).ok());
    at.clamp(0, (1 << 42) - 1) << 20 | part.unwrap_or_default()
}

/// One defect's records, oldest first.
pub struct Story<'a>(Vec<&'a TeamRecord>);

impl News {
    pub fn standing(closed_as: Option<DefectStatus>, merged_into: Option<DefectId>) -> Self {
        let is_obsolete = closed_as == Some(DefectStatus::Obsolete);
        Self::Standing {
            closed_as: if is_obsolete {
                Some(DefectStatus::FixedElsewhere)
            } else {
                closed_as
            },
            merged_into,
            is_obsolete,
        }
    }

    /// Of a standing.
    pub fn closed_as(&self) -> Option<DefectStatus> {
        match self {
            Self::Standing {
                is_obsolete: true, ..
            } => Some(DefectStatus::Obsolete),
            Self::Standing { closed_as, .. } => *closed_as,
            _ => None,
        }
    }
}

impl<'a> Story<'a> {
    /// Each record comes with its id.
    pub fn of(records: &'a [(String, TeamRecord)]) -> Self {
        let mut sorted = Vec::from_iter(records);
        sorted.sort_by_key(|(id, record)| (record.at, id));
        Self(sorted.into_iter().map(|it| &it.1).collect())
    }

    pub fn sightings(&self) -> impl DoubleEndedIterator<Item = &'a TeamRecord> {
        self.0
            .iter()
            .copied()
            .filter(|it| matches!(it.news, News::Defect { .. }))
    }

    /// How it is closed, and what it is a part of.
    pub fn standing(&self) -> (Option<DefectStatus>, Option<DefectId>) {
        use DefectStatus::{Dismissed, Fixed, FixedElsewhere, Obsolete};
        let (mut closed, mut whole, mut since) = (None, None, 0);
        for record in &self.0 {
            match (&record.news, closed) {
                // That it passes somewhere says less than a person has.
                (
                    News::Standing {
                        closed_as: Some(FixedElsewhere),
                        ..
                    },
                    Some(Fixed | Dismissed),
                ) => {}
                (News::Standing { merged_into, .. }, _) => {
                    (closed, whole, since) = (
                        record.news.closed_as().filter(|it| it.is_closed()),
                        merged_into.clone(),
                        record.at,
                    );
                }
                (News::Defect { .. }, Some(FixedElsewhere | Obsolete)) => closed = None,
                (
                    News::Defect {
                        on_default_branch: true,
                        ..
                    },
                    Some(Fixed),
                ) if record.at > since + TIME_TO_PULL => closed = None,
                _ => {}
            }
        }
        (closed, whole)
    }

    /// A time after all of it, for what is to supersede it whatever the clocks say.
    pub fn after(&self, now: Timestamp) -> Timestamp {
        now.max(self.0.last().map_or(0, |it| it.at + 1))
    }

    pub fn has_a_patch(&self) -> bool {
        self.0.iter().any(|it| matches!(it.news, News::Proof(_)))
    }

    /// Null when nobody has ever assigned it.
    pub fn assignment(&self) -> Option<&'a Option<String>> {
        self.0.iter().rev().find_map(|it| match &it.news {
            News::Assignment { to } => Some(to),
            _ => None,
        })
    }

    pub fn is_pushed(&self, acceptance: &DecisionId) -> bool {
        let mut all = self.0.iter();
        all.any(|it| matches!(&it.news, News::Pushed { decision_id } if decision_id == acceptance))
    }

    /// The ids of rejections of a patch that had landed without their authors knowing. What landed stands.
    pub fn overruled(&self) -> Vec<&'a str> {
        let all = self.live_decisions();
        let is_overruled = |(late, order, seen): &&Decided<'a>| {
            let had_landed = |(early, then, _): &Decided<'a>| {
                early.decision == DecisionKind::Accepted
                    && early.candidate_id == late.candidate_id
                    && then < order
                    && !seen.contains(&early.id)
            };
            late.decision == DecisionKind::Rejected && all.iter().any(had_landed)
        };
        all.iter()
            .filter(is_overruled)
            .map(|it| it.0.id.as_str())
            .collect()
    }

    pub fn discussion(&self) -> Discussion {
        let comment = |it: &&TeamRecord| match &it.news {
            News::Comment { text } => Some(Comment {
                author: one_line(&it.author),
                text: text.clone(),
                at: it.at,
            }),
            _ => None,
        };
        let live = self.live_decisions();
        let clashes = |(one, _, one_saw): &Decided<'a>, (other, _, other_saw): &Decided<'a>| {
            let contradict = match one.candidate_id == other.candidate_id {
                true => one.decision != other.decision,
                false => [one, other]
                    .iter()
                    .all(|it| it.decision == DecisionKind::Accepted),
            };
            let settles = |it: &Decided<'a>| it.2.contains(&one.id) && it.2.contains(&other.id);
            contradict
                && !one_saw.contains(&other.id)
                && !other_saw.contains(&one.id)
                && !live.iter().any(settles)
        };
        let in_conflict = live
            .iter()
            .filter(|one| live.iter().any(|other| clashes(one, other)));
        Discussion {
            assignee: self.assignment().and_then(|it| it.as_deref().map(one_line)),
            comments: self.0.iter().filter_map(comment).collect(),
            conflict: in_conflict.map(|it| it.0.clone()).collect(),
        }
    }

    fn live_decisions(&self) -> Vec<Decided<'a>> {
        let is_undone = |id: &DecisionId| {
            let mut all = self.0.iter();
            all.any(|it| matches!(&it.news, News::Undoing { decision_id } if decision_id == id))
        };
        let decided = |it: &&'a TeamRecord| match &it.news {
            News::Decision {
                decision,
                order,
                seen,
                ..
            } => Some((&**decision, *order, &seen[..])),
            _ => None,
        };
        let all = self.0.iter().filter_map(decided);
        all.filter(|it| !is_undone(&it.0.id)).collect()
    }
}

type Decided<'a> = (&'a Decision, i64, &'a [String]);

/// An assignee may be several people, as CODEOWNERS lists them. An `@` and the case do not count.
pub fn is_assigned_to(assignee: &str, person: &str) -> bool {
    let plain = |name: &str| name.trim().trim_start_matches('@').to_lowercase();
    assignee
        .split([' ', ','])
        .chain([assignee])
        .any(|it| !it.is_empty() && plain(it) == plain(person))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn obsolete_travels_in_the_words_of_version_1() {
        let sent =
            serde_json::to_string(&News::standing(Some(DefectStatus::Obsolete), None)).unwrap();
        assert!(sent.contains(r#""closed_as":"fixed_elsewhere""#), "{sent}");
        let received: News = serde_json::from_str(&sent).unwrap();
        assert_eq!(received.closed_as(), Some(DefectStatus::Obsolete));
    }
    use DefectStatus::{Dismissed, Fixed, FixedElsewhere};

    fn closed_after(events: Vec<(Timestamp, News)>) -> Option<DefectStatus> {
        let text = String::new;
        let record = |(at, news)| {
            (
                text(),
                TeamRecord {
                    version: 1,
                    repository_id: text().into(),
                    defect_id: text().into(),
                    author: text(),
                    machine: text(),
                    at,
                    news,
                },
            )
        };
        Story::of(&Vec::from_iter(events.into_iter().map(record)))
            .standing()
            .0
    }

    #[test]
    fn a_later_failure_reopens_what_only_passed_and_in_time_what_was_fixed() {
        let closed = |status| News::standing(Some(status), None);
        let seen = |on_default_branch| News::Defect {
            title: String::new(),
            failures: Vec::new(),
            reproduction: Reproduction::Real,
            first_seen: 0,
            count: 1,
            commit: None,
            branch: None,
            on_default_branch,
        };
        let late = 2 * TIME_TO_PULL;
        for (first, at, then, left) in [
            (FixedElsewhere, 2, seen(false), None),
            (FixedElsewhere, 0, seen(true), Some(FixedElsewhere)),
            (Fixed, 2, seen(true), Some(Fixed)),
            (Fixed, late, seen(false), Some(Fixed)),
            (Fixed, late, seen(true), None),
            (Fixed, 2, closed(FixedElsewhere), Some(Fixed)),
            (Dismissed, late, seen(true), Some(Dismissed)),
        ] {
            assert_eq!(
                closed_after(vec![(1, closed(first)), (at, then)]),
                left,
                "{first:?} {at}"
            );
        }
    }
}
