//! Reviews a change in four stages: classify, detect, grade, check.

mod checking;
mod findings;
mod publishing;
mod reading;
mod repairing;
mod subject;

use std::path::Path;
use std::time::Instant;

use checking::Checker;
use darner_domain::{
    Error, Finding, FindingStatus, Overrides, Result, Review, Role, SkippedFile, SourceTree, Stage,
    StageSeconds, content_id, now,
};
use darner_locate::Withheld;
use darner_models::Models;
use darner_redact::redact;
use darner_review::{Change, why_inert};
use darner_sandbox::Log;
pub use findings::MissedFinding;
use reading::Reader;
pub use subject::Reviewed;
pub(crate) use subject::Subject;

use crate::context::{Journal, RepositoryContext, service};
use crate::{Engine, Observer};

service!(
    /// Reviews changes.
    Reviews,
    reviews
);

#[derive(Clone, Debug, Default, serde::Deserialize, ts_rs::TS)]
#[serde(default)]
pub struct ReviewOptions {
    pub no_model: bool,
    /// Leaves out stage 4: nothing is run, and no finding is hidden.
    pub no_check: bool,
    /// Lets a fork's code run in the sandbox.
    pub allow_fork: bool,
    pub overrides: Overrides,
}

/// One review on its way.
pub(crate) struct Reviewer<'a> {
    pub(crate) repo: &'a RepositoryContext,
    pub(crate) subject: &'a Subject,
    pub(crate) options: &'a ReviewOptions,
    /// Called only when something needs a review.
    pub(crate) models: &'a dyn Fn() -> Result<Option<Models>>,
    /// What the sandbox shows as `.git`, if not the checkout's history.
    pub(crate) history: Option<&'a Path>,
}

impl Reviews<'_> {
    pub fn review(
        &self,
        folder: &Path,
        what: &Reviewed,
        options: &ReviewOptions,
        observer: &Observer,
    ) -> Result<Review> {
        let (repo, subject) = self.subject_of(folder, what, &observer.cancel)?;
        let models = || match options.no_model {
            true => Ok(None),
            false => self.models(&repo.settings, &[Role::Judge], &observer.cancel),
        };
        let models = || match models()? {
            Some(models)
                if (subject.from_fork || subject.base.is_from_a_fork) && models.has_an_agent() =>
            {
                Err(Error::bad_input(
                    "Your agent has the network and your login, so it is never started for a fork.",
                    "Give the role `judge` to a model.",
                ))
            }
            models => Ok(models),
        };
        let reviewer = Reviewer {
            repo: &repo,
            subject: &subject,
            options,
            models: &models,
            history: None,
        };
        self.review_by_id(&reviewer.run(self, observer)?.id)
    }
}

