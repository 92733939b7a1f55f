//! Scores candidates under the user's settings as they are now.

use std::sync::LazyLock;

use darner_domain::{
    Candidate, CandidateSource, Circumstances, DefectRecord, Failure, MemoryTree, Repository,
    Reproduction, Result, RiskRules, Verdict, first_origin,
};
use darner_locate::Withheld;

use crate::Engine;
use crate::settings::Settings;
use crate::settings_file::invalid;

pub(crate) struct Scorer {
    rules: RiskRules,
    /// Its patterns are written as those of withheld paths are.
    protected: Withheld<'static>,
}

impl Scorer {
    pub(crate) fn new(settings: &Settings, repository: &Repository) -> Result<Self> {
        static NO_FILES: LazyLock<MemoryTree> = LazyLock::new(MemoryTree::default);
        let rules = settings.risk_rules(repository, None)?;
        let protected = Withheld::new(&*NO_FILES, &rules.protected)
            .map_err(|error| invalid(&settings.file, error))?;
        Ok(Self { rules, protected })
    }

    /// `all` are the defect's candidates.
    pub(crate) fn score(
        &self,
        candidate: &mut Candidate,
        defect: &DefectRecord,
        all: &[Candidate],
        is_a_models_finding: bool,
    ) {
        let Some(hazards) = &candidate.hazards else {
            return;
        };
        let paths = hazards.files.iter().map(|it| &it.file);
        let around = Circumstances {
            is_security: defect
                .symptoms
                .failures
                .iter()
                .any(Failure::is_about_security),
            is_a_models_finding,
            is_claim: candidate.proven_elsewhere().is_some(),
            is_flaky: defect.reproduction == Reproduction::Flaky,
            has_rival: candidate.verdict == Verdict::Verified && candidate.has_rival(all),
            is_blunt_template: candidate.source == CandidateSource::Template
                && darner_propose::is_blunt(first_origin(&candidate.origin)),
            protected: paths
                .filter(|it| self.protected.covers(it))
                .cloned()
                .collect(),
        };
        candidate.risk = self.rules.assess(hazards, candidate.verdict, &around);
    }
}

impl Engine {
    /// Without their diffs. Settings that cannot be read leave them unscored, and so for review.
    pub(crate) fn scored_candidates(&self, defect: &DefectRecord) -> Result<Vec<Candidate>> {
        let mut all = self.store.candidates(&defect.id)?;
        self.add_branches(&defect.id, &mut all)?;
        let scorer = Settings::read(&self.home.settings())
            .and_then(|it| Scorer::new(&it, &defect.repository));
        let is_a_models_finding = self
            .store
            .finding_behind(&defect.id)?
            .is_some_and(|it| it.test.is_some());
        let mut scored = all.clone();
        for candidate in &mut scored {
            match &scorer {
                Ok(scorer) => scorer.score(candidate, defect, &all, is_a_models_finding),
                Err(error) => candidate.risk.bars.push(error.message.clone()),
            }
        }
        Ok(scored)
    }

    /// A candidate that was just saved, with its decision and its risk.
    pub(crate) fn as_stored(&self, candidate: Candidate) -> Result<Candidate> {
        let (_, stored) = self.candidate_record(&candidate.id)?;
        // The stored texts are the redacted ones.
        let is_this_proof =
            stored.proof.as_ref().map(|it| &it.id) == candidate.proof.as_ref().map(|it| &it.id);
        let (checks, proof) = match is_this_proof {
            true => (stored.checks, stored.proof),
            false => (candidate.checks, candidate.proof),
        };
        Ok(Candidate {
            checks,
            proof,
            decision: stored.decision,
            is_decided_elsewhere: stored.is_decided_elsewhere,
            risk: stored.risk,
            ..candidate
        })
    }

    /// For the metrics. A candidate's route stays as it was when it was decided on.
    pub(crate) fn save_routes(&self, defect_id: &str) -> Result<()> {
        let all = self.scored_candidates(&self.defect_record(defect_id)?)?;
        let open = all
            .iter()
            .filter(|it| it.verdict == Verdict::Verified && it.decision.is_none());
        self.store.save_routes(
            &open
                .map(|it| (it.id.as_str(), it.risk.route))
                .collect::<Vec<_>>(),
        )
    }
}
