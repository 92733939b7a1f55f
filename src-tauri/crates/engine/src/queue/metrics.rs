//! The figures for the command line and the window.

use std::collections::BTreeSet;
use std::path::Path;

use darner_domain::{Basis, Dimension, Error, Insights, Metrics, Result, Week};
use jiff::ToSpan;

use super::Queue;
use crate::queue::repository_id;

const MOST_WEEKS: u16 = 260;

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

    /// For the last `weeks` weeks, of which this one is the last. They start on Monday, in UTC.
    pub fn insights(&self, folder: Option<&Path>, weeks: u16) -> Result<Insights> {
        if !(1..=MOST_WEEKS).contains(&weeks) {
            return Err(Error::bad_input(
                format!("A period has from 1 to {MOST_WEEKS} weeks."),
                "Give another number.",
            ));
        }
        let today = jiff::Timestamp::now()
            .to_zoned(jiff::tz::TimeZone::UTC)
            .date();
        let since_monday = i64::from(today.weekday().to_monday_zero_offset());
        let monday = |back: i64| (today - (since_monday + 7 * back).days()).to_string();
        let mondays = Vec::from_iter((0..2 * i64::from(weeks)).rev().map(monday));
        Ok(Insights::of(
            &self.weeks(folder, Some(&mondays[0]))?,
            &mondays,
        ))
    }

    /// Replaces `file`. The text is a page or a picture that a front end has drawn, or else the CSV.
    pub fn export_insights(&self, file: &Path, text: &str) -> Result<()> {
        crate::settings::replace(file, text)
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
