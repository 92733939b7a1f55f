use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::{DefectId, RunId};
use crate::symptoms::Symptoms;
use crate::{
    Breakage, Candidate, Failure, Job, Landed, Question, Repository, Sighting, Spend, Suspect,
    Timestamp, Verdict,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DefectStatus {
    /// A patch awaits a decision.
    NeedsReview,
    Running,
    /// A job for it waits in the queue.
    Queued,
    NoFix,
    /// A patch was accepted onto another branch, or as a request or a file. Merging it is up to a person.
    Accepted,
    /// A patch was accepted, and is on the defect's branch.
    Fixed,
    /// Its own test or check passed, without a patch from here.
    FixedElsewhere,
    /// Nothing reports it any more, though it was not seen to pass. Its branch is gone, for example.
    Obsolete,
    /// A person set it aside, and its repeats are only counted.
    Dismissed,
}

/// Whether anything is being done about a defect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Idle,
    Waiting,
    Running,
}

/// What became of a failure when it was run here, before any search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Reproduction {
    #[default]
    NotRun,
    Real,
    Flaky,
    Environmental,
    AlreadyFixed,
    NotReproduced,
}

/// What the latest search for a fix did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Search {
    /// Candidates that were run.
    pub tried: u32,
    /// Those that made the failure go away.
    pub removed_failure: u32,
    /// Of those, the ones that broke another test.
    pub broke_other_tests: u32,
    pub seconds: f64,
    /// Of `tried`, the templates' edits.
    #[serde(default)]
    pub screened: u32,
    /// Spent on screening templates, summed over the cores.
    #[serde(default)]
    pub screening_seconds: f64,
    /// Why it ended or never began, and what to do next.
    pub notes: Vec<String>,
    /// Set for a crash that none of the project's tests shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub crash_test: Option<CrashTest>,
    /// Set if it never began for lack of something that the user can allow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub wanted: Option<Wanted>,
}

/// What tests need, and the sandbox gives them only with the user's consent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Wanted {
    /// Paths of the checkout.
    pub include: Vec<String>,
    pub env: Vec<String>,
    pub ports: Vec<u16>,
}

/// A test that Darner wrote from a crash's trace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CrashTest {
    /// Where it belongs. The file may be new.
    pub file: String,
    pub code: String,
    /// It was seen to fail as the crash did. If not, it is a draft for a person to complete.
    pub shows_the_crash: bool,
}

/// The code of a failing test.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct TestSource {
    pub file: String,
    pub first_line: u32,
    pub code: String,
    /// Where it fails, if a frame says so.
    pub failing_line: Option<u32>,
}

/// Failures with one cause, and the patches for them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Defect {
    pub id: DefectId,
    pub repository: Repository,
    pub status: DefectStatus,
    pub title: String,
    /// Null for a patch that was brought when nothing failed.
    pub failure: Option<Failure>,
    /// Every test that fails because of it.
    pub tests: Vec<String>,
    pub reproduction: Reproduction,
    pub suspects: Vec<Suspect>,
    /// Null unless a green commit is known.
    pub breakage: Option<Breakage>,
    pub search: Search,
    /// On models.
    pub spend: Spend,
    /// Best first.
    pub candidates: Vec<Candidate>,
    /// Null unless undecided, verified candidates are known to disagree.
    pub question: Option<Question>,
    /// Its first candidate raises no question, so it may be accepted in bulk.
    #[serde(default)]
    pub is_clear_cut: bool,
    /// The patch that was accepted last.
    pub landed: Option<Landed>,
    /// Its accepted patch is in a commit that has not been seen on a remote. That may be a teammate's.
    #[serde(default)]
    pub is_unpushed: bool,
    /// It has no candidate here, since a teammate's patch is for code that has not been pulled.
    #[serde(default)]
    pub awaits_pull: bool,
    /// How often it was seen, in all places.
    pub count: u32,
    /// Newest first.
    pub sightings: Vec<Sighting>,
    /// The latest job for it.
    pub job: Option<Job>,
    /// The titles of the parts that it can be split into.
    pub parts: Vec<String>,
    pub discussion: crate::Discussion,
    /// Set while a person has put it off.
    pub snoozed_until: Option<Timestamp>,
    pub first_seen: Timestamp,
    pub last_seen: Timestamp,
}

