//! What a repair came to.

use darner_domain::{DefectId, DefectRecord, DefectStatus, counted};
use darner_verify::Baseline;

#[derive(Default)]
pub struct Repaired {
    /// Those with a verified patch.
    pub mended: Vec<DefectRecord>,
    pub unmended: Vec<DefectRecord>,
    /// Dismissed, or fixed by a patch that the failure did not have yet.
    pub closed: Vec<DefectRecord>,
    pub(crate) of_other_shards: Vec<DefectRecord>,
    tried: usize,
    failing: usize,
    is_remembered: bool,
    if_nothing_fails: String,
}

impl Repaired {
    pub fn of(baseline: &Baseline) -> Self {
        Self {
            failing: baseline.defects.len(),
            is_remembered: baseline.remembered,
            if_nothing_fails: baseline.summary(),
            ..Self::default()
        }
    }

    /// What the baseline showed, unless nothing fails.
    pub fn found(&self) -> Option<String> {
        let found = format!("Found {}", counted(self.failing, "defect"));
        (self.failing > 0).then(|| match self.is_remembered {
            true => found + ". The files have not changed, so this is the result of an earlier run",
            false => found,
        })
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.mended.len() + self.unmended.len() > 0
    }

    pub fn add(&mut self, is_mended: bool, defect: DefectRecord) {
        self.tried += defect.search.tried as usize;
        match is_mended {
            true => self.mended.push(defect),
            false => self.unmended.push(defect),
        }
    }

    pub fn ids(&self) -> Vec<DefectId> {
        let all = self.mended.iter().chain(&self.unmended).chain(&self.closed);
        all.map(|it| it.id.clone()).collect()
    }

    pub fn summary(&self) -> String {
        if self.failing == 0 {
            return self.if_nothing_fails.clone();
        }
        let has = |status: DefectStatus| move |it: &&DefectRecord| it.closed_as == Some(status);
        let gone = self
            .unmended
            .iter()
            .filter(has(DefectStatus::FixedElsewhere))
            .count();
        let searched = self.mended.len() + self.unmended.len() - gone;
        let mut summary = match searched {
            0 => "No defect needed a search.".to_owned(),
            _ => format!(
                "{} of {} with a verified patch; {} tried.",
                self.mended.len(),
                counted(searched, "defect"),
                counted(self.tried, "candidate"),
            ),
        };
        let dismissed = self
            .closed
            .iter()
            .filter(has(DefectStatus::Dismissed))
            .count();
        let fixed = gone + self.closed.len() - dismissed;
        if fixed > 0 {
            summary += &format!(" Fixed already: {fixed}.");
        }
        if dismissed > 0 {
            summary += &format!(" Left alone as dismissed: {dismissed}.");
        }
        if !self.of_other_shards.is_empty() {
            summary += &format!(" Left to other shards: {}.", self.of_other_shards.len());
        }
        summary
    }
}
