//! Several decisions are often about one bug, which must be run, split and counted once.

use std::collections::{BTreeMap, HashMap};

use darner_domain::{Case, DefectId, Label, SourceTree, Split, Subject, Timestamp, content_id};
use darner_syntax::{FileRole, Source};

use crate::diff::role;

pub struct Bug<'a> {
    /// The one to run: a human fix if there is one.
    pub lead: &'a Case,
    pub cases: Vec<&'a Case>,
}

impl<'a> Bug<'a> {
    /// In the order of their ids.
    pub fn all(cases: impl IntoIterator<Item = &'a Case>) -> Vec<Self> {
        let mut by_id: BTreeMap<&str, Vec<&Case>> = BTreeMap::new();
        for case in cases {
            by_id.entry(&case.bug_id).or_default().push(case);
        }
        let standing = |it: &&&Case| {
            (
                it.obstacle().is_none(),
                it.is_human_fix(),
                it.decision == Label::Accepted,
                it.decided_at,
            )
        };
        let bug = |cases: Vec<&'a Case>| {
            Some(Self {
                lead: cases.iter().max_by_key(standing)?,
                cases,
            })
        };
        by_id.into_values().filter_map(bug).collect()
    }

    /// Why it cannot be run.
    pub fn obstacle(&self) -> Option<String> {
        let denial = self
            .cases
            .iter()
            .find(|it| it.category == Some(darner_domain::Objection::NotADefect));
        denial
            .filter(|_| !self.lead.is_human_fix())
            .unwrap_or(&self.lead)
            .obstacle()
    }

    pub fn subject(&self) -> Subject {
        Subject {
            bug_id: self.lead.bug_id.clone(),
            title: self.lead.title.clone(),
            repository: self.lead.repository.clone(),
            traits: self.lead.traits.clone(),
            has_human_fix: self.lead.is_human_fix(),
            label_source: String::new(),
        }
    }

    pub(crate) fn time(&self) -> Timestamp {
        self.cases
            .iter()
            .map(|it| it.decided_at)
            .min()
            .unwrap_or_default()
    }

    pub(crate) fn split(&self) -> Option<Split> {
        self.cases.iter().filter_map(|it| it.split).max()
    }
}

/// A defect that comes back after an accepted fix is a new bug.
pub fn assign_bugs(cases: &mut [Case]) {
    let mut fixes: HashMap<DefectId, Vec<(Timestamp, String)>> = HashMap::new();
    for case in cases.iter().filter(|it| it.decision == Label::Accepted) {
        let own = fixes.entry(case.defect_id.clone()).or_default();
        own.push((case.decided_at, case.id.clone()));
    }
    for case in cases.iter_mut().filter(|it| it.bug_id.is_empty()) {
        let seen_at = case
            .proof
            .as_ref()
            .map_or(case.decided_at, |it| it.proved_at);
        let own = fixes.get(&case.defect_id).into_iter().flatten();
        let before = own.filter(|(at, id)| *at < seen_at && *id != case.id).max();
        case.bug_id = content_id([case.defect_id.as_str(), before.map_or("", |it| &it.1)]);
    }
}

/// Equal for patches to one base that leave the code with the same syntax trees. Tests, comments,
/// documentation and the names of local variables do not count.
pub fn fix_shape(base: &dyn SourceTree, patched: &dyn SourceTree, changed: &[String]) -> String {
    let code = changed
        .iter()
        .filter(|it| !matches!(role(it), FileRole::Test | FileRole::Prose));
    let change = |path: &String| {
        let [old, new] = [base, patched].map(|tree| {
            let bytes = tree.file(path)?.bytes;
            Some(Source::parse(path, &bytes).map_or(bytes, |it| it.meaning().into_bytes()))
        });
        (old != new).then(|| [path.clone().into_bytes(), new.unwrap_or_default()])
    };
    content_id(code.filter_map(change).flatten())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::case;

    #[test]
    fn a_defect_that_returns_after_its_fix_is_another_bug() {
        let labels = [
            Label::Rejected,
            Label::Reverted,
            Label::Accepted,
            Label::Rejected,
            Label::Accepted,
        ];
        let mut cases: Vec<_> = (0..)
            .zip(labels)
            .map(|(at, decision)| Case {
                decision,
                bug_id: String::new(),
                defect_id: "same".to_owned().into(),
                ..case("shop", at)
            })
            .collect();
        assign_bugs(&mut cases);
        let mut bugs: Vec<_> = Bug::all(&cases)
            .iter()
            .map(|it| (it.lead.decided_at, it.cases.len()))
            .collect();
        bugs.sort_unstable();
        assert_eq!(bugs, [(2, 3), (4, 2)]);
    }
}
