//! Takes the surveyed defects one at a time, within one budget.

use std::collections::{HashSet, VecDeque};
use std::time::Instant;

use darner_domain::{
    Channel, DefectStatus, FailureKind, Pipeline, Reproduction, Result, Stage, Symptoms, counted,
};
use darner_models::Models;
use darner_store::{DefectRecord, Located};
use darner_verify::{Prover, Survey, Target};

use super::claim::UNFINISHED;
use super::hunt::Hunt;
use super::search::Leads;
use super::{Assigned, FixOptions, usual_budget};
use crate::connected::Connected;
use crate::journal::Journal;
use crate::locating::Scout;
use crate::record::Tried;

const OUT_OF_TIME: &str =
    "The budget was spent before its turn. Run `darner fix` with a larger `--budget`.";

pub(super) struct Repair<'a> {
    pub(super) connected: &'a Connected,
    pub(super) prover: &'a Prover,
    pub(super) models: Option<&'a Models>,
    pub(super) pipeline: Pipeline,
    pub(super) options: &'a FixOptions,
    pub(super) journal: &'a Journal<'a>,
    /// Set for a job, which is about one defect.
    pub(super) assigned: Option<&'a Assigned>,
}

impl Repair<'_> {
    /// The ids of the defects, and a sentence that sums up.
    pub(super) fn run(&self, survey: Survey) -> Result<(Vec<String>, String)> {
        let (dismissed, waiting): (Vec<_>, Vec<_>) = self
            .claim(&survey)?
            .into_iter()
            .partition(|it| it.closed_as.is_some());
        if survey.defects.is_empty() {
            let base = self.prover.snapshot();
            let is_green = !survey.passing.is_empty() && survey.run_failure.is_none();
            if is_green && !base.has_uncommitted_work() {
                let (store, repository) = (&self.journal.engine.store, &self.connected.repository);
                store.add_green_commit(&repository.id, &base.head.commit, crate::now())?;
            }
            return Ok((Vec::new(), survey.summary()));
        }
        let remembered = if survey.remembered {
            ", as in an earlier run of these files"
        } else {
            ""
        };
        self.journal.step(
            Stage::Baseline,
            format!(
                "Found {}{remembered}",
                counted(survey.defects.len(), "defect")
            ),
        );
        let (mut waiting, of_other_shards) = self.own_share(waiting)?;

        let usual = usual_budget(self.has_a_dearer_source());
        let deadline = Instant::now() + self.options.budget.unwrap_or(usual);
        let failing = survey.defects.iter().flat_map(Symptoms::tests).collect();
        let engine = self.journal.engine;
        let scout = Scout::new(
            engine,
            self.connected,
            self.prover,
            self.options,
            failing,
            deadline,
        )?;
        let (mut mended, mut unmended) = (Vec::new(), Vec::new());
        while let Some(mut defect) = waiting.pop_front() {
            let mut tried = Vec::new();
            self.journal.work_on(&defect.id);
            if Instant::now() >= deadline && mended.len() + unmended.len() > 0 {
                defect.search.notes = vec![OUT_OF_TIME.to_owned()];
                self.release(&mut defect)?;
                match self.waiting_patch(&defect)?.is_some() {
                    true => mended.push(defect),
                    false => unmended.push(defect),
                }
                continue;
            }
            let mut target = self.reproduce(&mut defect)?;
            let other_failures: Vec<_> = waiting
                .iter()
                .chain(&of_other_shards)
                .flat_map(|it| it.symptoms.failures.clone())
                .collect();
            let leads = || Leads {
                coverage: scout.coverage(),
                other_failures: &other_failures,
            };
            if defect.reproduction == Reproduction::Real {
                self.locate(&scout, &mut defect, &target)?;
                tried = self.search(
                    &mut defect,
                    &target,
                    leads(),
                    share(deadline, waiting.len()),
                )?;
                let siblings = self.assigned.iter().flat_map(|it| &it.siblings);
                let others = waiting.iter().chain(&unmended).chain(siblings);
                for absorbed in self.absorb(&mut defect, &mut target, &mut tried, others)? {
                    waiting.retain(|other| other.id != absorbed);
                    unmended.retain(|other: &DefectRecord| other.id != absorbed);
                }
            } else if target.symptoms.of_kind(FailureKind::Crash).next().is_some() {
                self.locate(&scout, &mut defect, &target)?;
                let end = share(deadline, waiting.len());
                if let Some(shown) = self.with_written_reproducer(&mut defect, &target, end)? {
                    target = shown;
                    tried = self.search(&mut defect, &target, leads(), end)?;
                }
            }
            self.store(&mut defect, &target, tried)?;
            self.journal.cancel().check()?;
            match self.waiting_patch(&defect)?.is_some() {
                true => mended.push(defect),
                false => unmended.push(defect),
            }
        }
        let mut summary = format!(
            "{} of {} with a verified patch; {} tried.",
            mended.len(),
            counted(mended.len() + unmended.len(), "defect"),
            counted(self.journal.tried() as usize, "candidate"),
        );
        if !dismissed.is_empty() {
            summary += &format!(" Left alone as dismissed: {}.", dismissed.len());
        }
        if !of_other_shards.is_empty() {
            summary += &format!(" Left to other shards: {}.", of_other_shards.len());
        }
        if let (Some(_), [only]) = (self.assigned, unmended.as_slice())
            && only.reproduction != Reproduction::Real
        {
            summary = only.search.notes.join(" ");
        }
        Ok((
            mended
                .into_iter()
                .chain(unmended)
                .chain(dismissed)
                .map(|defect| defect.id)
                .collect(),
            summary,
        ))
    }

    /// This shard's defects, and the others, which it lets go.
    fn own_share(
        &self,
        defects: Vec<DefectRecord>,
    ) -> Result<(VecDeque<DefectRecord>, Vec<DefectRecord>)> {
        let ids = Vec::from_iter(defects.iter().map(|it| it.id.clone()));
        let is_own = |defect: &DefectRecord| {
            self.options
                .shard
                .holds(ids.iter().filter(|it| **it < defect.id).count())
        };
        let (own, mut others): (Vec<_>, Vec<_>) = defects.into_iter().partition(is_own);
        for other in &mut others {
            other.search.notes = vec!["It was left to another shard.".to_owned()];
            self.release(other)?;
        }
        Ok((own.into(), others))
    }

    fn release(&self, defect: &mut DefectRecord) -> Result<()> {
        defect.run_id = None;
        self.journal.engine.store.save_defect(defect)
    }

    fn reproduce(&self, defect: &mut DefectRecord) -> Result<Target> {
        self.journal
            .step(Stage::Baseline, format!("Reproducing {}", defect.title));
        let mut target = self.target_for(defect)?;
        if let Some(note) = self.already_fixed(&defect.id, &target)? {
            (target.reproduction, target.note) = (Reproduction::AlreadyFixed, note);
            defect.closed_as = Some(DefectStatus::FixedElsewhere);
        }
        defect.title = crate::record::title(&target.symptoms);
        defect.symptoms = target.symptoms.clone();
        self.release_parts_left_out(defect)?;
        defect.reproduction = target.reproduction;
        defect.search.notes = vec![target.note.clone()];
        Ok(target)
    }

    fn locate(&self, scout: &Scout, defect: &mut DefectRecord, target: &Target) -> Result<()> {
        let tell = |note| self.journal.step(Stage::Locate, note);
        let target = &self.with_reviewed_place(defect, target)?;
        let location = scout.locate(&target.symptoms, Some(target), &Channel::ALL, &tell)?;
        location
            .breakage
            .iter()
            .for_each(|it| tell(it.detail.clone()));
        // A compiler names where something is missed, which is seldom where it is missing.
        let build_error = target.symptoms.of_kind(FailureKind::BuildError).next();
        if let Some(error) = build_error {
            tell(format!("The build stops at: {}", error.headline()));
        } else if let Some(first) = location.suspects.first() {
            tell(format!(
                "The likeliest cause is {} in {}",
                first.function, first.file
            ));
        }
        defect.suspects = location.suspects;
        self.prover.base().keep()?;
        defect.located = Located {
            tree: Some(self.prover.base().id()),
            breakage: location.breakage,
        };
        Ok(())
    }

    fn search(
        &self,
        defect: &mut DefectRecord,
        target: &Target,
        leads: Leads<'_>,
        deadline: Instant,
    ) -> Result<Vec<Tried>> {
        let store = &self.journal.engine.store;
        defect.search.notes = vec![UNFINISHED.to_owned()];
        store.save_defect(defect)?;
        let hunt = Hunt::new(self, defect, target)?;
        let (tried, search) = hunt.run(&leads, deadline)?;
        defect.search = search;
        Ok(tried)
    }

    fn store(&self, defect: &mut DefectRecord, target: &Target, tried: Vec<Tried>) -> Result<()> {
        let mut stored = HashSet::new();
        // Each leaves a place for its smaller version.
        for (position, tried) in (1..).step_by(2).zip(tried) {
            let mut entry = tried.entry(self.prover, &defect.id, Some(target))?;
            // It may be a candidate in its own right, which keeps its better place.
            entry
                .smaller
                .take_if(|it| stored.contains(&it.candidate.id));
            stored.insert(entry.candidate.id.clone());
            self.journal.engine.save_entry(&entry, Some(position))?;
        }
        self.release(defect)
    }
}

/// When one defect's search ends. Failures often share a cause, so an even split would starve it.
fn share(deadline: Instant, waiting: usize) -> Instant {
    let left = deadline.saturating_duration_since(Instant::now());
    Instant::now() + if waiting == 0 { left } else { left / 2 }
}
