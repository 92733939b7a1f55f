use darner_domain::{Pipeline, Result};

use super::{Leads, Proposer};
use crate::search::CandidateSearch;

/// Sampling has half of the time, and the agent what is left.
pub(super) struct Model;

impl Proposer for Model {
    fn propose(&self, search: &CandidateSearch<'_>, leads: &Leads<'_>) -> Result<()> {
        let Some(models) = search.repair.models else {
            return Ok(());
        };
        let halfway = leads.halfway();
        search.with_models(models, |asking| {
            let can_go_on = match search.repair.options.pipeline {
                Pipeline::Sampling => asking.sample(leads.deadline).map(|_| false)?,
                Pipeline::Agent => true,
                _ => asking.sample(halfway)?,
            };
            if can_go_on && !asking.has_verified() {
                asking.let_agent_repair(leads.deadline)?;
            }
            asking.finish()
        })
    }
}
