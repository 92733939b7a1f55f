use std::time::{Duration, Instant};

use darner_domain::{Mention, Result, Stage, counted};
use darner_verify::needs_consent;

use super::{Proposer, SearchAids};
use crate::search::CandidateSearch;

/// For the templates, once a revert is verified.
const BESIDE_A_REVERT: Duration = Duration::from_secs(15);

/// Small edits of the suspects, by the usual patterns of repair.
pub(super) struct Templates;

impl Proposer for Templates {
    fn propose(&self, search: &CandidateSearch<'_>, aids: &SearchAids<'_>) -> Result<()> {
        let (repair, suspects) = (search.repair, &search.defect.suspects);
        if repair.prover.may_experiment() {
            let doing = format!(
                "Trying repair templates on {}",
                counted(suspects.len(), "likely location")
            );
            repair.step(Stage::Search, doing);
            let test_files = repair.prover.test_files();
            let proposals = darner_propose::template_proposals(darner_propose::TemplateClues {
                tree: search.start(),
                test_files: &test_files,
                failures: &search.target.symptoms.failures,
                other_failures: aids.other_failures,
                typing: &aids.coverage.typing,
                suspects,
            });
            let end = match search.has_verified() {
                true => aids.deadline.min(Instant::now() + BESIDE_A_REVERT),
                false => aids.deadline,
            };
            search.screen(
                aids.screener,
                proposals,
                aids.other_failures.is_empty(),
                end,
            )?;
        } else {
            let note = needs_consent("Template search was left out.");
            repair.step(Stage::Search, note.clone());
            search.note(note);
        }
        search.note(match (suspects.is_empty(), Instant::now() >= aids.deadline) {
            _ if search.has_verified() || search.has_written_fix() => return Ok(()),
            (true, _) => "Nothing in the failure points at the project's own code, so the templates had nowhere to look.".to_owned(),
            (_, true) => format!("The templates ran out of time. A larger {budget} lets them try more.", budget = Mention::Budget),
            (_, false) if !repair.prover.may_experiment() => return Ok(()),
            (_, false) => "Every template that fits the suspects was tried.".to_owned(),
        });
        Ok(())
    }
}
