//! The repair of one given failure, from which nothing follows: no routing, no notice, no merge.

use darner_domain::{Defect, Error, Pipeline, Result, Symptoms};
use darner_models::Models;
use darner_repair::Failures;
use darner_verify::Prover;

use super::recorder::Recorder;
use super::{FixOptions, Repairs};
use crate::Observer;
use crate::context::RepositoryContext;
use crate::queue::Queue;

impl Repairs<'_> {
    pub(crate) fn repair_isolated(
        &self,
        repo: &RepositoryContext,
        prover: &Prover,
        (pipeline, models): (Pipeline, Option<&Models>),
        symptoms: &Symptoms,
        options: &FixOptions,
        observer: &Observer,
    ) -> Result<Defect> {
        let ids = self.journalled(&repo.repository, observer, |journal| {
            let recorder = Recorder {
                repo,
                prover,
                options,
                journal,
                only: None,
            };
            let mut repair = recorder.repair(models)?;
            repair.options.pipeline = pipeline;
            let repaired = repair.run(Failures::Seen(symptoms.clone()))?;
            Ok((repaired.ids(), repaired.summary()))
        })?;
        match ids.as_slice() {
            [id] => Queue(self).cached_defect(id),
            _ => Err(Error::bad_input(
                "Its failures are not one defect.",
                "Make a case of each.",
            )),
        }
    }
}
