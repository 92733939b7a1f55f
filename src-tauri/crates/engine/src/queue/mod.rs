//! Reads what is stored.

mod arrange;
mod branch;
mod jobs;
mod known;
mod landed;
mod leads;
mod metrics;
mod one_cause;
mod record;
mod risk;
mod similar;
mod staleness;
mod test_source;

use std::path::Path;

pub(crate) use branch::{Branch, Origin};
use darner_domain::{
    Activity, Candidate, CandidateId, Challenge, Decider, Defect, DefectId, DefectRecord,
    DefectStatus, DefectSummary, Error, ErrorCode, LandedState, Question, Remedy, Repository,
    RepositoryId, Result, Sighting, Story, Task, Verdict, bulk_obstacle, now, one_line, rank,
};
use darner_git::{Checkout, ObjectStore};
use darner_repair::{title, trees_of};
use darner_store::Item;
pub(crate) use known::Known;
pub(crate) use landed::landed;
pub(crate) use metrics::date;
use staleness::Recency;

use crate::context::service;

service!(
    /// Defects and candidates as they are stored, and the jobs that wait.
    Queue,
    queue
);

const SHORTEST_PREFIX: usize = 4;

/// What an id names.
pub enum Shown {
    Defect(Defect),
    Candidate(Box<Candidate>, Defect),
    Log(String),
}

