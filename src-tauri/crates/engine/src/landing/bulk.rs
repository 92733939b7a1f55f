//! Accepting the patches of several defects at once.

use std::path::Path;

use darner_domain::{
    BulkPlan, DefectId, DefectStatus, Delivered, Error, ErrorCode, LeftOut, Result, bulk_obstacle,
};
use serde::Serialize;

use super::Landings;
use crate::queue::Queue;
use crate::{AcceptOptions, Observer};

#[derive(Debug, Serialize)]
pub struct AcceptedInBulk {
    pub accepted: Vec<Delivered>,
    pub left_out: Vec<LeftOut>,
}

impl Landings<'_> {
    pub fn plan_bulk_accept(&self, defect_ids: &[DefectId]) -> Result<BulkPlan> {
        let mut plan = BulkPlan::default();
        for id in defect_ids {
            plan.add(Queue(self).cached_defect(id)?);
        }
        Ok(plan)
    }

    /// Accepts one candidate of a plan. The rule is applied again, since a rival may have arrived.
    pub fn accept_in_bulk(
        &self,
        folder: Option<&Path>,
        id: &str,
        observer: &Observer,
    ) -> Result<Delivered> {
        let (defect, candidate) = Queue(self).candidate_record(id)?;
        Queue(self).refuse_if_fixed(&defect, &candidate)?;
        let mut candidates = Queue(self).cached_defect(&defect.id)?.candidates;
        candidates.sort_by_key(|it| it.id != candidate.id);
        if let Some(obstacle) = bulk_obstacle(&candidates) {
            return Err(Error::new(
                ErrorCode::NeedsConfirmation,
                format!("{obstacle} Nothing was written."),
                "Read the defect's patches, and accept one by itself.",
            ));
        }
        let options = AcceptOptions {
            is_in_bulk: true,
            ..AcceptOptions::default()
        };
        self.accept_in(folder, id, options, observer)
    }

    /// For the defects that wait for a person in the repository around `folder`. A refusal stops only its own patch.
    pub fn accept_all(&self, folder: &Path, observer: &Observer) -> Result<AcceptedInBulk> {
        let mut plan = BulkPlan::default();
        let waiting = Queue(self).queue(Some(folder), false)?.into_iter();
        waiting
            .filter(|it| it.status == DefectStatus::NeedsReview)
            .for_each(|it| plan.add(it));
        let (mut accepted, mut left_out) = (Vec::new(), plan.left_out);
        for defect in &plan.taken {
            let id = &defect.candidates[0].id;
            match observer
                .cancel
                .check()
                .and_then(|()| self.accept_in_bulk(Some(folder), id, observer))
            {
                Ok(delivered) => accepted.push(delivered),
                // An error would say that nothing has changed.
                Err(error) if error.code == ErrorCode::Cancelled && accepted.is_empty() => {
                    return Err(error);
                }
                Err(error) => left_out.push(LeftOut::of(defect, error.message)),
            }
        }
        Ok(AcceptedInBulk { accepted, left_out })
    }
}
