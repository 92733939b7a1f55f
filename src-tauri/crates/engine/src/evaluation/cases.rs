//! All the cases that this home knows, and choosing among them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use darner_domain::{
    Case, CaseFilter, CaseListing, DAY, Error, ErrorCode, Remedy, Result, SplitReport, Timestamp,
};

use super::Evaluations;
use super::clones::Clones;
use crate::queue::{date, picked, repository_id};

pub(super) struct Collection {
    /// Oldest first.
    pub(super) cases: Vec<Case>,
    /// The ids of those that stand for a decision here.
    decided: HashSet<String>,
    pub(super) imported: HashSet<String>,
    /// The ids of the bugs in any run that was not blind.
    seen: HashSet<String>,
}

impl Evaluations<'_> {
    pub(super) fn collection(&self) -> Result<Collection> {
        self.learn_from_all_checkouts()?;
        let mut cases = self.decided_cases()?;
        let mut decided: HashSet<_> = cases.iter().map(|it| it.id.clone()).collect();
        let places: HashMap<_, _> = (0..)
            .zip(&cases)
            .map(|(at, it)| (it.id.clone(), at))
            .collect();
        let is_a_teammates = |case: &&Case| {
            case.proof
                .as_ref()
                .is_some_and(|it| it.binding.elsewhere.is_some())
        };
        let mut imported: HashSet<_> = cases
            .iter()
            .filter(is_a_teammates)
            .map(|it| it.id.clone())
            .collect();
        let labels = self.store.case_labels()?;
        for (mut case, is_imported) in self.store.cases()? {
            let place = places.get(&case.id).copied();
            match labels.get(&case.id) {
                Some(false) => continue,
                Some(true) => "person".clone_into(&mut case.label_source),
                None if place.is_some_and(|at: usize| cases[at].decided_at >= case.decided_at) => {
                    continue;
                }
                None => {}
            }
            decided.remove(&case.id);
            imported.extend(is_imported.then(|| case.id.clone()));
            match place {
                Some(at) => cases[at] = case,
                None => cases.push(case),
            }
        }
        cases.sort_by_key(|it| it.decided_at);
        let open = self
            .store
            .eval_runs()?
            .into_iter()
            .filter(|it| !it.plan.is_blind);
        let seen = open
            .flat_map(|it| it.plan.subjects)
            .map(|it| it.bug_id)
            .collect();
        darner_evaluate::assign_bugs(&mut cases);
        darner_evaluate::assign_splits(&mut cases, &seen);
        Ok(Collection {
            cases,
            decided,
            imported,
            seen,
        })
    }

    /// Those of `cases` with all their fields.
    pub(super) fn whole(&self, collection: &Collection, cases: Vec<&Case>) -> Result<Vec<Case>> {
        let mut cases: Vec<_> = cases.into_iter().cloned().collect();
        self.fill_in(
            cases
                .iter_mut()
                .filter(|it| collection.decided.contains(&it.id)),
        )?;
        Ok(cases)
    }

    pub fn cases(&self, filter: &CaseFilter) -> Result<CaseListing> {
        let (collection, mut clones) = (self.collection()?, Clones::of(self));
        let row = |case: &Case| {
            let is_imported = collection.imported.contains(&case.id);
            let mut row = case.row();
            row.obstacle = row
                .obstacle
                .or_else(|| is_imported.then(|| clones.lack(case))?);
            row
        };
        Ok(CaseListing {
            cases: collection
                .chosen(filter)?
                .into_iter()
                .rev()
                .map(row)
                .collect(),
            sets: collection.sets().into_iter().map(str::to_owned).collect(),
        })
    }

    pub fn case(&self, id: &str) -> Result<Case> {
        let collection = self.collection()?;
        let case = picked(
            Vec::from_iter(&collection.cases),
            |it| &it.id,
            id,
            ("cases", Remedy::ListCases),
        )?;
        Ok(self.whole(&collection, vec![case])?.remove(0))
    }

    pub fn splits(&self) -> Result<SplitReport> {
        let Collection { cases, seen, .. } = self.collection()?;
        Ok(darner_evaluate::split_report(
            &cases,
            &seen,
            self.store.blind_uses()?,
        ))
    }
}

impl Collection {
    fn sets(&self) -> BTreeSet<&str> {
        self.cases.iter().map(|it| it.set.as_str()).collect()
    }

    pub(super) fn chosen(&self, filter: &CaseFilter) -> Result<Vec<&Case>> {
        let repository = repository_id(filter.repository.as_deref().map(Path::new))?;
        let since = filter.since.as_deref().map(start_of).transpose()?;
        let until = filter.until.as_deref().map(end_of).transpose()?;
        if let Some(set) = filter.set.as_deref().filter(|it| !self.sets().contains(it)) {
            return Err(Error::new(
                ErrorCode::NotFound,
                format!("No case is in a set named `{set}`."),
                ("Choose one of the listed sets.", Remedy::ListCases),
            ));
        }
        let is_chosen = |it: &&Case| {
            repository.as_ref().is_none_or(|id| *id == it.repository_id)
                && filter.set.as_ref().is_none_or(|set| *set == it.set)
                && since.is_none_or(|start| start <= it.decided_at)
                && until.is_none_or(|end| it.decided_at < end)
                && (filter.decisions.is_empty() || filter.decisions.contains(&it.decision))
                && filter.split.is_none_or(|split| Some(split) == it.split)
        };
        Ok(self.cases.iter().filter(is_chosen).collect())
    }
}

/// Of the day that was typed, in UTC.
pub(crate) fn start_of(typed: &str) -> Result<Timestamp> {
    let since_epoch = date(typed)?.duration_since(jiff::civil::date(1970, 1, 1));
    Ok(since_epoch.as_millis() as Timestamp)
}

pub(crate) fn end_of(typed: &str) -> Result<Timestamp> {
    Ok(start_of(typed)? + DAY)
}
