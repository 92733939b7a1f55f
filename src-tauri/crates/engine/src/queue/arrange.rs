//! A person's word on defects: snoozing, dismissing, merging and splitting them.

use std::collections::BTreeSet;
use std::time::Duration;

use darner_domain::{
    Defect, DefectId, DefectRecord, DefectStatus, Error, Remedy, Reproduction, Result, Search,
    Symptoms, Timestamp, content_id, now, unique_id,
};
use darner_repair::title;

use super::Queue;
use super::known::Known;

const LONGEST_SNOOZE: Duration = Duration::from_secs(366 * 24 * 60 * 60);

impl Queue<'_> {
    /// Closes it for good: its repeats are only counted.
    pub fn dismiss(&self, id: &str) -> Result<Defect> {
        let _sorting = self.lock_defects()?;
        let defect = self.named_defect(id)?;
        if defect.closed_as == Some(DefectStatus::Fixed) {
            return Err(Error::bad_input(
                "A patch for it was accepted.",
                "There is nothing left to dismiss.",
            ));
        }
        self.store
            .close_defect(&defect.id, Some(DefectStatus::Dismissed))?;
        for job in self
            .store
            .jobs_for(&defect.id)?
            .iter()
            .filter(|job| !job.state.is_over())
        {
            self.cancel_job(&job.id)?;
        }
        self.defect(&defect.id)
    }

    /// Puts defects off for `span`; with none, brings them back. Their repairs go on.
    pub fn snooze(&self, ids: &[String], span: Option<Duration>) -> Result<Option<Timestamp>> {
        if span.is_some_and(|it| it > LONGEST_SNOOZE) {
            return Err(Error::bad_input(
                "A snooze lasts a year at most.",
                "Dismiss the defect instead.",
            ));
        }
        let defects = ids
            .iter()
            .map(|id| self.named_defect(id))
            .collect::<Result<Vec<_>>>()?;
        if let Some(closed) = defects
            .iter()
            .find(|it| it.closed_as.is_some() && span.is_some())
        {
            return Err(Error::bad_input(
                format!("{} is closed.", &closed.id[..8]),
                "Only an open defect can be snoozed.",
            ));
        }
        let until = span.map(|it| now() + it.as_millis() as Timestamp);
        self.store.snooze(
            &defects.into_iter().map(|it| it.id).collect::<Vec<_>>(),
            until,
        )?;
        Ok(until)
    }

    pub fn reopen(&self, id: &str) -> Result<Defect> {
        let _sorting = self.lock_defects()?;
        let defect = self.named_defect(id)?;
        if !matches!(
            defect.closed_as,
            Some(DefectStatus::Dismissed | DefectStatus::FixedElsewhere | DefectStatus::Obsolete)
        ) {
            return Err(Error::bad_input(
                "Only a defect that was dismissed, fixed elsewhere or closed as obsolete can be reopened.",
                ("Look at its status in the queue.", Remedy::ListQueue),
            ));
        }
        self.store.close_defect(&defect.id, None)?;
        self.queue_if_unmended(&defect)
    }

    /// The whole is a new defect, since a patch that was proven for one part says nothing of the
    /// others. Its repair tries the parts' patches first.
    pub fn merge(&self, ids: &[String]) -> Result<Defect> {
        let _sorting = self.lock_defects()?;
        let mut parts: Vec<DefectRecord> = Vec::new();
        for id in ids {
            let part = self.arrangeable(id)?;
            if parts.iter().all(|other| other.id != part.id) {
                parts.push(part);
            }
        }
        let [first, _, ..] = parts.as_slice() else {
            return Err(Error::bad_input(
                "Merging takes two different defects.",
                "Name them all by their ids.",
            ));
        };
        if parts
            .iter()
            .any(|part| part.repository.id != first.repository.id)
        {
            return Err(Error::bad_input(
                "These defects are in different repositories.",
                "Merge those of one repository.",
            ));
        }
        let kind =
            |part: &DefectRecord| (part.symptoms.failures[0].kind, part.symptoms.repro.clone());
        if parts.iter().any(|part| kind(part) != kind(first)) {
            return Err(Error::bad_input(
                "These defects are of different kinds or have different reproducers, so no one proof would cover them all.",
                "Mend one, and dismiss the other if that mends it too.",
            ));
        }
        let mut symptoms = Symptoms::default();
        parts
            .iter()
            .for_each(|part| symptoms.absorb(part.symptoms.clone()));
        // Teammates who merge the same parts make the same whole.
        let id = DefectId::from(content_id(BTreeSet::from_iter(
            parts.iter().map(|it| &*it.id),
        )));
        let id = self.store.defect(&id)?.map_or(id, |_| unique_id().into());
        let whole = DefectRecord {
            last_seen: parts
                .iter()
                .map(|part| part.last_seen)
                .max()
                .unwrap_or_default(),
            ..rearranged(first, id, symptoms)
        };
        let ids: Vec<_> = parts.iter().map(|part| part.id.clone()).collect();
        self.store.merge_defects(&whole, &ids)?;
        self.queue_if_unmended(&whole)
    }

    /// Takes out the parts at `positions`, from 0, or with none, all but the first. Gives what is
    /// left, and then each part.
    pub fn split(&self, id: &str, positions: &[usize]) -> Result<Vec<Defect>> {
        let _sorting = self.lock_defects()?;
        let whole = self.arrangeable(id)?;
        let parts = whole.symptoms.parts();
        let listing = (
            format!("The parts are listed with the defect {}.", &whole.id[..8]),
            Remedy::Show,
        );
        if parts.len() < 2 {
            return Err(Error::bad_input(
                "It is one failure, which cannot be split.",
                listing,
            ));
        }
        if positions.iter().any(|position| *position >= parts.len()) {
            return Err(Error::bad_input(
                format!("It has only {} parts.", parts.len()),
                listing,
            ));
        }
        let is_all =
            positions.is_empty() || (0..parts.len()).all(|position| positions.contains(&position));
        let stays = |position| {
            if is_all {
                position == 0
            } else {
                !positions.contains(&position)
            }
        };
        let known = Known::read(&self.store, &whole.repository)?;
        let mut rest = Symptoms {
            repro: whole.symptoms.repro.clone(),
            ..Symptoms::default()
        };
        // One that was merged in comes back with its own patches and sightings.
        let merged_as = |part: &Symptoms| {
            let is_it = |earlier: &&DefectRecord| {
                (earlier.symptoms.failures.first()).is_some_and(|it| part.holds(it))
            };
            // An earlier whole starts with the same failure as its first part.
            (known.parts_of(&whole.id).filter(is_it)).min_by_key(|it| it.symptoms.failures.len())
        };
        let mut taken: Vec<DefectRecord> = Vec::new();
        for (position, part) in parts.into_iter().enumerate() {
            if stays(position) {
                rest.absorb(part);
                continue;
            }
            taken.push(match merged_as(&part) {
                Some(earlier) => rearranged(earlier, earlier.id.clone(), part),
                None => rearranged(&whole, known.free_id(&part), part),
            });
        }
        // So does the last one left, unless that would hide a patch for the whole.
        let has_a_patch = self.defect(&whole.id)?.status == DefectStatus::NeedsReview;
        let is_all_of_it = |earlier: &&DefectRecord| {
            earlier.symptoms.parts().len() == rest.parts().len()
                && rest.failures.iter().all(|it| earlier.symptoms.holds(it))
        };
        let last = merged_as(&rest).filter(|it| !has_a_patch && is_all_of_it(it));
        let heir = last.unwrap_or(&whole);
        let rest = rearranged(heir, heir.id.clone(), rest);
        self.store.split_defect(&whole.id, &rest, &taken)?;
        [&rest]
            .into_iter()
            .chain(&taken)
            .map(|defect| self.queue_if_unmended(defect))
            .collect()
    }

    fn arrangeable(&self, id: &str) -> Result<DefectRecord> {
        let defect = self.named_defect(id)?;
        let short = &defect.id[..8];
        if defect.closed_as.is_some()
            || defect.merged_into.is_some()
            || defect.symptoms.failures.is_empty()
        {
            return Err(Error::bad_input(
                format!("{short} is not an open failure."),
                ("Choose an open one from the queue.", Remedy::ListQueue),
            ));
        }
        if defect.run_id.is_some() {
            return Err(Error::bad_input(
                format!("{short} is being repaired."),
                "Wait for that, or cancel it.",
            ));
        }
        Ok(defect)
    }

    fn queue_if_unmended(&self, defect: &DefectRecord) -> Result<Defect> {
        if self.defect(&defect.id)?.status != DefectStatus::NeedsReview {
            self.queue_repair(defect)?;
        }
        self.defect(&defect.id)
    }
}

fn rearranged(from: &DefectRecord, id: DefectId, symptoms: Symptoms) -> DefectRecord {
    let defect = DefectRecord {
        title: title(&symptoms),
        symptoms,
        merged_into: None,
        arranged: true,
        ..from.clone()
    };
    match id == from.id {
        true => defect,
        false => DefectRecord {
            id,
            reproduction: Reproduction::NotRun,
            suspects: Vec::new(),
            search: Search::default(),
            ..defect
        },
    }
}
