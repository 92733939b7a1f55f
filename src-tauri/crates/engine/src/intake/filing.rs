//! Files one arrival: its defects, their repairs, and the end of those that no longer show.

use std::cmp::Reverse;

use darner_domain::{
    Cancel, Conclusion, DefectId, DefectRecord, DefectStatus, Failure, FailureKind, Imported, Job,
    JobState, Landing, MemoryTree, Occasion, Overrides, Reading, Reproduction, Result, SourceTree,
    Symptoms, Task, Verdict,
};
use darner_store::{Filing, Scope, Seen};

use super::outdated::note_on_an_old_log;
use super::{Clears, Intake};
use crate::Engine;
use crate::context::RepositoryContext;
use crate::input::{MOST_ALERTS, localize};
use crate::landing::{Landings, Witness};
use crate::queue::{Known, Queue};

pub(crate) struct IncomingLog<'a> {
    pub(crate) scope: Scope,
    /// By which its source knows that it has arrived.
    pub(crate) key: Option<String>,
    /// Seeing one state twice is no repeat.
    pub(crate) state: Option<String>,
    pub(crate) occasion: Occasion,
    pub(crate) reading: Reading,
    /// It was run here, so its paths are the repository's already.
    pub(crate) is_local: bool,
    pub(crate) clears: Clears<'a>,
    /// Work that it calls for besides repairs.
    pub(crate) job: Option<Job>,
    /// Stops the fetching of its commit.
    pub(crate) cancel: Cancel,
}

impl IncomingLog<'_> {
    pub(crate) fn of(reading: Reading) -> Self {
        Self {
            scope: Scope::default(),
            key: None,
            state: None,
            occasion: Occasion::default(),
            reading,
            is_local: false,
            clears: Clears::Nothing,
            job: None,
            cancel: Cancel::default(),
        }
    }

    /// A person has imported it. A source delivers its logs as they are written.
    pub(super) fn is_brought(&self) -> bool {
        !self.is_local && self.scope.source_id.is_empty()
    }

    /// Alerts leave a commit green that was tested here.
    fn green_commit(&self) -> Option<&str> {
        let mut defects = self.reading.defects.iter();
        let is_green = self.reading.conclusion == Conclusion::Green
            || self.is_local && defects.all(|it| it.failure.kind == FailureKind::Finding);
        self.occasion
            .commit
            .as_deref()
            .filter(|_| is_green && !self.occasion.from_fork)
    }

    /// Its failures but for all beyond the gravest alerts, with a note if there were such.
    fn worth_filing(&self) -> (Vec<Failure>, Option<String>) {
        let all = self.reading.defects.iter().map(|it| it.failure.clone());
        let (mut alerts, mut failures): (Vec<_>, Vec<_>) =
            all.partition(|it| it.kind == FailureKind::Finding);
        let note = (alerts.len() > MOST_ALERTS).then(|| {
            format!(
                "Of {} alerts, the {MOST_ALERTS} gravest were taken.",
                alerts.len()
            )
        });
        alerts.sort_by_key(|alert| Reverse(alert.severity));
        failures.extend(alerts.into_iter().take(MOST_ALERTS));
        (failures, note)
    }
}

struct Clerk<'a> {
    engine: &'a Engine,
    repo: &'a RepositoryContext,
    arrival: &'a IncomingLog<'a>,
    known: Known,
    /// The defects that showed in the scope before.
    showing: Vec<DefectId>,
}

