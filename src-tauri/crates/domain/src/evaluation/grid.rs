//! Bugs by runs.

use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::TS;

use super::report::count;
use super::{EvalRun, Subject, Trial};
use crate::id::TrialId;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Cell {
    /// Of the trials that ran. A review counts as verified when it is exactly right.
    pub verified: u32,
    pub agreeing: u32,
    pub of: u32,
    /// The ids of all, also the skipped.
    pub trials: Vec<TrialId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Trend {
    Better,
    Worse,
    Same,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct GridRow {
    pub subject: Subject,
    /// One for each run.
    pub cells: Vec<Cell>,
    /// From the first run to the last: in verified patches, or else in agreement. Null unless both ran it.
    pub trend: Option<Trend>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Grid {
    pub runs: Vec<EvalRun>,
    pub rows: Vec<GridRow>,
}

impl Cell {
    fn of(bug_id: &str, trials: &[Trial]) -> Self {
        let own = trials.iter().filter(|it| it.bug_id == bug_id);
        let ran: Vec<_> = own.clone().filter(|it| it.skipped.is_none()).collect();
        Self {
            verified: count(&ran, Trial::is_verified),
            agreeing: count(&ran, Trial::agrees),
            of: ran.len() as u32,
            trials: own.map(|it| it.id.clone()).collect(),
        }
    }

    fn trend_to(&self, later: &Self) -> Option<Trend> {
        let over = |cell: &Self, other: &Self| (cell.verified * other.of, cell.agreeing * other.of);
        (self.of > 0 && later.of > 0).then(|| match over(later, self).cmp(&over(self, later)) {
            std::cmp::Ordering::Greater => Trend::Better,
            std::cmp::Ordering::Less => Trend::Worse,
            std::cmp::Ordering::Equal => Trend::Same,
        })
    }
}

impl Grid {
    pub fn of(runs: Vec<(EvalRun, Vec<Trial>)>) -> Self {
        let subjects = runs.iter().flat_map(|(run, _)| &run.plan.subjects);
        let subjects = BTreeMap::from_iter(subjects.map(|it| (&it.bug_id, it)));
        let row = |subject: &Subject| {
            let cells: Vec<_> = runs
                .iter()
                .map(|(_, trials)| Cell::of(&subject.bug_id, trials))
                .collect();
            GridRow {
                subject: subject.clone(),
                trend: match cells.as_slice() {
                    [first, .., last] => first.trend_to(last),
                    _ => None,
                },
                cells,
            }
        };
        let mut rows: Vec<_> = subjects.into_values().map(row).collect();
        rows.sort_by_cached_key(|it| (it.subject.repository.clone(), it.subject.title.clone()));
        Self {
            runs: runs.into_iter().map(|(run, _)| run).collect(),
            rows,
        }
    }
}
