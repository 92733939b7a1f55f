//! What a run would take, before it starts.

use darner_domain::{Estimate, EvalRequest, Plan, Result, counted, dollars};

use super::Evaluations;

impl Evaluations<'_> {
    /// Asks no model, and does not count as a use of the blind set.
    pub fn estimate_eval(&self, request: &EvalRequest) -> Result<Estimate> {
        let plan = self.plan(request)?;
        let (cases, trials) = (plan.subjects.len(), plan.trial_count());
        let cost = self
            .cost_of_a_trial(&plan)?
            .map(|it| it * f64::from(trials));
        let cap = self.settings_with(None)?.caps.cost_of_a_day();
        let price = match cost {
            _ if plan.model.is_none() => "No model is asked.".to_owned(),
            Some(cost) if cost > cap => format!(
                "That costs about {}, which is more than your cap of {} a day.",
                dollars(cost),
                dollars(cap)
            ),
            Some(cost) => format!(
                "That costs about {}, going by this model's earlier work.",
                dollars(cost)
            ),
            None => format!(
                "The cost is not known, since no earlier call to this model has a price. Your cap is {} a day.",
                dollars(cap)
            ),
        };
        Ok(Estimate {
            summary: format!(
                "The run has {} and {}. {price}",
                counted(cases, "case"),
                counted(trials as usize, "trial")
            ),
            cases: cases as u32,
            trials,
            cost,
        })
    }

    /// By earlier runs with this model and pipeline, or else by the model's repairs.
    fn cost_of_a_trial(&self, plan: &Plan) -> Result<Option<f64>> {
        let Some(model) = &plan.model else {
            return Ok(Some(0.0));
        };
        let mut costs = Vec::new();
        for run in self.store.eval_runs()? {
            if (&run.plan.model, run.plan.pipeline) == (&plan.model, plan.pipeline) {
                costs.extend(
                    self.store
                        .trials(&run.id)?
                        .iter()
                        .filter_map(|it| it.spend.cost),
                );
            }
        }
        match costs.len() {
            0 => self.store.cost_per_defect(model),
            count => Ok(Some(costs.iter().sum::<f64>() / count as f64)),
        }
    }
}