impl Intake<'_> {
    pub(crate) fn file(
        &self,
        repo: &RepositoryContext,
        mut arrival: IncomingLog<'_>,
    ) -> Result<Imported> {
        let mut path_notes = Vec::new();
        if !arrival.is_local && !arrival.reading.defects.is_empty() {
            // A commit that cannot be had is the repair's trouble. Its paths are likely today's.
            let state = self
                .state_of(repo, &arrival.occasion, &arrival.cancel)
                .or_else(|_| arrival.cancel.check().and_then(|()| repo.snapshot()))?;
            path_notes = localize(
                arrival.reading.defects.iter_mut().map(|it| &mut it.failure),
                &state.tree,
            );
        }
        // A report's fixes are code too, and would be run with any commit that shows the defect.
        if arrival.occasion.from_fork {
            arrival
                .reading
                .defects
                .iter_mut()
                .for_each(|it| it.failure.fixes.clear());
        }
        let (mut failures, left_out) = arrival.worth_filing();
        let outdated = self.drop_outdated(repo, &arrival, &mut failures)?;
        if !failures.is_empty() {
            self.store.add_checkout(&repo.repository)?;
        }

        if let Some(commit) = arrival.green_commit() {
            self.store.add_checkout(&repo.repository)?;
            self.store
                .add_green_commit(&repo.repository.id, commit, arrival.occasion.at)?;
        }

        let clerk = || -> Result<_> {
            Ok(Clerk {
                known: Known::read(&self.store, &repo.repository)?,
                showing: self.store.showing_in(&arrival.scope, arrival.occasion.at)?,
                engine: self,
                repo,
                arrival: &arrival,
            })
        };
        // Both of these take time, so they come before the lock. And if Darner is stopped during
        // them, nothing is stored yet, and the source delivers it again.
        let witness = match !arrival.is_local || arrival.occasion.commit.is_some() {
            true => Witness::FinishedWork,
            false => Witness::WorkInProgress,
        };
        let news = || clerk()?.all_seen(&failures, &path_notes);
        let examined = Landings(self).examine_landings(
            repo,
            &arrival.occasion,
            witness,
            &news,
            &arrival.cancel,
        )?;
        let needs_files = !arrival.reading.passes.suites.is_empty()
            && !self
                .store
                .showing_in(&arrival.scope, arrival.occasion.at)?
                .is_empty();
        let state = needs_files.then(|| self.state_of(repo, &arrival.occasion, &arrival.cancel));
        let files: Box<dyn SourceTree> = match state {
            Some(Ok(state)) => Box::new(state.tree),
            _ => Box::new(MemoryTree::default()),
        };

        let _sorting = self.lock_defects()?;
        let clerk = clerk()?;
        let mut filing = Filing {
            scope: arrival.scope.clone(),
            key: arrival.key.clone(),
            state: arrival.state.clone(),
            occasion: arrival.occasion.clone(),
            seen: clerk.all_seen(&failures, &path_notes)?,
            jobs: arrival.job.iter().cloned().collect(),
            ..Filing::default()
        };
        for seen in &filing.seen {
            filing.jobs.extend(clerk.repair_of(seen)?);
        }
        let left_open = clerk.clear(&mut filing, &*files)?;
        let unrelated = clerk.note_on_other_series();
        self.store.file(&filing)?;
        let alarms = Landings(self).act_on(repo, examined)?;

        let is_seen = |id: &DefectId| filing.seen.iter().any(|seen| seen.defect.id == *id);
        let mut defects = self
            .store
            .summaries(Some(&repo.repository.id), darner_domain::now())?;
        defects.retain(|defect| is_seen(&defect.id));
        let old_news = filing
            .seen
            .iter()
            .filter(|it| !it.is_news && arrival.is_brought());
        let old_news = old_news.filter_map(|it| note_on_an_old_log(&it.defect));
        let mut notes = [
            alarms,
            outdated,
            old_news.collect(),
            arrival.reading.notes,
            [left_out, left_open, unrelated]
                .into_iter()
                .flatten()
                .collect(),
            path_notes.concat(),
        ]
        .concat();
        notes.dedup();
        Ok(Imported {
            conclusion: arrival.reading.conclusion,
            summary: arrival.reading.summary,
            defects,
            notes,
        })
    }
}

