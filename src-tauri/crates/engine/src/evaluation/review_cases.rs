//! People's marks as evaluation cases, beside the starter set and what was imported.

use std::path::Path;

use darner_domain::{
    CaseFilter, Error, ErrorCode, ExpectedIssue, Finding, Mark, Result, Review, ReviewCase,
    Timestamp, name_of,
};
use darner_git::Checkout;
use darner_redact::why_withheld;

use super::Evaluations;
use crate::evaluation::start_of;
use crate::queue::repository_id;
use crate::review::Reviews;

impl Evaluations<'_> {
    /// A case that brings its own files belongs to every repository.
    pub fn review_cases(&self, filter: &CaseFilter) -> Result<Vec<ReviewCase>> {
        self.learn_from_all_checkouts()?;
        let marked = self.store.marked_findings()?;
        let mut cases = darner_evaluate::starter_cases();
        for review in Reviews(self).reviews(None)? {
            let own = marked
                .iter()
                .filter(|it| it.review_id == review.id && it.finding.mark.is_some());
            cases.extend(
                own.map(|it| it.at)
                    .max()
                    .map(|at| self.marked_case(&review, at))
                    .transpose()?,
            );
        }
        for imported in self.store.review_cases()? {
            match cases.iter_mut().find(|it| it.id == imported.id) {
                Some(own) if own.labelled_at < imported.labelled_at => *own = imported,
                Some(_) => {}
                None => cases.push(imported),
            }
        }
        if let Some(set) = filter
            .set
            .as_ref()
            .filter(|set| cases.iter().all(|it| it.set != **set))
        {
            return Err(Error::new(
                ErrorCode::NotFound,
                format!("No case of review is in a set named `{set}`."),
                "The built-in set is `starter`, and your own `marks`.",
            ));
        }
        let repository = repository_id(filter.repository.as_deref().map(Path::new))?;
        let since = filter.since.as_deref().map(start_of).transpose()?;
        let until = filter
            .until
            .as_deref()
            .map(crate::evaluation::end_of)
            .transpose()?;
        cases.retain(|it| {
            filter.set.as_ref().is_none_or(|set| *set == it.set)
                && (repository.is_none()
                    || it.repository_id.is_none()
                    || it.repository_id == repository)
                && since <= Some(it.labelled_at)
                && until.is_none_or(|end| it.labelled_at < end)
        });
        Ok(cases)
    }

    fn marked_case(&self, review: &Review, labelled_at: Timestamp) -> Result<ReviewCase> {
        let with = |mark| {
            review
                .issues
                .iter()
                .filter(move |it: &&Finding| it.mark == mark)
        };
        let checkout = Checkout::open(Path::new(&review.repository.path)).ok();
        let trees = [review.base_tree.as_str(), &review.head_tree];
        let work = self.work_under(
            &review.repository,
            checkout.as_ref(),
            (&review.base_commit, trees),
        )?;
        let base_patch = work.unwrap_or_default();
        // A damaged change costs only its own case.
        let diff = Reviews(self)
            .trees_in(review)
            .and_then(|[base, head]| base.diff(&head))
            .unwrap_or_default();
        let is_safe = !diff.is_empty()
            && why_withheld(&diff)
                .or(base_patch.as_deref().and_then(why_withheld))
                .is_none();
        let (difficulty, language) = darner_evaluate::size_and_language(&diff);
        Ok(ReviewCase {
            schema: ReviewCase::SCHEMA,
            id: review.id.to_string(),
            set: "marks".to_owned(),
            title: review.title.clone(),
            expected: with(Some(Mark::Right)).map(ExpectedIssue::of).collect(),
            unjudged: with(None).map(ExpectedIssue::of).collect(),
            category: with(Some(Mark::Right))
                .next()
                .map_or("no issue".to_owned(), |it| name_of(it.category)),
            is_inert: review.is_skipped && review.issues.is_empty(),
            label_source: "person".to_owned(),
            files: Vec::new(),
            repository_id: Some(review.repository.id.clone()),
            repository: Some(review.repository.name.clone()),
            base_commit: Some(review.base_commit.clone()),
            base_tree: Some(review.base_tree.clone()),
            base_patch: base_patch.filter(|_| is_safe),
            diff: is_safe.then_some(diff),
            difficulty: if difficulty.is_empty() {
                "easy"
            } else {
                difficulty
            }
            .to_owned(),
            language: language.to_owned(),
            labelled_at,
        })
    }
}
