//! A review, for other tools and for the people on a pull request.

use std::path::Path;

use darner_domain::{Cancel, Error, Finder, Finding, Gravity, Mark, Remedy, Result, name_of};
use darner_forge::{LineComment, Posted};
use darner_review::{comment_on, summary_comment};

use super::Reviews;

/// More would bury the change, and pass the host's limit on writes. The summary lists the rest.
const MOST_ON_LINES: usize = 25;

impl Reviews<'_> {
    pub fn review_sarif(&self, id: &str) -> Result<String> {
        Ok(format!(
            "{:#}\n",
            darner_review::sarif(&self.review_by_id(id)?)
        ))
    }

    pub fn write_sarif(&self, id: &str, file: &Path) -> Result<()> {
        crate::settings::replace(file, &self.review_sarif(id)?)
    }

    /// Leaves out findings that a person marked wrong. Those of low severity are in the summary alone.
    pub fn comment_on_request(&self, id: &str, cancel: &Cancel) -> Result<Posted> {
        let review = self.review_by_id(id)?;
        let (request, head) = review
            .request
            .as_ref()
            .zip(review.head_commit.as_ref())
            .ok_or_else(|| {
                Error::bad_input(
                    "This review is of no pull request.",
                    ("Review a pull request first.", Remedy::ChooseChange),
                )
            })?;
        let findings: Vec<_> = review
            .issues
            .iter()
            .filter(|it| it.mark != Some(Mark::Wrong))
            .collect();
        fn comment(it: &Finding) -> LineComment<'_> {
            LineComment {
                key: format!("{}-{}", name_of(it.source), it.fingerprint),
                file: &it.file,
                line: it.line,
                body: comment_on(it),
            }
        }
        let placed = findings
            .iter()
            .copied()
            .filter(|it| it.severity > Gravity::Low)
            .take(MOST_ON_LINES);
        let was_looked_for = |key: &str| {
            let has_its_finder = if key.starts_with(&name_of(Finder::Model)) {
                review.model.is_some()
            } else {
                !review.checked_by.is_empty()
            };
            review.is_skipped || has_its_finder && review.gaps.is_empty()
        };
        let _posting = self.home.lock("comments")?;
        darner_forge::post_review(
            request,
            head,
            &summary_comment(&review, &findings),
            &Vec::from_iter(placed.map(comment)),
            &was_looked_for,
            cancel,
        )
    }
}
