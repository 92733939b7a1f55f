//! From a finding to the repair queue.

use std::path::Path;

use darner_domain::{
    Defect, Error, ErrorCode, Failure, FailureKind, Finding, Job, JobState, Occasion, Overrides,
    Remedy, Reproduction, Result, SourceId, Symptoms, Task, now,
};
use darner_store::{Filing, Scope, Seen};

use super::Reviews;
use crate::Observer;
use crate::queue::{Known, Queue};
use crate::repair::Repairs;

impl Reviews<'_> {
    /// Queues its repair as a job, or with `at_once` does that job now.
    pub fn repair_finding(&self, id: &str, at_once: bool, observer: &Observer) -> Result<Defect> {
        let (review, finding) = self.finding(id)?;
        let repo = self.connect(Path::new(&review.repository.path))?;
        let [base, head] = self.trees_in(&review)?;
        let files = repo.snapshot()?;
        let reviewed = (review.head_branch.as_ref()).and_then(|it| repo.checkout.find_branch(it));
        // A branch that is stacked on the reviewed one holds the change too.
        let is_here = files.tree.holds(&base, &head)?
            && (reviewed.is_none()
                || reviewed == files.head.branch
                || reviewed
                    .as_ref()
                    .is_some_and(|it| repo.merged_into(it).is_some()));
        if !is_here && review.head_commit.is_none() {
            return Err(Error::new(
                ErrorCode::Stale,
                "The change is not in your files as it was reviewed, so there is nothing to repair there.",
                (
                    "Apply it, or review the files as they are now. A candidate can be revised.",
                    Remedy::Revise,
                ),
            ));
        }
        let branch = match &review.head_commit {
            Some(commit) if !is_here => reviewed.or_else(|| repo.checkout.only_branch_with(commit)),
            _ => files.head.branch,
        };
        let occasion = Occasion {
            branch,
            label: format!("A review. {}", review.title),
            url: review.request.map(|it| it.url),
            commit: review.head_commit.filter(|_| !is_here),
            from_fork: review.from_fork && !is_here,
            at: now(),
            ..Occasion::default()
        };
        let (symptoms, repository) = (symptoms_of(&finding), &repo.repository);
        let sorting = self.lock_defects()?;
        // A model gives all its tests the same few names.
        let id = match finding.test.is_some() && !finding.failures.is_empty() {
            true => darner_domain::content_id([&*repository.id, &finding.fingerprint]).into(),
            false => Known::read(&self.store, repository)?.id_for_mended(&symptoms),
        };
        let mut defect =
            Queue(self).sighting(id.clone(), repository, &symptoms, &Overrides::default())?;
        defect.reproduction = Reproduction::NotRun;
        let priority = Job::repair_priority(symptoms.failures.first(), 1, false);
        let job = Queue(self).job(
            repository,
            Task::Repair {
                defect_id: id.clone(),
            },
            &defect.title,
            &occasion,
            priority,
        )?;
        let runs_now = at_once && job.state == JobState::Queued;
        let is_waiting = self
            .store
            .jobs_for(&id)?
            .iter()
            .any(|it| !it.state.is_over());
        self.store.link_finding(&finding, &id)?;
        self.store.file(&Filing {
            scope: Scope {
                source_id: SourceId::default(),
                name: format!("review {}", review.id),
            },
            state: Some(review.head_tree),
            seen: vec![Seen {
                defect,
                is_news: true,
                count: 1,
                notes: Vec::new(),
                priority,
            }],
            jobs: Vec::from_iter((!runs_now && !is_waiting).then(|| job.clone())),
            occasion,
            ..Filing::default()
        })?;
        drop(sorting);
        if runs_now {
            Repairs(self).repair_for(&job, &id, observer)?;
        }
        Queue(self).defect(&id)
    }
}

/// One that no tool or test shows stands as a finding of the review itself.
fn symptoms_of(finding: &Finding) -> Symptoms {
    let bare = Failure {
        kind: FailureKind::Finding,
        file: Some(finding.file.clone()),
        line: Some(finding.line),
        error_type: Some(darner_domain::name_of(finding.category)),
        message: finding.description.clone(),
        tool: Some("review".to_owned()),
        output: finding.quote.clone(),
        ..Failure::default()
    };
    Symptoms::of(if finding.failures.is_empty() {
        vec![bare]
    } else {
        finding.failures.clone()
    })
}