impl Reviewer<'_> {
    /// Stores the review too.
    pub(crate) fn run(&self, engine: &Engine, observer: &Observer) -> Result<Review> {
        engine.journalled(&self.repo.repository, observer, |journal| {
            let (mut review, mut logs) = (self.blank(), Vec::new());
            let started = Instant::now();
            let (base, head) = (&self.subject.base.tree, &self.subject.head);
            let mut change = Change::between(base, head, base.changed_paths(head)?);
            change.files.retain(|file| {
                let reason = why_inert(file).map(str::to_owned);
                review
                    .skipped
                    .extend(reason.clone().map(|reason| SkippedFile {
                        path: file.path.clone(),
                        reason,
                    }));
                reason.is_none()
            });
            (review.is_skipped, review.seconds.classify) =
                (change.files.is_empty(), started.elapsed().as_secs_f64());
            let mut findings = match review.is_skipped {
                true => Vec::new(),
                false => self.findings(&change, &mut review, &mut logs, journal)?,
            };
            darner_review::identify(&mut findings, &change, &review.id);
            // A test has to be exact, so it is kept whole or not at all.
            for finding in &mut findings {
                finding.test.take_if(|it| darner_redact::holds_secret(it));
            }
            review.conclude(findings);
            review.spend = engine.store.spent_on(&journal.id.to_string().into())?;
            head.keep()?;
            base.keep()?;
            engine.store.add_checkout(&review.repository)?;
            engine.store.save_review(
                &review,
                &Vec::from_iter(logs.iter().map(|it| (&*it.id, &*it.text))),
            )?;
            let summary = review.summary.clone();
            Ok((review, summary))
        })
    }

    fn findings(
        &self,
        change: &Change,
        review: &mut Review,
        logs: &mut Vec<Log>,
        journal: &Journal<'_>,
    ) -> Result<Vec<Finding>> {
        let engine = journal.engine;
        let models = (self.models)().or_else(|error| {
            journal.cancel().check()?;
            review.gaps.push(format!(
                "The model was not asked. {error} {}",
                error.advice()
            ));
            Ok::<_, darner_domain::Error>(None)
        })?;
        // Each review has the caps of one defect to itself.
        let ledger = engine.ledger(&self.repo.settings, Some(&journal.id), &journal.id);
        let assistant = models
            .as_ref()
            .map(|it| ledger.consult(it, journal.cancel()));
        let visible = assistant.as_ref().map(|_| self.visible()).transpose()?;
        let reader = assistant
            .as_ref()
            .zip(visible.as_ref())
            .map(|(assistant, visible)| Reader {
                assistant,
                visible,
                change,
                journal,
                tokens: self.repo.settings.model.context_tokens.get(),
            });
        review.model = models
            .as_ref()
            .and_then(|it| Some(it.clients.get(&Role::Judge)?.model().to_owned()));
        let mut claimed = reader
            .as_ref()
            .map(|it| it.findings(review))
            .transpose()?
            .unwrap_or_default();
        if self.options.no_check {
            claimed
                .iter_mut()
                .for_each(|it| it.settle(FindingStatus::Unconfirmed, "It was not checked."));
            return Ok(claimed);
        }
        journal.step(
            Stage::Prove,
            "Running the project's build, analysers and tests",
        );
        Checker::new(self, change, reader.as_ref(), journal, review)?.check(claimed, review, logs)
    }

    /// A withheld file stays so when the change moves or copies it.
    fn visible(&self) -> Result<Withheld<'_>> {
        let (base, head, mut patterns) = (
            &self.subject.base.tree,
            &self.subject.head,
            self.repo.withheld()?,
        );
        let before = Withheld::new(base, &patterns)?;
        let is_a_copy = |path: &String| {
            let text = head.text(path).unwrap_or_default();
            let scrubbed = before.scrub(&text);
            let own = text
                .lines()
                .zip(scrubbed.lines())
                .filter(|(line, shown)| line != shown);
            own.map(|it| it.0.len()).sum::<usize>() * 2 > text.len()
        };
        let copies = base
            .changed_paths(head)?
            .into_iter()
            .filter(|it| before.hides_anything() && is_a_copy(it));
        patterns.extend(
            copies.map(|it| format!("/{}", it.replace(['*', '[', ']', '{', '}', '\\'], "?"))),
        );
        Withheld::in_redacted_logs(head, &patterns, redact)
    }

    fn blank(&self) -> Review {
        let (Subject { base, head, .. }, repository) = (self.subject, &self.repo.repository);
        Review {
            id: content_id([&repository.id, &base.tree.id(), &head.id()]).into(),
            repository: repository.clone(),
            title: self.subject.title.clone(),
            base_commit: base.head.commit.clone(),
            base_tree: base.tree.id(),
            head_tree: head.id(),
            head_commit: self.subject.head_commit.clone(),
            head_branch: self.subject.head_branch.clone(),
            request: self.subject.request.clone(),
            from_fork: self.subject.from_fork,
            issues: Vec::new(),
            hidden: Vec::new(),
            skipped: Vec::new(),
            is_skipped: false,
            summary: String::new(),
            checked_by: Vec::new(),
            notes: Vec::new(),
            gaps: Vec::new(),
            model: None,
            seconds: StageSeconds::default(),
            spend: Default::default(),
            at: now(),
        }
    }
}
