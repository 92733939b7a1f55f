use darner_domain::{Pipeline, Result, Role};
use darner_models::Client;

use super::{Proposer, SearchAids};
use crate::search::CandidateSearch;

/// Sampling has half of the time, and the agent what is left.
pub(super) struct Model;

impl Proposer for Model {
    fn propose(&self, search: &CandidateSearch<'_>, aids: &SearchAids<'_>) -> Result<()> {
        let options = &search.repair.options;
        let Some(models) = search.repair.models.filter(|_| !search.has_written_fix()) else {
            return Ok(());
        };
        search.with_models(models, |asking| {
            // A coding agent does better with the files than with a prompt alone.
            let is_an_agent = |role| asking.assistant.client(role).is_some_and(Client::is_agent);
            let can_go_on = match options.pipeline {
                Pipeline::Sampling => asking.sample(aids.deadline).map(|_| false)?,
                Pipeline::Agent => true,
                _ if options.agent_steps == 0 => asking.sample(aids.deadline)?,
                _ if is_an_agent(Role::Sample) && is_an_agent(Role::Agent) => true,
                _ => asking.sample(aids.halfway())?,
            };
            if can_go_on && !asking.has_verified() && !search.is_settled() {
                asking.let_agent_repair(aids.deadline)?;
            }
            asking.finish()
        })
    }
}
