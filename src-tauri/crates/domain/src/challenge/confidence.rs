//! How much speaks for a patch being right.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Challenge;
use crate::{CandidateSource, Early, Merit, Verdict, counted};

/// Fewer of a model's tests than this say too little.
const FEWEST_EXAMPLES: usize = 4;
/// After so many blind edits, one may well pass by luck.
const MANY_BLIND_EDITS: u32 = 100;
/// With fewer changed results, an edit is not called wide.
const FEWEST_CHANGED: u32 = 8;

/// Ordered from the best to the worst.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS,
)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    High,
    Medium,
    #[default]
    Low,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Confidence {
    pub level: Level,
    /// The one that decided the level comes first.
    pub reasons: Vec<String>,
}

/// All that confidence is worked out from.
pub struct Grounds<'a> {
    pub verdict: Verdict,
    pub source: CandidateSource,
    pub merit: &'a Merit,
    pub challenge: Option<&'a Challenge>,
    /// Another verified patch stands, and is not known to behave alike.
    pub has_rival: bool,
    /// Another version of this patch landed, and was reverted.
    pub was_reverted: bool,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::High, Self::Medium, Self::Low];
}

impl Challenge {
    /// Whether a model's tests say enough about the patch for other signs not to matter.
    pub fn has_survived_examples(&self) -> bool {
        self.examples.len() >= FEWEST_EXAMPLES && self.examples.iter().any(|it| it.is_mended)
    }
}

impl Confidence {
    pub fn of(grounds: &Grounds<'_>) -> Self {
        let nothing = Challenge::default();
        let (challenge, merit) = (grounds.challenge.unwrap_or(&nothing), grounds.merit);
        if grounds.verdict != Verdict::Verified {
            let found = challenge.counterexamples.first();
            let reason = found.map_or("It is not verified.", |it| it.kind.sentence());
            return Self {
                level: Level::Low,
                reasons: vec![reason.to_owned()],
            };
        }
        let is_examined = challenge.has_survived_examples();
        let is_a_tools = grounds.source == CandidateSource::Tool;
        let tried = challenge.changed + challenge.unchanged;
        let strong = those([
            (is_examined, survived(challenge)),
            (is_a_tools, "It is the analyser's own fix.".into()),
            (
                merit.is_seconded,
                "A patch from another source does the same on every input that was tried.".into(),
            ),
            (
                challenge.is_pinned,
                "It is a small fix, and your tests check it closely. They fail for every similar edit that Darner tried.".into(),
            ),
        ]);
        let weak = those([
            (
                !is_examined && !challenge.examples.is_empty(),
                survived(challenge),
            ),
            (
                challenge.is_contained,
                format!(
                    "Of the inputs that Darner tried, only those like the failing one changed. {} gave the same result as before.",
                    counted(challenge.unchanged as usize, "other input")
                ),
            ),
        ]);
        let settled = challenge.doubt_about_a_value.filter(|_| merit.is_chosen);
        let open = (0..)
            .zip(&challenge.doubts)
            .filter(|it| Some(it.0) != settled);
        let mut doubts = Vec::from_iter(open.map(|it| it.1.clone()));
        let is_unsupported_guess =
            grounds.source == CandidateSource::Template && strong.is_empty() && !merit.is_chosen;
        doubts.extend(those([
            (
                is_unsupported_guess && challenge.changed >= FEWEST_CHANGED.max(challenge.unchanged + 1),
                format!(
                    "It was found by trial, and it changes the result for {} of {tried} inputs. Your tests check few of them.",
                    challenge.changed
                ),
            ),
            (
                merit.blind_edits >= MANY_BLIND_EDITS,
                format!(
                    "It was found by trial, after {} other small edits.",
                    merit.blind_edits
                ),
            ),
            (
                merit.is_demoted,
                "It changes far more results than another verified patch does.".into(),
            ),
        ]));
        let limits = those([
            (
                grounds.was_reverted,
                "Another version of this patch was accepted and then reverted.".into(),
            ),
            (
                merit.early == Some(Early::Unranked),
                "The search for other patches has not ended.".into(),
            ),
            (
                merit.early == Some(Early::Replaced),
                "The search found a better patch after this one.".into(),
            ),
            (
                grounds.has_rival,
                "Another verified patch may behave differently.".into(),
            ),
            (
                tried == 0 && !is_examined && !is_a_tools,
                "No other input was tried on this machine, so only the project's tests speak for it.".into(),
            ),
        ]);

        let is_cleared = is_examined || is_a_tools || doubts.is_empty();
        let (level, reasons) = match (strong.is_empty(), is_cleared && limits.is_empty()) {
            _ if grounds.was_reverted => (Level::Low, [limits, doubts, strong, weak].concat()),
            (false, true) => (Level::High, [strong, weak, doubts].concat()),
            (false, false) => (Level::Medium, [limits, doubts, strong, weak].concat()),
            (true, _) if !doubts.is_empty() => (Level::Low, [doubts, limits, weak].concat()),
            (true, _) => {
                let unchecked = those([(
                    tried > 0,
                    "No counterexample was found, but no independent test says that its new results are right. Read the diff closely.".into(),
                )]);
                (Level::Medium, [limits, unchecked, weak].concat())
            }
        };
        Self { level, reasons }
    }
}

fn survived(challenge: &Challenge) -> String {
    let mended = challenge.examples.iter().filter(|it| it.is_mended).count();
    format!(
        "It passes {} that a model wrote without seeing it; the unpatched code fails {mended}.",
        counted(challenge.examples.len(), "test")
    )
}

fn those<const N: usize>(reasons: [(bool, String); N]) -> Vec<String> {
    let held = reasons.into_iter().filter(|(holds, _)| *holds);
    held.map(|(_, reason)| reason).collect()
}
