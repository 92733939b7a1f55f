//! Looks for one defect's patches, from the cheap sources to the dear, until one is verified.

use std::time::{Duration, Instant};

use darner_domain::{Coverage, ErrorCode, Failure, Proposal, Result, Search, Stage, counted};
use darner_verify::{NEEDS_CONSENT, Screener};

use super::hunt::Hunt;
use crate::record::Tried;

/// A larger revert may throw away what its commit was for, so a template's edit comes first.
const LINES_OF_A_SLIP: usize = 2;
/// For the templates, once a revert is verified.
const BESIDE_A_REVERT: Duration = Duration::from_secs(15);
/// When a model or an agent is waiting.
const LONGEST_FOR_TEMPLATES: Duration = Duration::from_secs(60);

/// What locating has learned besides the suspects.
pub(super) struct Leads<'a> {
    pub(super) coverage: &'a Coverage,
    /// Of the defects that wait.
    pub(super) other_failures: &'a [Failure],
}

impl Hunt<'_> {
    /// The candidates worth keeping, best first. Being cancelled only ends the search.
    pub(super) fn run(self, leads: &Leads<'_>, deadline: Instant) -> Result<(Vec<Tried>, Search)> {
        let started = Instant::now();
        match (self.try_each_source(leads, deadline)).and_then(|()| self.compare_behaviour()) {
            Err(error) if error.code == ErrorCode::Cancelled => {
                self.note("The search was stopped on request.")
            }
            ended => ended?,
        }
        let (tried, mut search) = self.into_findings()?;
        search.seconds = started.elapsed().as_secs_f64();
        Ok((tried, search))
    }

    fn try_each_source(&self, leads: &Leads<'_>, deadline: Instant) -> Result<()> {
        if self.repair.pipeline.uses_templates() {
            self.try_without_a_model(leads, deadline)?;
        }
        if self.has_verified() {
            return Ok(());
        }
        // An agent that is named in the settings is the user's first choice.
        let left = deadline.saturating_duration_since(Instant::now());
        self.try_own_agents(deadline - self.repair.models.map_or(Duration::ZERO, |_| left / 2))?;
        match self.repair.models {
            _ if self.has_verified() => {}
            Some(models) => self.with_counsel(models, |counsel| counsel.repair(deadline))?,
            None if self.repair.has_a_dearer_source() => {}
            None => self
                .note("No model was asked. One can make the larger changes that templates cannot."),
        }
        // Nobody brings a patch to an engine that stands apart.
        if !self.has_verified() && self.repair.journal.engine.payer.is_none() {
            self.note("To prove a patch of your own, run `darner verify --patch FILE`.");
        }
        Ok(())
    }

    fn try_without_a_model(&self, leads: &Leads<'_>, deadline: Instant) -> Result<()> {
        let screener = Screener::new(self.repair.prover, self.target, leads.coverage);
        self.try_tool_fixes(&screener)?;
        self.try_earlier_patches()?;
        if self.has_verified() {
            return Ok(());
        }
        let left = deadline.saturating_duration_since(Instant::now());
        let templates_end = Instant::now()
            + match self.repair.has_a_dearer_source() {
                true => LONGEST_FOR_TEMPLATES.min(left / 3),
                false => left,
            };
        self.try_small_edits(&screener, leads, templates_end)?;
        if self.has_verified() {
            return Ok(());
        }
        self.note(match (self.defect.suspects.is_empty(), Instant::now() >= templates_end) {
            (true, _) => "Nothing in the failure points at the project's own code, so the templates had nowhere to look.",
            (_, true) => "The templates ran out of time. A larger `--budget` lets them try more.",
            (_, false) if !self.repair.prover.may_experiment() => return Ok(()),
            (_, false) => "Every template that fits the suspects was tried.",
        });
        Ok(())
    }

    fn try_small_edits(
        &self,
        screener: &Screener<'_>,
        leads: &Leads<'_>,
        deadline: Instant,
    ) -> Result<()> {
        let halfway = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        if let Some((revert, lines)) = self.smallest_revert(screener, halfway)? {
            self.try_revert(
                revert,
                if lines <= LINES_OF_A_SLIP {
                    0
                } else {
                    usize::MAX
                },
            )?;
        }
        if !self.repair.prover.may_experiment() {
            let note = format!("Template search was left out. {NEEDS_CONSENT}");
            self.repair.journal.step(Stage::Search, note.clone());
            self.note(note);
            return Ok(());
        }
        let suspects = &self.defect.suspects;
        let doing = format!(
            "Trying repair templates on {}",
            counted(suspects.len(), "suspect")
        );
        self.repair.journal.step(Stage::Search, doing);
        let test_files = self.repair.prover.test_files();
        let proposals = darner_propose::template_proposals(darner_propose::Evidence {
            tree: self.start(),
            test_files: &test_files,
            failures: &self.target.symptoms.failures,
            other_failures: leads.other_failures,
            typing: &leads.coverage.typing,
            suspects,
        });
        let end = if self.has_verified() {
            deadline.min(Instant::now() + BESIDE_A_REVERT)
        } else {
            deadline
        };
        self.sweep(screener, proposals, leads.other_failures.is_empty(), end)
    }

    fn try_revert(&self, revert: Proposal, order: usize) -> Result<()> {
        let patched = self.start().patched(&revert.patch)?;
        if self.is_unseen(&patched)? {
            self.keep(order, self.prove(revert.into(), patched)?);
        }
        Ok(())
    }
}