impl Clerk<'_> {
    fn all_seen(&self, failures: &[Failure], path_notes: &[Vec<String>]) -> Result<Vec<Seen>> {
        let sorted = self.known.sort_arrived(failures.to_vec()).into_iter();
        sorted
            .map(|(id, symptoms)| self.seen(self.known.get(&id), id, &symptoms, path_notes))
            .collect()
    }

    /// A person who brings a green log expects it to close something.
    fn note_on_other_series(&self) -> Option<String> {
        let is_idle = self.arrival.is_brought() && self.arrival.is_a_green_run();
        (is_idle && self.showing.is_empty() && self.known.has_an_open_defect()).then(|| {
            "This log closes no defect. It can close only those from earlier logs with the same file name, apart from a run number or a date.".to_owned()
        })
    }

    /// Adds the defects that no longer show. Gives a note on those that a green run leaves open.
    fn clear(&self, filing: &mut Filing, files: &dyn SourceTree) -> Result<Option<String>> {
        let Self {
            engine,
            repo,
            arrival,
            ..
        } = self;
        let is_unseen = |id: &&DefectId| filing.seen.iter().all(|seen| seen.defect.id != **id);
        let unseen = self
            .showing
            .iter()
            .filter(is_unseen)
            .filter_map(|id| self.known.get(id));
        let (gone, mut left): (Vec<_>, Vec<_>) =
            unseen.partition(|it| arrival.shows_gone(it, files));
        filing.cleared = gone.iter().map(|it| it.id.clone()).collect();
        filing.are_obsolete = matches!(arrival.clears, Clears::AllUnlisted);
        if !filing.are_obsolete {
            filing.kept_open = Intake(engine).failing_elsewhere(
                repo,
                &filing.cleared,
                &arrival.occasion,
                arrival.is_local,
            )?;
        }
        left.retain(|it| it.closed_as.is_none() && arrival.is_a_green_run());
        let Some(first) = left.first() else {
            return Ok(None);
        };
        let to_confirm = left.iter().filter(|it| arrival.can_be_confirmed(it));
        let defect_ids = Vec::from_iter(to_confirm.map(|it| it.id.clone()));
        let remedy = match defect_ids.is_empty() {
            true => "A verbose log or a JUnit report names each test that passed.",
            false => "A job is queued to check that here.",
        };
        if !defect_ids.is_empty() {
            let task = Task::Confirm {
                source_id: arrival.scope.source_id.clone(),
                scope: arrival.scope.name.clone(),
                defect_ids,
            };
            let title = format!("Confirm what passes after {}", arrival.occasion.label);
            let job = Queue(engine).job(
                &repo.repository,
                task,
                &title,
                &arrival.occasion,
                Job::CHECK_PRIORITY,
            )?;
            filing.jobs.push(job);
        }
        let subject = match left.len() {
            1 => format!("{} stays", first.title),
            all => format!("{all} defects stay"),
        };
        Ok(Some(format!(
            "{subject} open, because this run does not show that the same test or check ran and passed. {remedy}"
        )))
    }

    fn seen(
        &self,
        known: Option<&DefectRecord>,
        id: DefectId,
        symptoms: &Symptoms,
        path_notes: &[Vec<String>],
    ) -> Result<Seen> {
        let occasion = &self.arrival.occasion;
        let is_news = known.map_or(Ok(true), |known| self.has_come_back(known))?;
        let defect = match known {
            Some(known) if !is_news => known.clone(),
            _ => DefectRecord {
                reproduction: Reproduction::NotRun,
                first_seen: known.map_or(occasion.at, |known| known.first_seen),
                last_seen: occasion.at,
                ..Queue(self.engine).sighting(
                    id,
                    &self.repo.repository,
                    symptoms,
                    &Overrides::default(),
                )?
            },
        };
        let arrived = self.arrival.reading.defects.iter().enumerate();
        let own: Vec<_> = arrived
            .filter(|(_, it)| symptoms.failures.contains(&it.failure))
            .collect();
        let counts = own.iter().map(|(_, it)| it.count);
        // The tests of one defect fail together, but each crash is an event.
        let count = match symptoms.of_kind(FailureKind::Crash).next() {
            Some(_) => counts.fold(0, u32::saturating_add),
            None => counts.max().unwrap_or_default(),
        };
        let mut notes: Vec<_> = own
            .iter()
            .filter_map(|(position, _)| path_notes.get(*position))
            .flatten()
            .cloned()
            .collect();
        notes.dedup();
        let earlier = self.engine.store.sightings(&defect.id)?;
        let total = earlier
            .iter()
            .map(|it| it.count)
            .fold(count, u32::saturating_add);
        Ok(Seen {
            priority: Job::repair_priority(
                symptoms.failures.first(),
                total,
                occasion.on_default_branch,
            ),
            defect,
            is_news,
            count,
            notes,
        })
    }

    /// CI goes on reporting a fixed defect from commits that lack the fix.
    fn has_come_back(&self, defect: &DefectRecord) -> Result<bool> {
        let occasion = &self.arrival.occasion;
        let is_later = occasion.at > defect.last_seen;
        let can_return = matches!(
            defect.closed_as,
            Some(DefectStatus::Fixed | DefectStatus::FixedElsewhere | DefectStatus::Obsolete)
        );
        if !is_later || !can_return {
            return Ok(false);
        }
        let candidates = self.engine.store.candidates(&defect.id)?.into_iter();
        let accepted = candidates.filter(|it| it.is_accepted());
        let Some(decision) = accepted
            .filter_map(|it| it.decision)
            .max_by_key(|it| it.decided_at)
        else {
            return Ok(true);
        };
        let RepositoryContext {
            checkout, objects, ..
        } = self.repo;
        let fix = decision.landing.as_ref().and_then(Landing::commit);
        let is_before_the_fix =
            (fix.zip(occasion.commit.as_deref())).is_some_and(|(fix, commit)| {
                fix != commit && checkout.is_ancestor(objects, commit, fix)
            });
        if is_before_the_fix || defect.closed_as != Some(DefectStatus::Fixed) {
            return Ok(!is_before_the_fix);
        }
        let should_hold_the_fix = match (&decision.landing, &occasion.commit) {
            (landing, None) if landing.as_ref().is_none_or(Landing::is_in_place) => true,
            (_, Some(commit))
                if fix.is_some_and(|it| checkout.is_ancestor(objects, it, commit)) =>
            {
                true
            }
            // A squash gives the fix another id, but the branch has passed in between.
            _ => occasion.on_default_branch && !self.showing.contains(&defect.id),
        };
        Ok(occasion.at > decision.decided_at && should_hold_the_fix)
    }

    fn repair_of(&self, seen: &Seen) -> Result<Option<Job>> {
        let (store, defect, occasion) = (&self.engine.store, &seen.defect, &self.arrival.occasion);
        let has_a_patch = || -> Result<bool> {
            let candidates = store.candidates(&defect.id)?;
            Ok(candidates
                .iter()
                .any(|it| it.decision.is_none() && it.verdict != Verdict::Rejected))
        };
        let is_a_save = occasion.commit.is_none() && self.arrival.is_local;
        let is_wanted = match store.jobs_for(&defect.id)?.first() {
            _ if seen.is_news => true,
            _ if defect.closed_as.is_some() || defect.run_id.is_some() => false,
            Some(last) if last.occasion.commit == occasion.commit && !is_a_save => false,
            Some(last) if last.state.is_waiting() => takes_over(occasion, last),
            Some(last) if last.state == JobState::Running || last.occasion.at > occasion.at => {
                false
            }
            _ => !has_a_patch()?,
        };
        let task = Task::Repair {
            defect_id: defect.id.clone(),
        };
        let job = || {
            Queue(self.engine).job(
                &defect.repository,
                task,
                &defect.title,
                occasion,
                seen.priority,
            )
        };
        is_wanted.then(job).transpose()
    }
}

/// Whether a repair at `occasion` is worth more than one that waits.
fn takes_over(occasion: &Occasion, waiting: &Job) -> bool {
    let worth = |it: &Occasion| (!it.from_fork, it.on_default_branch, it.at);
    worth(occasion) >= worth(&waiting.occasion)
}
