//! Connects the repair loop to the store.

use darner_domain::{Candidate, DefectId, DefectRecord, Job, Pipeline, Result};
use darner_models::{Ledger, Models};
use darner_repair::{
    AgentTable, Budget, Claimed, DefectHistory, Event, Hints, Options, Records, Repair, Update,
};
use darner_verify::{Baseline, Examiner, Prover, Target};

use super::{FixOptions, Repairs};
use crate::context::{Journal, RepositoryContext};
use crate::examiner::{ExamSubject, Writer};
use crate::queue::{Known, Queue};

pub(super) struct Recorder<'a> {
    pub(super) repo: &'a RepositoryContext,
    pub(super) prover: &'a Prover,
    pub(super) options: &'a FixOptions,
    pub(super) journal: &'a Journal<'a>,
    /// Set for the repair of one stored defect, with its job if it has one.
    pub(super) only: Option<(&'a DefectId, Option<&'a Job>)>,
}

impl Recorder<'_> {
    /// With all sources but the user's own agents.
    pub(super) fn repair<'a>(&'a self, models: Option<&'a Models>) -> Result<Repair<'a>> {
        let settings = &self.repo.settings;
        let options = Options {
            pipeline: Pipeline::Full,
            budget: Budget::Search(self.options.budget),
            shard: self.options.shard,
            own_agents: None,
            hint: self.options.hint.as_deref().map(darner_redact::redact),
            samples: settings.model.samples,
            agent_steps: settings.model.agent_steps,
            context_tokens: settings.model.context_tokens.get(),
            withheld: self.repo.withheld()?,
            weights: settings.rank,
            scratch: self.repo.cache.clone(),
            home: self.journal.engine.home.path().to_owned(),
            syntax: self.journal.engine.home.syntax_cache(),
        };
        Ok(Repair {
            prover: self.prover,
            models,
            options,
            records: self,
            cancel: self.journal.cancel(),
        })
    }

    /// The same, with those of the user's agents that `may_run`.
    pub(super) fn repair_with_agents<'a>(
        &'a self,
        models: Option<&'a Models>,
        may_run: impl Fn(&AgentTable) -> bool,
    ) -> Result<Repair<'a>> {
        let (mut repair, mut agents) = (self.repair(models)?, self.repo.settings.agent.clone());
        agents.retain(|_, it| may_run(it));
        if !agents.is_empty() {
            repair.options.own_agents = Some((agents, self.journal.engine.prompts()?));
        }
        Ok(repair)
    }
}

impl Records for Recorder<'_> {
    fn claim(&self, baseline: &Baseline) -> Result<Claimed> {
        self.journal.mark_stored();
        match self.only {
            Some((defect_id, job)) => self.claim_for(job, defect_id, baseline),
            None => self.claim_all(baseline),
        }
    }

    fn hints(&self) -> Result<Hints> {
        Repairs(self.journal.engine).hints(&self.repo.checkout, &self.options.signal)
    }

    fn past(&self, defect: &DefectRecord) -> Result<DefectHistory> {
        let engine = self.journal.engine;
        let mut past = Queue(engine).past(&defect.id)?;
        if defect.arranged {
            for part in Known::read(&engine.store, &defect.repository)?.parts_of(&defect.id) {
                let candidates = engine.store.candidates(&part.id)?;
                past.of_parts
                    .extend(candidates.into_iter().find(Candidate::is_waiting));
            }
        }
        Ok(past)
    }

    fn already_fixed(&self, defect: &DefectRecord, target: &Target) -> Result<Option<String>> {
        self.why_fixed(&defect.id, target)
    }

    fn ledger(&self, defect: &DefectRecord) -> Box<dyn Ledger + '_> {
        let engine = self.journal.engine;
        Box::new(engine.ledger(&self.repo.settings, Some(&self.journal.id), &defect.id))
    }

    fn examiner<'a>(
        &'a self,
        defect: &'a DefectRecord,
        target: &'a Target,
        models: Option<&'a Models>,
    ) -> Box<dyn Examiner + 'a> {
        let subject = ExamSubject {
            repo: self.repo,
            prover: self.prover,
            defect,
            writer: models.map_or(Writer::Nobody, Writer::Connected),
            journal: self.journal,
        };
        Box::new(subject.examiner(target))
    }

    fn progress(&self, progress: Update) {
        match progress {
            Update::Step(stage, message) => self.journal.step(stage, message),
            Update::Tried(count) => self.journal.count_tries(count),
        }
    }

    fn report(&self, event: Event<'_>) -> Result<()> {
        let (engine, store) = (self.journal.engine, &self.journal.engine.store);
        match event {
            Event::Started(defect) => self.journal.work_on(&defect.id),
            Event::Reproduced(defect) => self.release_parts_left_out(defect)?,
            Event::SearchStarted(defect) => store.save_defect(defect)?,
            Event::Verified(entry) => {
                Queue(engine).save_entry(entry, Some(1))?;
                self.journal
                    .show(&Queue(engine).as_stored(entry.candidate.clone())?);
            }
            Event::SearchEnded(defect, attempts) => {
                store.add_attempts(&defect.id, attempts, defect.search.screened)?
            }
            Event::Merged(whole, parts) => store.merge_defects(whole, parts)?,
            Event::Finished(defect, entries) => {
                // Each leaves a place for its smaller version.
                for (position, entry) in (1..).step_by(2).zip(entries) {
                    Queue(engine).save_entry(entry, Some(position))?;
                }
                store.save_defect(&DefectRecord {
                    run_id: None,
                    ..defect.clone()
                })?;
            }
        }
        Ok(())
    }
}
