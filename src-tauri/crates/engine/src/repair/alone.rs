//! The repair of one given failure, from which nothing follows: no routing, no notice, no merge.

use darner_domain::{Defect, Error, ErrorCode, Pipeline, Result, Symptoms};
use darner_models::Models;
use darner_verify::{Prover, Survey};

use super::FixOptions;
use super::session::Repair;
use crate::connected::Connected;
use crate::{Engine, Observer};

impl Engine {
    pub(crate) fn repair_alone(
        &self,
        connected: &Connected,
        prover: &Prover,
        (pipeline, models): (Pipeline, Option<&Models>),
        symptoms: &Symptoms,
        options: &FixOptions,
        observer: &Observer,
    ) -> Result<Defect> {
        self.store.add_checkout(&connected.repository)?;
        let ids = self.journalled(&connected.repository, observer, |journal| {
            let repair = Repair {
                connected,
                prover,
                models,
                pipeline,
                options,
                journal,
                assigned: None,
            };
            repair.run(Survey {
                defects: vec![symptoms.clone()],
                ..Survey::default()
            })
        })?;
        match ids.as_slice() {
            [id] => self.glance(id),
            _ => Err(Error::new(
                ErrorCode::BadInput,
                "Its failures are not one defect.",
                "Make a case of each.",
            )),
        }
    }
}
