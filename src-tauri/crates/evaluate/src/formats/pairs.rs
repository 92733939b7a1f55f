//! A patch that was chosen beside one that was not, for the same bug.

use darner_domain::{Case, Label, name_of};
use serde_json::{Value, json};

use super::problem;
use crate::Bug;

pub(super) fn pairs(cases: &[Case]) -> Vec<Value> {
    let mut pairs = Vec::new();
    for bug in Bug::all(cases) {
        for chosen in bug.cases.iter().filter(|it| it.decision == Label::Accepted) {
            let turned_down = bug.cases.iter().filter(|it| it.is_turned_down());
            let mut others: Vec<_> = turned_down
                .map(|it| (&it.id, &it.diff, name_of(it.decision), it.reason.as_deref()))
                .collect();
            if let Some(id) = chosen
                .revises
                .as_deref()
                .filter(|id| others.iter().all(|it| it.0 != *id))
            {
                others.push((id, &chosen.original_diff, "revised".to_owned(), None));
            }
            let pair = |(id, diff, kind, reason): (_, &Option<String>, _, Option<&str>)| {
                Some(json!({
                    "schema": Case::SCHEMA,
                    "prompt": problem(chosen),
                    "chosen": chosen.diff.as_ref()?,
                    "rejected": diff.as_ref().filter(|it| Some(*it) != chosen.diff.as_ref())?,
                    "chosen_id": chosen.id,
                    "rejected_id": id,
                    "rejected_as": kind,
                    "reason": reason.unwrap_or_default(),
                    "label_source": chosen.label_source,
                    "bug_id": chosen.bug_id,
                    "repository": chosen.repository,
                    "base_commit": chosen.base_commit,
                    "split": chosen.split,
                }))
            };
            pairs.extend(others.into_iter().filter_map(pair));
        }
    }
    pairs
}
