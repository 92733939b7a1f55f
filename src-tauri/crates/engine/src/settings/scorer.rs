//! Scores candidates under the settings as they are now.

use std::sync::LazyLock;

use darner_domain::{
    Candidate, CandidateSource, Circumstances, DefectRecord, Failure, Level, MemoryTree,
    Repository, Reproduction, Result, RiskRules, Verdict, first_origin,
};
use darner_locate::Withheld;

use super::file::invalid;
use crate::settings::Settings;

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

    pub(crate) fn score(
        &self,
        candidate: &mut Candidate,
        defect: &DefectRecord,
        is_a_models_finding: bool,
    ) {
        let Some(risk_facts) = &candidate.risk_facts else {
            return;
        };
        let paths = risk_facts.files.iter().map(|it| &it.file);
        let around = Circumstances {
            is_security: defect
                .symptoms
                .failures
                .iter()
                .any(Failure::is_about_security),
            is_a_models_finding,
            is_claim: candidate.proven_elsewhere().is_some(),
            is_flaky: defect.reproduction == Reproduction::Flaky,
            // What was decided without a challenge keeps the route that it had then.
            is_unsure: candidate.verdict == Verdict::Verified
                && candidate.confidence.level != Level::High
                && (candidate.decision.is_none() || candidate.challenge().is_some()),
            is_blunt_template: candidate.source == CandidateSource::Template
                && darner_propose::is_blunt(first_origin(&candidate.origin)),
            protected: paths
                .filter(|it| self.protected.covers(it))
                .cloned()
                .collect(),
        };
        candidate.risk = self.rules.assess(risk_facts, candidate.verdict, &around);
    }
}
