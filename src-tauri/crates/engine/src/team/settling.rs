//! Lets the records that are stored take effect, and tells the user what concerns them.

use std::collections::BTreeSet;

use darner_domain::{
    Cancel, DAY, DefectId, News, Occasion, Result, TeamRecord, Timestamp, is_assigned_to, now,
    order_of,
};
use darner_store::{Arrival, Seen};

use super::Team;
use super::claims::{Claims, is_first_proof};
use crate::context::RepositoryContext;
use crate::landing::{Landings, Witness};
use crate::queue::Queue;

/// A record from further ahead would outrank all that is said until then, so it waits.
const FASTEST_CLOCK: Timestamp = DAY;
const MOST_NOTIFICATIONS: usize = 10;

impl Team<'_> {
    /// Gives how many records go on waiting.
    pub(super) fn settle(&self, repo: &RepositoryContext, only_own: bool) -> Result<u32> {
        let mut waiting = self.store.waiting_records(&repo.repository.id)?;
        waiting.retain(|(.., is_own)| *is_own || !only_own);
        let count = waiting.len();
        waiting.retain(|(_, record, is_own)| *is_own || !is_from_the_future(record));
        let early = (count - waiting.len()) as u32;
        // A patch's first proof comes before those that moved it to another base.
        waiting.sort_by_cached_key(
            |(_, it, _)| matches!(&it.news, News::Proof(patch) if !is_first_proof(it, patch)),
        );
        let (mut claims, mut assigned, mut sightings) =
            (Claims::new(self, repo), BTreeSet::new(), Vec::new());
        let mut arrivals = Vec::new();
        for (id, record, is_own) in waiting {
            let mut candidate = None;
            match &record.news {
                _ if is_own => {}
                News::Proof(patch) => candidate = claims.candidate(&record, patch),
                News::Assignment { .. } => drop(assigned.insert(record.defect_id.clone())),
                _ => sightings.extend(record.occasion().map(|it| (record.defect_id.clone(), it))),
            }
            arrivals.push(Arrival {
                id,
                record,
                is_own,
                candidate,
            });
        }
        let left = self.store.settle(&repo.repository, arrivals)?;
        for (defect_id, occasion) in sightings {
            self.hold_against_landings(repo, &defect_id, occasion)?;
        }
        self.tell_of_assignments(repo, &assigned)?;
        Ok(left + early)
    }

    fn hold_against_landings(
        &self,
        repo: &RepositoryContext,
        defect_id: &DefectId,
        occasion: Occasion,
    ) -> Result<()> {
        if occasion.commit.is_none() || self.store.landings_for(defect_id)?.is_empty() {
            return Ok(());
        }
        let seen = Seen {
            defect: Queue(self).defect_record(defect_id)?,
            is_news: true,
            count: 1,
            notes: Vec::new(),
            priority: 0,
        };
        let seen = || Ok(vec![seen.clone()]);
        let examined = Landings(self).examine_landings(
            repo,
            &occasion,
            Witness::Teammate,
            &seen,
            &Cancel::default(),
        )?;
        Landings(self).act_on(repo, examined).map(drop)
    }

    fn tell_of_assignments(
        &self,
        repo: &RepositoryContext,
        ids: &BTreeSet<DefectId>,
    ) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let (me, mut queue) = (
            repo.me(),
            self.store.summaries(Some(&repo.repository.id), now())?,
        );
        queue.retain(|it| ids.contains(&it.id) && !it.status.is_closed());
        queue.retain(|it| {
            it.assignee
                .as_ref()
                .is_some_and(|to| is_assigned_to(to, &me))
        });
        for defect in queue.iter().take(MOST_NOTIFICATIONS) {
            repo.notify(
                &defect.id,
                &format!("{} is assigned to you.", defect.title),
                Some(&me),
            );
        }
        Ok(())
    }
}

fn is_from_the_future(record: &TeamRecord) -> bool {
    let latest = now() + FASTEST_CLOCK;
    record.at > latest
        || matches!(record.news, News::Decision { order, .. } if order > order_of(latest, ""))
}
