//! Makes this machine's records for the team.

use darner_domain::{DefectId, News, Result, Story, TeamRecord, Timestamp, content_id, now};
use darner_redact::Redacted;
use darner_store::Filed;

use super::{Engine, RepositoryContext, actor};

impl RepositoryContext {
    pub(crate) fn record(&self, defect_id: &DefectId, at: Timestamp, news: News) -> TeamRecord {
        let named = std::env::var("DARNER_MACHINE")
            .ok()
            .filter(|it| !it.trim().is_empty());
        TeamRecord {
            version: TeamRecord::VERSION,
            repository_id: self.repository.id.clone(),
            defect_id: defect_id.to_owned(),
            author: self
                .author
                .get_or_init(|| actor(Some(&self.checkout)))
                .clone(),
            machine: named
                .unwrap_or_else(|| gethostname::gethostname().to_string_lossy().into_owned()),
            at,
            news,
        }
    }
}

impl Engine {
    /// The next sync sends it. It comes after all that is known of the defect, whatever the clock says.
    pub(crate) fn add_news(
        &self,
        repo: &RepositoryContext,
        defect_id: &DefectId,
        news: News,
    ) -> Result<()> {
        let repository_id = &repo.repository.id;
        let _alone = self.home.lock(&content_id(["team", repository_id]))?;
        let at = Story::of(&self.store.records_about(repository_id, defect_id)?).after(now());
        let record = sealed(&repo.record(defect_id, at, news));
        self.store
            .add_records(repository_id, &[&record], &[])
            .map(drop)
    }
}

pub(crate) fn sealed(record: &TeamRecord) -> Filed {
    let body = Redacted::json(record).to_string().into_bytes();
    Filed {
        id: darner_git::name_for(&body),
        body,
        about: Ok(record.defect_id.clone()),
        is_own: true,
    }
}
