//! The input on which a defect's verified patches disagree.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::id::CandidateId;
use crate::{Candidate, Verdict};

/// A call and what must come of it, as pieces of source code in the project's language.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Example {
    /// Pairs of a module and what is taken from it.
    pub imports: Vec<(String, String)>,
    pub setup: Vec<String>,
    pub call: String,
    pub raises: bool,
    /// The result, or the kind of error. Empty if the call only has to return.
    pub value: String,
    /// Pairs of an expression and its value after the call.
    pub afterwards: Vec<(String, String)>,
}

/// What one patch does on an input that tells it from a rival.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Behaviour {
    /// The base on which it was seen.
    pub base_tree: String,
    pub function: String,
    /// Where a regression test for it belongs.
    pub test_file: String,
    /// Source code. Its last line is the call.
    pub input: String,
    /// As in "returns 0".
    pub result: String,
    /// The result without any patch, if it is known.
    pub before: Option<String>,
    /// Null when the call does not finish.
    pub example: Option<Example>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Question {
    pub input: String,
    pub before: Option<String>,
    /// At least two.
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Answer {
    pub result: String,
    /// The ids of those that give it, best first.
    pub candidates: Vec<CandidateId>,
    /// Whether a test can be written for it.
    pub can_be_chosen: bool,
}

impl Question {
    /// Made from the ranked candidates as they stand, so it names none that is gone or decided.
    pub fn among(candidates: &[Candidate]) -> Option<Self> {
        let is_open = |it: &&Candidate| {
            it.verdict == Verdict::Verified && it.decision.is_none() && it.stale.is_none()
        };
        let open = || candidates.iter().filter(is_open);
        if candidates.iter().any(Candidate::is_accepted) || open().any(|it| it.merit.is_chosen) {
            return None;
        }
        let seen: Vec<_> = open()
            .filter_map(|it| {
                let (behaviour, proof) = it.merit.behaviour.as_ref().zip(it.proof.as_ref())?;
                (behaviour.base_tree == proof.binding.base_tree).then_some((&it.id, behaviour))
            })
            .collect();
        let first = seen.first()?.1;
        let mut answers: Vec<Answer> = Vec::new();
        for (id, behaviour) in seen.iter().filter(|(_, it)| it.input == first.input) {
            match answers.iter_mut().find(|it| it.result == behaviour.result) {
                Some(answer) => answer.candidates.push((*id).clone()),
                None => answers.push(Answer {
                    result: behaviour.result.clone(),
                    candidates: vec![(*id).clone()],
                    can_be_chosen: behaviour.example.is_some(),
                }),
            }
        }
        (answers.len() > 1).then(|| Self {
            input: first.input.clone(),
            before: first.before.clone(),
            answers,
        })
    }
}
