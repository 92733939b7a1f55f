//! One review of one case, by an engine that remembers nothing.

use std::path::PathBuf;
use std::time::Instant;

use darner_domain::{
    Error, ErrorCode, Exchange, IoContext, Result, ReviewCase, ReviewTrial, Trial, content_id,
};
use darner_git::{Checkout, Snapshot};

use super::Evaluations;
use super::trial::{TrialModels, transcript};
use super::trial_setup::{applied, cannot_run, refuse_if_foreign, with_base_patch};
use crate::context::RepositoryContext;
use crate::review::{Reviewer, Subject};
use crate::{Observer, ReviewOptions};

impl Evaluations<'_> {
    pub(super) fn review_trial(
        &self,
        case: &ReviewCase,
        is_foreign: bool,
        trial_models: &TrialModels<'_>,
        blank: &Trial,
        observer: &Observer,
    ) -> Result<(Trial, Vec<Exchange>)> {
        let (folder, repo) = (self.trial_folder()?, self.project_of(case)?);
        refuse_if_foreign(&repo, is_foreign)?;
        let base = base_of(&repo, case)?;
        repo.checkout.excerpt(&base.head.commit, folder.path())?;
        let diff = case.diff.as_deref().ok_or_else(|| {
            cannot_run(
                "Its diff holds what looks like a secret.".to_owned(),
                "It cannot be a case.",
            )
        })?;
        let subject = Subject::uncommitted(String::new(), base.clone(), applied(&base.tree, diff)?);
        let (engine, started) = (
            self.apart(&folder.path().join("darner.db"))?,
            Instant::now(),
        );
        let reviewer = Reviewer {
            repo: &repo,
            subject: &subject,
            options: &ReviewOptions::default(),
            models: &|| Ok(trial_models.models.clone()),
            history: Some(folder.path()),
        };
        let review = reviewer.run(&engine, observer)?;
        engine
            .payer
            .as_ref()
            .and_then(|it| it.refusal())
            .map_or(Ok(()), Err)?;
        let calls = engine.store.calls(None)?;
        if let Some(gap) = review
            .gaps
            .first()
            .filter(|_| calls.iter().all(|it| it.error.is_some()))
        {
            return Err(Error::new(
                ErrorCode::ModelFailed,
                gap.clone(),
                "Mend that, and resume the run.",
            ));
        } else if let Some(why) = review.gaps.iter().chain(&review.notes).next().filter(|_| {
            !review.is_skipped && review.checked_by.is_empty() && case.repository_id.is_none()
        }) {
            return Err(cannot_run(
                format!("Its {} project cannot be run here. {why}", case.language),
                "Then resume the run.",
            ));
        }
        let trial = Trial {
            review: Some(ReviewTrial::of(&review, case)),
            detail: review.summary,
            diff: case.diff.clone(),
            spend: review.spend,
            seconds: started.elapsed().as_secs_f64(),
            notes: [review.gaps, review.notes].concat(),
            ..blank.clone()
        };
        Ok((trial, transcript(&engine)?))
    }

    /// Its repository, or one made of its files.
    fn project_of(&self, case: &ReviewCase) -> Result<RepositoryContext> {
        if let Some(id) = &case.repository_id {
            return self.clone_of(
                id,
                case.repository.as_deref().unwrap_or(id),
                case.base_commit.as_deref(),
            );
        }
        let projects = self.home.trials().join("projects");
        let folder: PathBuf = projects.join(content_id(
            case.files.iter().flat_map(|it| [&it.path, &it.text]),
        ));
        let _making = self.home.lock("case-projects")?;
        if !folder.exists() {
            std::fs::create_dir_all(&projects).at(&projects)?;
            let draft = tempfile::tempdir_in(&projects).at(&projects)?;
            for file in &case.files {
                let path = draft.path().join(&file.path);
                std::fs::create_dir_all(path.parent().unwrap_or(&path))
                    .and_then(|()| std::fs::write(&path, &file.text))
                    .at(&path)?;
            }
            Checkout::create(draft.path(), "Start the project")?;
            std::fs::rename(draft.path(), &folder).at(&folder)?;
        }
        self.connect(&folder)
    }
}

fn base_of(repo: &RepositoryContext, case: &ReviewCase) -> Result<Snapshot> {
    let Some(commit) = case
        .base_commit
        .clone()
        .filter(|_| case.repository_id.is_some())
    else {
        return repo.checkout.committed(&repo.objects);
    };
    if let Some(tree) = case
        .base_tree
        .as_ref()
        .and_then(|it| repo.objects.tree(it).ok())
    {
        return Ok(Snapshot::detached(commit, tree));
    }
    let committed = repo.checkout.at_commit(&repo.objects, &commit)?;
    let committed = committed
        .ok_or_else(|| cannot_run(format!("The clone lacks the commit {commit}."), "Fetch it."))?;
    with_base_patch(committed, case.base_patch.as_deref())
}
