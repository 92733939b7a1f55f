//! Stored reviews, and what people say of their findings.

use std::collections::HashMap;
use std::path::Path;

use darner_domain::{
    Error, Finder, Finding, FindingStatus, Gravity, Mark, PatchedFile, Remedy, Result, Review,
    SourceTree, Topic, now, unique_id,
};
use darner_git::{Checkout, ObjectStore, Tree};

use super::Reviews;
use crate::context::actor;
use crate::queue::{picked, repository_id};

/// A problem that the review did not find.
#[derive(Clone, Debug, serde::Deserialize, ts_rs::TS)]
pub struct MissedFinding {
    pub file: String,
    pub line: u32,
    pub category: Topic,
    pub severity: Gravity,
    pub description: String,
}

impl Reviews<'_> {
    /// Of the repository around `folder`, or of all. Newest first.
    pub fn reviews(&self, folder: Option<&Path>) -> Result<Vec<Review>> {
        let (repository, mut reviews) = (repository_id(folder)?, self.store.reviews()?);
        reviews.retain(|it| repository.as_ref().is_none_or(|id| *id == it.repository.id));
        let (marked, defects) = (
            self.store.marked_findings()?,
            HashMap::<_, _>::from_iter(self.store.finding_defects()?),
        );
        for review in &mut reviews {
            let mut findings = [&review.issues[..], &review.hidden].concat();
            for marked in marked
                .iter()
                .filter(|it| it.review_id == review.id)
                .map(|it| &it.finding)
            {
                match findings.iter_mut().find(|it| it.id == marked.id) {
                    Some(finding) => finding.mark = marked.mark,
                    None => {
                        findings.extend((marked.mark == Some(Mark::Right)).then(|| marked.clone()))
                    }
                }
            }
            findings
                .iter_mut()
                .for_each(|it| it.defect_id = defects.get(&*it.id).cloned().map(Into::into));
            review.conclude(findings);
        }
        Ok(reviews)
    }

    pub fn review_by_id(&self, id: &str) -> Result<Review> {
        picked(
            self.reviews(None)?,
            |it| &it.id,
            id,
            ("findings", Remedy::ListFindings),
        )
    }

    /// The change that was reviewed, exact.
    pub fn review_diff(&self, id: &str) -> Result<String> {
        let [base, head] = self.trees_in(&self.review_by_id(id)?)?;
        base.diff(&head)
    }

    /// Those that the change writes, as `patched_files` gives a candidate's.
    pub fn reviewed_files(&self, id: &str) -> Result<Vec<PatchedFile>> {
        let [base, head] = self.trees_in(&self.review_by_id(id)?)?;
        crate::repair::written_files(&base, &head)
    }

    /// `None` takes the mark off, which also removes a finding that a person added.
    pub fn mark_finding(&self, id: &str, mark: Option<Mark>) -> Result<Finding> {
        let (review, finding) = self.finding(id)?;
        self.keep_mark(&review, Finding { mark, ..finding })
    }

    pub fn add_finding(&self, review: &str, missed: &MissedFinding) -> Result<Finding> {
        let review = self.review_by_id(review)?;
        let [base, head] = self.trees_in(&review)?;
        let typed = missed.file.trim().replace('\\', "/");
        let file = typed
            .strip_prefix(&format!("{}/", review.repository.path))
            .unwrap_or(&typed)
            .trim_start_matches("./");
        let text = head.text(file).unwrap_or_default();
        let quote = text
            .lines()
            .chain(text.is_empty().then_some(""))
            .nth((missed.line as usize).wrapping_sub(1));
        let refusal = |message: String, step| Err(Error::bad_input(message, step));
        let quote = match (
            base.changed_paths(&head)?.iter().any(|it| it == file),
            quote,
        ) {
            (false, _) => {
                return refusal(
                    format!("{file} is no part of the change."),
                    "Give its path from the repository's root.",
                );
            }
            (_, None) => {
                return refusal(
                    format!("{file} has no line {}.", missed.line),
                    "Count in the file as the change leaves it.",
                );
            }
            _ if missed.description.trim().is_empty() => {
                return refusal(
                    "A finding needs a description.".to_owned(),
                    "Say in a sentence what is wrong.",
                );
            }
            (_, Some(quote)) => quote.trim().to_owned(),
        };
        let id = unique_id();
        let finding = Finding {
            fingerprint: id.clone(),
            severity: missed.severity,
            evidence: "A person added it.".to_owned(),
            status: FindingStatus::Unconfirmed,
            mark: Some(Mark::Right),
            id: id.into(),
            quote,
            ..Finding::new(
                Finder::Person,
                (file.to_owned(), missed.line),
                missed.category,
                missed.description.trim().to_owned(),
            )
        };
        self.keep_mark(&review, finding)
    }

    fn keep_mark(&self, review: &Review, finding: Finding) -> Result<Finding> {
        let checkout = Checkout::open(Path::new(&review.repository.path)).ok();
        self.store
            .mark_finding(&review.id, &finding, &actor(checkout.as_ref()), now())?;
        Ok(finding)
    }

    pub(super) fn finding(&self, id: &str) -> Result<(Review, Finding)> {
        let reviews = self.reviews(None)?;
        let all = reviews.iter().flat_map(|review| {
            review
                .issues
                .iter()
                .chain(&review.hidden)
                .map(move |it| (review, it))
        });
        let (review, finding) = picked(
            all.collect(),
            |it| &it.1.id,
            id,
            ("findings", Remedy::ListFindings),
        )?;
        Ok((review.clone(), finding.clone()))
    }

    /// Without and with the change.
    pub(crate) fn trees_in(&self, review: &Review) -> Result<[Tree; 2]> {
        let objects = ObjectStore::open(&self.home.objects(&review.repository))?;
        objects
            .change([&review.base_tree, &review.head_tree])
            .map(Into::into)
    }
}
