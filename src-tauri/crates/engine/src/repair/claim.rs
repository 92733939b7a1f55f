//! Brings the stored defects in line with what a run has just seen.

use darner_domain::{
    DefectId, DefectRecord, DefectStatus, Failure, FailureKind, Job, Occasion, Reproduction,
    Result, Search, SourceId, Stage, Symptoms, now,
};
use darner_git::Snapshot;
use darner_repair::{Claimed, Records, title, unfinished_note};
use darner_store::{Filing, Scope, Seen};
use darner_verify::Baseline;

use super::Repairs;
use super::recorder::Recorder;
use crate::context::RepositoryContext;
use crate::intake::Intake;
use crate::landing::{Landings, Witness};
use crate::queue::{Known, Queue};

const LEFT_OUT: &str =
    "It does not fail steadily here, so it was taken out of the defect that it was merged into.";

const NEVER_FAILED_HERE: &str = "passes here, but stays in the queue, because it has never failed here. \
    Repair that defect by itself to check whether an earlier commit had the failure.";

/// Symptoms with the id of their defect.
type Sorted = Vec<(DefectId, Symptoms)>;

impl Recorder<'_> {
    pub(super) fn claim_for(
        &self,
        job: Option<&Job>,
        defect_id: &DefectId,
        baseline: &Baseline,
    ) -> Result<Claimed> {
        let engine = self.journal.engine;
        let _sorting = engine.lock_defects()?;
        // The baseline can take minutes, in which it may have been closed or split.
        let mut defect = Queue(engine).defect_record(defect_id)?;
        if defect.closed_as.is_some() || defect.merged_into.is_some() {
            return Ok(Claimed::default());
        }
        let mut today = Symptoms::joined(baseline.defects.clone());
        today
            .failures
            .retain(|it| !defect.arranged || it.test.is_none() || defect.symptoms.holds(it));
        if !today.is_empty() {
            defect.symptoms = today;
        }
        let defect = self.taken(defect);
        engine.store.save_defect(&defect)?;
        let siblings = job.map(|job| Repairs(engine).siblings_of(job, defect_id));
        Ok(Claimed {
            siblings: siblings.transpose()?.unwrap_or_default(),
            defects: vec![defect],
        })
    }

    /// Stores the defects as this run's, so that the window lists them at once.
    pub(super) fn claim_all(&self, baseline: &Baseline) -> Result<Claimed> {
        let (engine, repository) = (self.journal.engine, &self.repo.repository);
        engine.store.add_checkout(repository)?;
        let sorting = engine.lock_defects()?;
        let known = Known::read(&engine.store, repository)?;
        let seen = |(id, symptoms): (DefectId, Symptoms)| {
            let left_alone = match known.get(&id) {
                Some(it) if it.closed_as == Some(DefectStatus::Dismissed) => Some(it),
                Some(it) => self.why_it_stays_fixed(it, &symptoms)?.map(|why| {
                    self.journal
                        .step(Stage::Watch, format!("{} {why}", it.title));
                    it
                }),
                None => None,
            };
            let defect = match left_alone {
                Some(closed) => closed.clone(),
                None => self.taken(Queue(engine).sighting(
                    id,
                    repository,
                    &symptoms,
                    &self.options.overrides,
                )?),
            };
            Ok(Seen {
                is_news: left_alone.is_none(),
                defect,
                count: 1,
                notes: Vec::new(),
                priority: 0,
            })
        };
        let (mut sorted, rest) = self.sort_by_waiting_patches(&known, baseline.defects.clone())?;
        for (id, symptoms) in known.sort_baseline(rest) {
            match sorted.iter_mut().find(|(own, _)| *own == id) {
                Some((_, whole)) => whole.absorb(symptoms),
                None => sorted.push((id, symptoms)),
            }
        }
        let seen = sorted.into_iter().map(seen).collect::<Result<Vec<_>>>()?;
        let passes_here = |defect: &&DefectRecord| {
            // Another command may never load the file that did not build.
            let is_same_command =
                defect.overrides.test_command == self.options.overrides.test_command;
            defect.repository.path == repository.path && passes(defect, baseline, is_same_command)
        };
        let filing = self.repo.filing_of_a_run(self.prover.snapshot(), seen);
        let mut cleared = Vec::from_iter(known.open().filter(passes_here).map(|it| it.id.clone()));
        for defect in known
            .open()
            .filter(|it| it.reproduction == Reproduction::NotRun)
        {
            let tests = defect.symptoms.tests();
            if !tests.is_empty()
                && tests
                    .iter()
                    .all(|it| baseline.passing.binary_search(it).is_ok())
            {
                self.journal.step(
                    Stage::Watch,
                    format!("{} {NEVER_FAILED_HERE}", defect.title),
                );
            }
        }
        let failing =
            Intake(engine).failing_elsewhere(self.repo, &cleared, &filing.occasion, true)?;
        cleared.retain(|id| !failing.contains(id));
        engine.store.file(&Filing {
            cleared,
            ..Filing::default()
        })?;
        // These pass on this branch, and stay open for the others.
        engine.store.file(&Filing {
            scope: filing.scope.clone(),
            cleared: failing.clone(),
            kept_open: failing,
            ..Filing::default()
        })?;
        engine.store.file(&filing)?;
        drop(sorting);
        let examined = Landings(engine).examine_landings(
            self.repo,
            &filing.occasion,
            Witness::WorkInProgress,
            &|| Ok(filing.seen.clone()),
            self.journal.cancel(),
        )?;
        for news in Landings(engine).act_on(self.repo, examined)? {
            self.journal.step(Stage::Watch, news);
        }
        let base = self.prover.snapshot();
        let is_green = baseline.defects.is_empty()
            && !baseline.passing.is_empty()
            && baseline.run_failure.is_none();
        if is_green && !base.has_uncommitted_work() {
            engine
                .store
                .add_green_commit(&repository.id, &base.head.commit, now())?;
        }
        Ok(Claimed {
            defects: filing.seen.into_iter().map(|seen| seen.defect).collect(),
            siblings: Vec::new(),
        })
    }

    /// Keeps together the `groups` that one waiting patch is proven to mend. Gives the others too.
    fn sort_by_waiting_patches(
        &self,
        known: &Known,
        mut groups: Vec<Symptoms>,
    ) -> Result<(Sorted, Vec<Symptoms>)> {
        let mut sorted = Vec::new();
        let has_several_tests = |it: &&DefectRecord| !it.arranged && it.symptoms.tests().len() > 1;
        for whole in known.open().filter(has_several_tests) {
            let is_inside = |group: &mut Symptoms| {
                group.repro.is_none() && group.failures.iter().all(|it| whole.symptoms.holds(it))
            };
            if self
                .past(whole)?
                .waiting_patch(self.prover, whole)
                .is_some()
            {
                let parts: Vec<_> = groups.extract_if(.., is_inside).collect();
                if !parts.is_empty() {
                    sorted.push((whole.id.clone(), Symptoms::joined(parts)));
                }
            }
        }
        Ok((sorted, groups))
    }

    /// A merged part that does not fail steadily here is no part of the proof, so it must not close
    /// with the whole. It is listed by itself again.
    pub(super) fn release_parts_left_out(&self, whole: &DefectRecord) -> Result<()> {
        let engine = self.journal.engine;
        let _sorting = engine.lock_defects()?;
        let known = Known::read(&engine.store, &whole.repository)?;
        let is_listed_elsewhere = |failure: &Failure| {
            known
                .open()
                .any(|other| other.id != whole.id && other.symptoms.holds(failure))
        };
        for part in known.parts_of(&whole.id) {
            let mut part = DefectRecord {
                merged_into: None,
                ..part.clone()
            };
            part.symptoms.failures.retain(|it| {
                it.test.is_some() && !whole.symptoms.holds(it) && !is_listed_elsewhere(it)
            });
            if whole.arranged && !part.symptoms.failures.is_empty() {
                part.title = title(&part.symptoms);
                part.reproduction = Reproduction::NotReproduced;
                part.search.notes = vec![LEFT_OUT.to_owned()];
                engine.store.save_defect(&part)?;
            }
        }
        Ok(())
    }

    fn taken(&self, defect: DefectRecord) -> DefectRecord {
        DefectRecord {
            run_id: Some(self.journal.id.clone()),
            search: Search {
                notes: vec![unfinished_note()],
                ..Search::default()
            },
            ..defect
        }
    }
}

