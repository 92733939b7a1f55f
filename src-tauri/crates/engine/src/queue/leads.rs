//! The rows of the window's queue, each with its best patch.

use std::collections::HashMap;
use std::path::Path;

use darner_domain::{
    DAY, DefectId, DefectSummary, Lead, Result, Timestamp, content_id, is_assigned_to, now, rank,
};

use super::Queue;
use crate::settings::text_of;

/// Saving them makes the window ask again, so a long queue fills in while it is used.
const FEWEST_AT_ONCE: u32 = 40;
/// Each time, the window reads the whole queue. So the batches double, up to about a second's work.
const MOST_AT_ONCE: u32 = 1000;
/// An older closed defect gets no lead of its own.
const RECENT: Timestamp = 30 * DAY;

impl Queue<'_> {
    pub fn summaries(&self) -> Result<Vec<DefectSummary>> {
        // A full disk must not hide the queue.
        if let Err(error) = self.renew_leads() {
            tracing::warn!(%error, "some rows lack their best patch");
        }
        let (mut summaries, mut names) = (self.summaries_of(None)?, HashMap::new());
        for summary in &mut summaries {
            let Some(assignee) = &summary.assignee else {
                continue;
            };
            let path = &summary.repository.path;
            let me = (names.entry(path.clone()))
                .or_insert_with(|| self.look_at(Path::new(path)).map(|it| it.me()));
            summary.is_mine = me.as_ref().is_ok_and(|me| is_assigned_to(assignee, me));
        }
        Ok(summaries)
    }

    fn renew_leads(&self) -> Result<()> {
        // The settings decide the level of risk.
        let settings = content_id([text_of(&self.home.settings())?]);
        let batch =
            (self.store.count_current_leads(&settings)?).clamp(FEWEST_AT_ONCE, MOST_AT_ONCE);
        let outdated = (self.store).outdated_leads(&settings, now() - RECENT, batch)?;
        if outdated.is_empty() {
            return Ok(());
        }
        let renewed = |(id, revision): (DefectId, i64)| {
            let lead = self.lead_of(&id).unwrap_or_else(|error| {
                tracing::warn!(%error, %id, "a row lacks its best patch");
                None
            });
            (id, revision, lead)
        };
        (self.store).save_leads(
            &settings,
            &Vec::from_iter(outdated.into_iter().map(renewed)),
        )
    }

    fn lead_of(&self, id: &DefectId) -> Result<Option<Lead>> {
        let defect = self.defect_record(id)?;
        let mut candidates = self.scored_candidates(&defect)?;
        rank(&mut candidates);
        let Some(best) = candidates.first_mut() else {
            return Ok(None);
        };
        self.add_diff(&defect.repository, best)?;
        let changes = darner_patch::changed_lines(best.diff.as_deref().unwrap_or_default());
        let added = changes.iter().map(|it| it.added.len() as u32).sum();
        let removed = changes.iter().map(|it| it.removed.len() as u32).sum();
        Ok(Some(Lead::of(best, added, removed)))
    }
}