impl Queue<'_> {
    /// The defects of the repository around `folder`, or of all, that teammates have decided differently.
    pub fn conflicts(&self, folder: Option<&Path>) -> Result<Vec<DefectSummary>> {
        let summaries = self.summaries_of(folder)?.into_iter();
        Ok(summaries.filter(|it| it.has_conflict).collect())
    }

    fn summaries_of(&self, folder: Option<&Path>) -> Result<Vec<DefectSummary>> {
        self.end_dead_runs()?;
        let mut summaries = self
            .store
            .summaries(repository_id(folder)?.as_ref(), now())?;
        // An edit that no failure asks for can wait.
        summaries.sort_by_key(|it| it.verdict == Some(Verdict::Unproven) && it.headline.is_empty());
        Ok(summaries)
    }

    /// The defects of the repository around `folder`, or of all, those that need a person first.
    /// `with_closed` also brings the snoozed ones.
    pub fn queue(&self, folder: Option<&Path>, with_closed: bool) -> Result<Vec<Defect>> {
        let summaries = self.summaries_of(folder)?;
        let listed = summaries.iter().filter(|summary| {
            with_closed || !summary.status.is_closed() && summary.snoozed_until.is_none()
        });
        listed.map(|summary| self.defect(&summary.id)).collect()
    }

    pub fn defect(&self, id: &DefectId) -> Result<Defect> {
        self.defect_by(id, Recency::Now)
    }

    /// The same at once: staleness goes by the checkout as it was last looked at. `recheck` looks again.
    pub fn cached_defect(&self, id: &DefectId) -> Result<Defect> {
        self.defect_by(id, Recency::LastSeen)
    }

    fn defect_by(&self, id: &DefectId, recency: Recency) -> Result<Defect> {
        let record = self.defect_record(id)?;
        let mut candidates = self.scored_candidates(&record)?;
        for candidate in &mut candidates {
            candidate.remarks = self.store.remarks(&candidate.id)?;
            // A damaged patch must not hide the others.
            if let Err(error) = self.add_diff(&record.repository, candidate) {
                candidate.stale = Some(format!(
                    "Its patch cannot be read. {error} {}",
                    error.advice()
                ));
                continue;
            }
            let awaits_decision = record.closed_as.is_none() && candidate.decision.is_none();
            let proof = candidate.proof.as_ref().filter(|_| awaits_decision);
            candidate.stale = proof.and_then(|proof| self.staleness(&record, proof, recency));
        }
        rank(&mut candidates);
        let undecided = candidates
            .iter()
            .filter(|candidate| candidate.decision.is_none());
        let best = undecided.map(|candidate| candidate.verdict).min();
        let sightings = Sighting::by_place(self.store.sightings(id)?);
        let job = self.store.jobs_for(id)?.into_iter().next();
        let is_waiting = job.as_ref().is_some_and(|job| !job.state.is_over());
        let activity = Activity::of(record.run_id.is_some(), is_waiting);
        let shared = self.store.records_about(&record.repository.id, id)?;
        let story = Story::of(&shared);
        let landed = self.landed_for(id)?;
        let is_alarmed = landed
            .as_ref()
            .is_some_and(|it| it.state == LandedState::Alarmed);
        Ok(Defect {
            status: DefectStatus::of(record.closed_as, activity, best)
                .or_alarmed(is_alarmed)
                .or_handed_on(self.store.is_handed_on(id)?),
            landed,
            is_unpushed: self.store.awaits_push(id)?,
            awaits_pull: candidates.is_empty() && story.has_a_patch(),
            discussion: story.discussion(),
            count: sightings
                .iter()
                .map(|it| it.count)
                .fold(0, u32::saturating_add)
                .max(1),
            parts: record.symptoms.parts().iter().map(title).collect(),
            sightings,
            job,
            tests: record.symptoms.tests(),
            failure: record.symptoms.failures.into_iter().next(),
            id: record.id,
            repository: record.repository,
            title: record.title,
            reproduction: record.reproduction,
            suspects: record.suspects,
            breakage: record.located.breakage,
            search: record.search,
            spend: self.store.spent_on(id)?,
            snoozed_until: self.store.snoozed_until(id)?.filter(|it| *it > now()),
            question: Question::among(&candidates).filter(|_| record.closed_as.is_none()),
            is_clear_cut: record.closed_as.is_none() && bulk_obstacle(&candidates).is_none(),
            candidates,
            first_seen: record.first_seen,
            last_seen: record.last_seen,
        })
    }

    pub fn log(&self, id: &str) -> Result<String> {
        self.store.log(id)?.ok_or_else(|| not_found(id))
    }

    /// Takes any id, or a start of one that no other shares.
    pub fn show(&self, id: &str) -> Result<Shown> {
        self.end_dead_runs()?;
        Ok(match self.resolve(id)? {
            Item::Defect(id) => Shown::Defect(self.defect(&id)?),
            Item::Log(id) => Shown::Log(self.log(&id)?),
            Item::Candidate { id, defect_id } => {
                let defect = self.defect(&defect_id)?;
                let found = defect
                    .candidates
                    .iter()
                    .find(|candidate| candidate.id == id);
                Shown::Candidate(found.cloned().ok_or_else(|| not_found(&id))?.into(), defect)
            }
        })
    }

    /// With the candidate's whole id. It is empty for a patch that did not reach the challenge.
    pub fn challenge_of(&self, id: &str) -> Result<(CandidateId, Challenge)> {
        let (_, candidate) = self.candidate_record(id)?;
        let challenge = candidate.challenge().cloned().unwrap_or_default();
        Ok((candidate.id, challenge))
    }

    /// Without its diff or staleness.
    pub(crate) fn candidate_record(&self, id: &str) -> Result<(DefectRecord, Candidate)> {
        let Item::Candidate { id, defect_id } = self.resolve(id)? else {
            return Err(Error::bad_input(
                format!("{id} is not a candidate's id."),
                (
                    "A defect is shown with the ids of its candidates.",
                    Remedy::Show,
                ),
            ));
        };
        let defect = self.defect_record(&defect_id)?;
        let candidate = self
            .scored_candidates(&defect)?
            .into_iter()
            .find(|it| it.id == id);
        Ok((defect, candidate.ok_or_else(|| not_found(&id))?))
    }

    pub(crate) fn add_diff(
        &self,
        repository: &Repository,
        candidate: &mut Candidate,
    ) -> Result<()> {
        if let Some((base, patched)) = trees_of(
            &ObjectStore::open(&self.home.objects(repository))?,
            candidate,
        )? {
            candidate.diff = Some(base.diff(&patched)?).filter(|diff| !diff.is_empty());
            candidate.deletes = darner_repair::deleted(&base, &patched)?;
        }
        Ok(())
    }

    /// The id of the defect that `id` names, or whose candidate or job it names.
    pub fn defect_behind(&self, id: &str) -> Result<DefectId> {
        match self
            .jobs()?
            .into_iter()
            .find(|it| *it.id == id)
            .map(|it| it.task)
        {
            Some(Task::Repair { defect_id }) => Ok(defect_id),
            _ => Ok(self.named_defect(id)?.id),
        }
    }

    /// The defect that a typed id names, or whose candidate it names.
    pub(crate) fn named_defect(&self, typed: &str) -> Result<DefectRecord> {
        self.end_dead_runs()?;
        match self.resolve(typed)? {
            Item::Defect(id) | Item::Candidate { defect_id: id, .. } => self.defect_record(&id),
            Item::Log(_) => Err(not_found(typed)),
        }
    }

    pub(crate) fn defect_record(&self, id: &DefectId) -> Result<DefectRecord> {
        self.store.defect(id)?.ok_or_else(|| not_found(id))
    }

    fn resolve(&self, typed: &str) -> Result<Item> {
        let prefix = typed.trim().to_ascii_lowercase();
        if prefix.len() < SHORTEST_PREFIX || !prefix.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(not_found(typed));
        }
        let mut items = self.store.items(&prefix)?;
        if items.len() > 1 {
            return Err(Error::bad_input(
                format!("{} ids start with {prefix}.", items.len()),
                "Type more of it.",
            ));
        }
        items.pop().ok_or_else(|| not_found(typed))
    }
}