impl RepositoryContext {
    /// What a run on `base` saw. Another run on the same files is no repeat.
    pub(crate) fn filing_of_a_run(&self, base: &Snapshot, seen: Vec<Seen>) -> Filing {
        let branch = base.head.branch.clone();
        Filing {
            scope: Scope {
                source_id: SourceId::default(),
                name: format!("\n{}\n", branch.as_deref().unwrap_or_default()),
            },
            state: Some(base.tree.id()),
            occasion: Occasion {
                label: "A run on this machine".to_owned(),
                commit: Some(base.head.commit.clone()).filter(|_| !base.has_uncommitted_work()),
                on_default_branch: branch
                    .as_ref()
                    .is_some_and(|it| self.checkout.is_default_branch(it)),
                branch,
                at: now(),
                ..Occasion::default()
            },
            seen,
            ..Filing::default()
        }
    }
}

fn passes(defect: &DefectRecord, baseline: &Baseline, is_same_command: bool) -> bool {
    let is_all_green = baseline.defects.is_empty() && !baseline.passing.is_empty();
    let is_gone = |failure: &Failure| match (failure.kind, &failure.test) {
        (FailureKind::BuildError, _) => is_all_green && is_same_command,
        (_, test) => test
            .as_ref()
            .is_some_and(|test| baseline.passing.binary_search(test).is_ok()),
    };
    // One pass says nothing of a failure that never showed steadily here.
    let was_steady = matches!(
        defect.reproduction,
        Reproduction::Real | Reproduction::Environmental
    );
    let failures = &defect.symptoms.failures;
    was_steady && !failures.is_empty() && failures.iter().all(is_gone)
}
