use std::time::Instant;

use darner_domain::{Pipeline, Result};

use super::{Leads, Source};
use crate::search::Hunt;

/// Sampling has half of the time, and the agent what is left.
pub(super) struct Model;

impl Source for Model {
    fn propose(&self, search: &Hunt<'_>, _: &Leads<'_>, deadline: Instant) -> Result<()> {
        let Some(models) = search.repair.models else {
            return Ok(());
        };
        let halfway = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        search.with_counsel(models, |counsel| {
            let can_go_on = match search.repair.options.pipeline {
                Pipeline::Sampling => counsel.sample(deadline).map(|_| false)?,
                Pipeline::Agent => true,
                _ => counsel.sample(halfway)?,
            };
            if can_go_on && !counsel.has_verified() {
                counsel.let_agent_repair(deadline)?;
            }
            counsel.finish()
        })
    }
}