/// A row of the queue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DefectSummary {
    pub id: DefectId,
    pub repository: Repository,
    pub status: DefectStatus,
    pub title: String,
    pub headline: String,
    /// The best candidate's.
    pub verdict: Option<Verdict>,
    /// That verdict comes from another machine.
    pub is_claim: bool,
    /// Null with no patch, and for a moment after its patches have changed for the first time.
    pub lead: Option<crate::Lead>,
    pub assignee: Option<String>,
    /// It is assigned to the user.
    pub is_mine: bool,
    /// A landed patch for it has raised an alarm.
    pub is_alarmed: bool,
    pub is_unpushed: bool,
    /// Teammates have decided differently.
    pub has_conflict: bool,
    /// Its job would run a fork's code.
    pub needs_consent: bool,
    /// Set while a person has put it off.
    pub snoozed_until: Option<Timestamp>,
    pub count: u32,
    pub first_seen: Timestamp,
    pub last_seen: Timestamp,
}

impl Activity {
    pub fn of(is_running: bool, is_waiting: bool) -> Self {
        match (is_running, is_waiting) {
            (true, _) => Self::Running,
            (_, true) => Self::Waiting,
            _ => Self::Idle,
        }
    }
}

impl DefectStatus {
    /// `undecided` is the best verdict among the candidates that nobody has decided on.
    pub fn of(closed_as: Option<Self>, activity: Activity, undecided: Option<Verdict>) -> Self {
        match (closed_as, undecided) {
            (Some(closed), _) => closed,
            _ if activity == Activity::Running => Self::Running,
            (_, None | Some(Verdict::Rejected)) if activity == Activity::Waiting => Self::Queued,
            (_, None | Some(Verdict::Rejected)) => Self::NoFix,
            _ => Self::NeedsReview,
        }
    }

    /// An alarm about a landed patch needs a person, even with no other patch to offer.
    pub fn or_alarmed(self, is_alarmed: bool) -> Self {
        match self {
            Self::NoFix | Self::Queued | Self::FixedElsewhere | Self::Obsolete if is_alarmed => {
                Self::NeedsReview
            }
            other => other,
        }
    }

    /// A patch that was only handed on for merging has not fixed the defect's branch.
    pub fn or_handed_on(self, is_handed_on: bool) -> Self {
        match self {
            Self::Fixed if is_handed_on => Self::Accepted,
            other => other,
        }
    }

    pub fn is_closed(self) -> bool {
        matches!(
            self,
            Self::Accepted | Self::Fixed | Self::FixedElsewhere | Self::Obsolete | Self::Dismissed
        )
    }
}

/// A defect without its candidates.
#[derive(Clone, Debug)]
pub struct DefectRecord {
    pub id: DefectId,
    pub repository: Repository,
    pub title: String,
    pub symptoms: Symptoms,
    pub reproduction: Reproduction,
    pub suspects: Vec<Suspect>,
    pub located: Located,
    pub search: Search,
    pub overrides: Overrides,
    /// The run that has it in hand.
    pub run_id: Option<RunId>,
    /// `Fixed`, `FixedElsewhere` or `Dismissed`.
    pub closed_as: Option<DefectStatus>,
    /// The defect that is listed in its place.
    pub merged_into: Option<DefectId>,
    /// A person merged or split it.
    pub arranged: bool,
    pub first_seen: Timestamp,
    pub last_seen: Timestamp,
}

/// What goes with a defect's suspects.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Located {
    /// The id of the tree whose lines they name.
    pub tree: Option<String>,
    pub breakage: Option<Breakage>,
}

/// What the user said for this run, above anything configured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Overrides {
    pub test_command: Option<String>,
    /// Seconds that any one build or test run may take.
    pub timeout: Option<u64>,
}
