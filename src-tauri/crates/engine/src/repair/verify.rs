//! Proves a patch that someone else brought.

use std::path::{Path, PathBuf};

use darner_domain::{
    Candidate, CandidateSource, Cause, Check, DefectId, DefectRecord, Error, ErrorCode, Gate,
    Outcome, Reproduction, Result, Stage, Symptoms, content_id,
};
use darner_git::Tree;
use darner_repair::{Provenance, Tried};
use darner_store::Seen;
use darner_verify::{Prover, Setup, Target, USUAL_PATIENCE};

use super::Repairs;
use crate::context::{Journal, RepositoryContext};
use crate::examiner::{ExamSubject, Writer};
use crate::input::bytes_of;
use crate::proving::{aim_within, summary};
use crate::queue::{Known, Queue};
use crate::{FixOptions, Observer};

pub enum Change {
    /// A diff; `-` is standard input.
    Patch(PathBuf),
    /// What the branch changed since it left the current one.
    Branch(String),
    /// What the working tree has that the last commit lacks.
    Uncommitted,
}

pub struct Judgement {
    pub candidate: Candidate,
    /// Set when the patch does not apply. It is then not stored.
    pub refusal: Option<Error>,
}

impl Repairs<'_> {
    pub fn verify(
        &self,
        folder: &Path,
        change: &Change,
        options: &FixOptions,
        observer: &Observer,
    ) -> Result<Judgement> {
        self.judge(folder, change, options, true, observer)
    }

    /// The same for a change that is not meant as a fix: what fails with and without it is not held against it.
    pub fn check(
        &self,
        folder: &Path,
        change: &Change,
        options: &FixOptions,
        observer: &Observer,
    ) -> Result<Judgement> {
        self.judge(folder, change, options, false, observer)
    }

    fn judge(
        &self,
        folder: &Path,
        change: &Change,
        options: &FixOptions,
        must_fix: bool,
        observer: &Observer,
    ) -> Result<Judgement> {
        let repo = self.connect(folder)?;
        let mut named = options.signal.read()?;
        let diff = match change {
            Change::Patch(file) => bytes_of(file)?,
            Change::Branch(_) | Change::Uncommitted => Vec::new(),
        };
        let mut base = repo.snapshot_for(&diff)?;
        let provenance = change.provenance();
        let patched = match change.applied_to(&base.tree, &diff, &repo) {
            Err(error) if error.code == ErrorCode::PatchRefused => {
                return Ok(refused(&provenance, error));
            }
            applied => applied?,
        };
        if matches!(change, Change::Uncommitted) {
            base.tree = repo.checkout.committed(&repo.objects)?.tree;
            if base.tree == patched {
                return Err(Error::bad_input(
                    "There is no uncommitted work to prove.",
                    "Change a file, or name a patch or a branch.",
                ));
            }
        }
        let prover = Prover::new(Setup {
            fresh: options.fresh,
            ..repo.setup(base, &options.overrides, &observer.cancel)
        })?;
        self.journalled(&repo.repository, observer, |journal| {
            for note in options.signal.complete(&mut named, &prover)? {
                journal.step(Stage::Baseline, note);
            }
            let mut target = aim(&prover, &patched, &named, journal)?;
            let prove = |target: Option<&Target>| -> Result<(DefectRecord, Tried)> {
                let symptoms = target.map(|it| it.symptoms.clone()).unwrap_or_default();
                let id = match symptoms.is_empty() {
                    // A hook brings new work after each of an agent's turns.
                    true if matches!(change, Change::Uncommitted) => {
                        content_id([&*repo.repository.id, &repo.repository.path]).into()
                    }
                    true => {
                        content_id([&*repo.repository.id, &prover.base().diff(&patched)?]).into()
                    }
                    false => Known::read(&self.store, &repo.repository)?.id_for_mended(&symptoms),
                };
                let defect =
                    Queue(self).sighting(id, &repo.repository, &symptoms, &options.overrides)?;
                let subject = ExamSubject {
                    repo: &repo,
                    prover: &prover,
                    defect: &defect,
                    writer: if options.use_model {
                        Writer::FromSettings
                    } else {
                        Writer::Nobody
                    },
                    journal,
                };
                let tried = subject.prove(provenance.clone(), patched.clone(), target)?;
                Ok((defect, tried))
            };
            let (mut defect, mut tried) = prove(target.as_ref())?;
            let mends_nothing =
                |it: &Check| it.name == Gate::FailureGone && it.outcome == Outcome::Failed;
            if !must_fix && tried.evidence.checks.iter().any(mends_nothing) {
                (target, (defect, tried)) = (None, prove(None)?);
            }
            let symptoms = defect.symptoms.clone();
            defect.reproduction = target
                .as_ref()
                .map_or(Reproduction::NotReproduced, |target| target.reproduction);
            match symptoms.is_empty() {
                true => defect.title.clone_from(&provenance.summary),
                false => tried.provenance.summary = darner_domain::mending(&defect.title),
            }
            Queue(self)
                .past(&defect.id)?
                .keep_doubts(&mut tried, &prover, &defect.id)?;
            let entry = tried.entry(&prover, &defect.id, target.as_ref())?;
            journal.mark_stored();
            journal.work_on(&defect.id);
            self.store.save_defect(&defect)?;
            Queue(self).save_entry(&entry, None)?;
            if !symptoms.is_empty() {
                let seen = Seen {
                    defect,
                    is_news: false,
                    count: 1,
                    notes: Vec::new(),
                    priority: 0,
                };
                self.store
                    .file(&repo.filing_of_a_run(prover.snapshot(), vec![seen]))?;
            }
            let candidate = Queue(self).as_stored(entry.candidate)?;
            let summary = summary(&candidate);
            Ok((
                Judgement {
                    candidate,
                    refusal: None,
                },
                summary,
            ))
        })
    }
}

