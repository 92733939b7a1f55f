//! A patch that another agent offers for a defect in the queue.

use darner_domain::{
    Candidate, CandidateSource, DefectId, Error, ErrorCode, Result, TestOutcome, Verdict,
};
use darner_locate::Withheld;
use darner_repair::Provenance;

use super::Repairs;
use crate::Observer;
use crate::queue::Queue;

const LARGEST_PATCH: usize = 4 << 20;

impl Repairs<'_> {
    /// `patch` is a diff or any other edit format. What comes back is fit for a model: it has no secret,
    /// and where paths are withheld, nothing that the patched code printed.
    pub fn submit(
        &self,
        defect: &str,
        patch: &str,
        summary: &str,
        from: &str,
        observer: &Observer,
    ) -> Result<Candidate> {
        let defect = Queue(self).named_defect(defect)?;
        let refusal =
            |message: String, step| Err(Error::new(ErrorCode::PatchRefused, message, step));
        if defect.closed_as.is_some() || patch.len() > LARGEST_PATCH {
            return refusal(
                "The defect is closed, or the patch is larger than 4 MB.".to_owned(),
                "List the defects again.",
            );
        }
        let (repo, base) = self.files_of(&defect, &observer.cancel)?;
        let (tree, patterns) = (base.tree.clone(), repo.withheld()?);
        let visible = Withheld::new(&tree, &patterns)?;
        let edits = darner_patch::from_reply(patch, &visible)?;
        if let Some(path) = edits.files.keys().find(|it| visible.covers(it)) {
            return refusal(
                format!("{path} is withheld from models."),
                "Change another file.",
            );
        }
        let patched = tree.patched(&edits)?;
        let prover = repo.prover(base, &defect.overrides, &observer.cancel)?;
        let line = |text: &str| String::from_iter(darner_domain::one_line(text).chars().take(100));
        let summary = Some(line(summary))
            .filter(|it| !it.is_empty())
            .unwrap_or(darner_domain::mending(&defect.title));
        let provenance = Provenance::new(
            CandidateSource::External,
            format!("{}, over MCP", line(from)),
            summary,
        );
        let tree_with_patch = patched.clone();
        let mut candidate = self.prove_and_save(
            (&repo, &prover, &defect),
            provenance,
            patched,
            observer,
            |_| Ok(()),
        )?;
        // The patch's code could print a withheld file, or ignored data.
        if visible.hides_anything() || prover.shows_data() {
            let details = candidate
                .checks
                .iter_mut()
                .map(|it| &mut it.detail)
                .chain([&mut candidate.detail]);
            details.for_each(|it| {
                "Withheld, since files of this checkout are kept from models.".clone_into(it)
            });
            candidate.behaviour.clear();
            // Those of a patch that is not verified name only the kind of its counterexample.
            if candidate.verdict == Verdict::Verified {
                candidate.confidence.reasons.clear();
            }
            let needs_data = defect.symptoms.failures.iter().any(|it| it.is_private);
            if candidate.verdict == Verdict::Rejected && !visible.hides_anything() {
                let tests = candidate.checks.iter().flat_map(|it| &it.tests);
                let failing = tests.filter(|it| it.after != Some(TestOutcome::Passed));
                let failing = Vec::from_iter(failing.map(|it| it.test.clone()));
                candidate.detail = prover.try_tests(&tree_with_patch, &failing, needs_data)?;
            }
        }
        Ok(candidate)
    }

    /// The names of the defect's failing tests, without what they may quote from ignored data.
    pub fn tests_for_a_model(&self, defect_id: &DefectId) -> Result<Vec<String>> {
        let failures = Queue(self).defect_record(defect_id)?.symptoms.failures;
        let names = failures.iter().map(|it| it.fit_for_a_model().test.clone());
        Ok(names.flatten().collect())
    }

    /// `text` without the lines that it quotes from the withheld files of the defect's checkout.
    pub fn fit_for_a_model(&self, folder: &std::path::Path, text: &str) -> Result<String> {
        let repo = self.connect(folder)?;
        let (patterns, files) = (repo.withheld()?, repo.checkout.working_files()?);
        Ok(Withheld::in_redacted_logs(&files, &patterns, darner_redact::redact)?.scrub(text))
    }
}