pub(crate) fn repository_id(folder: Option<&Path>) -> Result<Option<RepositoryId>> {
    folder
        .map(|folder| Ok(Checkout::open(folder)?.repository()?.id))
        .transpose()
}

/// The one of `items` whose id starts with what was typed.
pub(crate) fn picked<T>(
    items: Vec<T>,
    id: fn(&T) -> &str,
    typed: &str,
    (listing, remedy): (&str, Remedy),
) -> Result<T> {
    let prefix = typed.trim().to_ascii_lowercase();
    let mut fitting = items
        .into_iter()
        .filter(|item| prefix.len() >= SHORTEST_PREFIX && id(item).starts_with(&prefix));
    fitting
        .next()
        .filter(|_| fitting.next().is_none())
        .ok_or_else(|| {
            Error::new(
                ErrorCode::NotFound,
                format!("`{typed}` is not the id of exactly one of the {listing}."),
                ("Take an id from the list.", remedy),
            )
        })
}

fn not_found(id: &str) -> Error {
    Error::new(
        ErrorCode::NotFound,
        format!("Nothing has the id `{id}`."),
        (
            "Take an id from the queue. Its first eight characters are enough.",
            Remedy::ListQueue,
        ),
    )
}

impl Queue<'_> {
    pub(crate) fn refuse_if_fixed(
        &self,
        defect: &DefectRecord,
        candidate: &Candidate,
    ) -> Result<()> {
        if defect.closed_as != Some(DefectStatus::Fixed) {
            return Ok(());
        }
        let all = self.scored_candidates(defect)?;
        let accepted = [candidate]
            .into_iter()
            .chain(&all)
            .find(|it| it.is_accepted());
        let which = match accepted {
            Some(it) if it.id == candidate.id => "This patch".to_owned(),
            Some(other) => format!("Another patch for this defect, {},", &other.id[..8]),
            None => "Another patch for this defect".to_owned(),
        };
        let by = accepted
            .and_then(|it| it.decision.as_ref())
            .map(|it| match it.by {
                Decider::Person => format!(", by {}", one_line(&it.actor)),
                Decider::Rule => ", by auto-merge".to_owned(),
            });
        let way_out = match accepted.is_some_and(|it| it.is_decided_elsewhere) {
            true => (
                "That was on another machine, so pull once it has been pushed.",
                Remedy::Fix,
            ),
            false => (
                "Undo that first, so that it can go elsewhere.",
                Remedy::Undo,
            ),
        };
        Err(Error::new(
            ErrorCode::AlreadyDecided,
            format!("{which} was accepted already{}.", by.unwrap_or_default()),
            way_out,
        ))
    }
}
