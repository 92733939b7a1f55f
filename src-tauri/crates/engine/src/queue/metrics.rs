//! The figures for the command line and the window.

use std::collections::BTreeSet;
use std::path::Path;

use darner_domain::{Basis, Dimension, Error, Metrics, Result, Week};

use super::Queue;
use crate::queue::repository_id;

impl Queue<'_> {
    /// The ids of the defects that count towards a figure: for a rate, towards its numerator.
    pub fn defects_behind(
        &self,
        folder: Option<&Path>,
        basis: &Basis,
        since: Option<&str>,
    ) -> Result<Vec<String>> {
        let mut ids = BTreeSet::new();
        for week in self.weeks(folder, since)? {
            let courses = self.store.courses(&week)?.into_iter();
            ids.extend(
                courses
                    .filter(|(_, course)| basis.holds(&week, course))
                    .map(|(id, _)| id),
            );
        }
        Ok(ids.into_iter().collect())
    }

    /// Of the repository around `folder`, or of all; from the week that holds the date `since`.
    pub fn metrics(
        &self,
        folder: Option<&Path>,
        by: Dimension,
        since: Option<&str>,
    ) -> Result<Metrics> {
        Ok(Metrics::of(&self.weeks(folder, since)?, by))
    }

    fn weeks(&self, folder: Option<&Path>, since: Option<&str>) -> Result<Vec<Week>> {
        let since = since.map(date).transpose()?.map(|it| it.to_string());
        self.store
            .weeks(repository_id(folder)?.as_ref(), since.as_deref())
    }
}

pub(crate) fn date(typed: &str) -> Result<jiff::civil::Date> {
    typed.trim().parse().map_err(|_| {
        Error::bad_input(
            format!("`{typed}` is not a date."),
            "Write it as 2026-01-31.",
        )
    })
}