/// What `patched` is to be held against.
fn aim(
    prover: &Prover,
    patched: &Tree,
    named: &Symptoms,
    journal: &Journal<'_>,
) -> Result<Option<Target>> {
    journal.step(Stage::Baseline, "Running the tests without the patch");
    prover.stop_hangs_after(USUAL_PATIENCE);
    let baseline = prover.baseline(named)?;
    aim_within(&baseline, prover, patched, named)
}

fn refused(provenance: &Provenance, error: Error) -> Judgement {
    let message = darner_redact::redact(&error.message);
    let checks = Gate::ALL.map(|gate| match gate {
        Gate::Applies => Check::stopped(gate, Cause::DoesNotApply, &message),
        _ => Check::new(
            gate,
            Outcome::Skipped,
            "Not run, as an earlier gate did not pass.",
        ),
    });
    Judgement {
        candidate: provenance.candidate(
            content_id([&message]).into(),
            &DefectId::default(),
            checks.into(),
        ),
        refusal: Some(Error { message, ..error }),
    }
}

impl Change {
    fn provenance(&self) -> Provenance {
        let origin = match self {
            Self::Patch(file) if file.as_os_str() == "-" => "standard input".to_owned(),
            Self::Patch(file) => file.file_name().unwrap_or_default().display().to_string(),
            Self::Branch(branch) => format!("branch {branch}"),
            Self::Uncommitted => "uncommitted work".to_owned(),
        };
        let summary = match self {
            Self::Uncommitted => "Uncommitted work".to_owned(),
            _ => format!("Apply the patch from {origin}"),
        };
        Provenance::new(CandidateSource::External, origin, summary)
    }

    fn applied_to(&self, base: &Tree, diff: &[u8], repo: &RepositoryContext) -> Result<Tree> {
        match self {
            Self::Patch(_) => base.patched(&darner_patch::from_diff(diff, base)?),
            Self::Uncommitted => Ok(base.clone()),
            Self::Branch(branch) => {
                let (fork, tip) = repo.checkout.branch_change(&repo.objects, branch)?;
                if fork == tip {
                    return Err(Error::bad_input(
                        format!("`{branch}` holds no change that the current branch lacks."),
                        "Check out the branch that it is meant for, and verify it from there.",
                    ));
                }
                base.replay(&fork, &tip)?.ok_or_else(|| {
                    Error::new(
                        ErrorCode::PatchRefused,
                        format!("`{branch}` conflicts with the files as they are now."),
                        "Merge or rebase it, then verify it again.",
                    )
                })
            }
        }
    }
}
