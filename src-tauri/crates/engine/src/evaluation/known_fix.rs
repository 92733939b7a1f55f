//! A case from a fix that a person wrote.

use std::path::{Path, PathBuf};

use darner_domain::{
    CandidateSource, Case, CaseRow, Error, ErrorCode, Label, Overrides, Result, Split, Stage,
    Symptoms, content_id, now,
};
use darner_git::Tree;
use darner_redact::redact;
use darner_repair::{Provenance, Tried, title};
use darner_verify::Prover;

use super::Evaluations;
use super::cases::start_of;
use super::decided::{case_of, remote_of, withhold_secrets};
use super::uncommitted::needed_work;
use crate::Observer;
use crate::context::actor;
use crate::input::bytes_of;
use crate::proving::aim_within;

#[derive(Clone, Debug, Default, serde::Deserialize, ts_rs::TS)]
#[serde(default)]
pub struct KnownFix {
    /// A diff that mends the files as they are now.
    pub patch: PathBuf,
    pub set: Option<String>,
    pub title: Option<String>,
    /// In place of the one that would follow from its date.
    pub split: Option<Split>,
    /// The day of the fix, if not today.
    pub date: Option<String>,
    pub overrides: Overrides,
}

impl Evaluations<'_> {
    /// The fix is proven first. Neither the checkout nor the queue changes.
    pub fn add_case(&self, folder: &Path, fix: &KnownFix, observer: &Observer) -> Result<CaseRow> {
        let repo = self.connect(folder)?;
        let date = fix.date.as_deref().map_or(Ok(now()), start_of)?;
        let diff = bytes_of(&fix.patch)?;
        let base = repo.snapshot_for(&diff)?;
        let patched = base
            .tree
            .patched(&darner_patch::from_diff(&diff, &base.tree)?)?;
        let code = [repo.repository.id.to_string(), base.tree.id()];
        let id = content_id(code.iter().chain([&patched.id()]));
        let provenance = Provenance::new(
            CandidateSource::External,
            "a known fix".to_owned(),
            String::new(),
        );
        let mut candidate = provenance.candidate(id.clone().into(), &id.clone().into(), Vec::new());
        candidate.diff = Some(base.tree.diff(&patched)?);
        let committed = repo.checkout.committed(&repo.objects)?.tree;
        let named = |typed: &Option<String>| {
            Some(redact(typed.as_ref()?.trim())).filter(|it| !it.is_empty())
        };
        let label = (Label::Accepted, actor(Some(&repo.checkout)), date);
        let mut case = Case {
            set: named(&fix.set).unwrap_or_else(|| "added".to_owned()),
            split: fix.split,
            remote: remote_of(&repo.checkout),
            base_commit: Some(base.head.commit.clone()),
            test_command: named(&fix.overrides.test_command),
            timeout: fix.overrides.timeout,
            ..case_of(&repo.repository, Symptoms::default(), candidate, label)
        };
        match needed_work(&committed, [&base.tree, &patched], &repo.withheld()?)? {
            Ok(work) => case.base_patch = work,
            Err(why) => case.withheld = Some(why),
        }
        withhold_secrets(&mut case);
        let prover = repo.prover_of_a_case(base, &fix.overrides, &observer.cancel)?;
        self.journalled(&repo.repository, observer, |journal| {
            journal.step(Stage::Prove, "Running the tests without and with the fix");
            prove_case(&mut case, &prover, patched)?;
            match case.obstacle() {
                None => Ok(((), "The fix is now a case.".to_owned())),
                Some(why) => Err(Error::new(
                    ErrorCode::NotVerified,
                    format!("The patch was not shown to mend anything, and is no case. {why}"),
                    "A case needs a test that fails without the fix and passes with it.",
                )),
            }
        })?;
        case.title = named(&fix.title).unwrap_or_else(|| title(&case.symptoms()));
        // Two fixes for one failure on the same code are about one bug.
        case.bug_id = content_id(code.iter().chain([&case.symptoms().fingerprint()]));
        self.store.add_checkout(&repo.repository)?;
        self.store.save_cases(std::slice::from_ref(&case), false)?;
        Ok(case.row())
    }
}

/// Takes the fix through the gates. Only a failure that it was seen to mend becomes the case's.
pub(super) fn prove_case(case: &mut Case, prover: &Prover, fixed: Tree) -> Result<()> {
    let named = Symptoms::default();
    let target = aim_within(&prover.baseline(&named)?, prover, &fixed, &named)?;
    let evidence = prover.prove(&fixed, target.as_ref(), &darner_verify::NoExam, &|_| {})?;
    case.passing_tests = evidence.still_passing.clone();
    let tried = Tried {
        provenance: Provenance::new(case.source, String::new(), String::new()),
        patched: Some(fixed),
        evidence,
    };
    let proven = tried
        .entry(prover, &case.defect_id, target.as_ref())?
        .candidate;
    (case.verdict, case.checks, case.proof) = (proven.verdict, proven.checks, proven.proof);
    if let Some(target) = target.filter(|_| case.is_proven()) {
        case.tests = target.symptoms.tests();
        case.failure = target.symptoms.failures.first().cloned();
        case.failures = target.symptoms.failures;
    }
    case.traits = darner_evaluate::traits_of(case);
    Ok(())
}
