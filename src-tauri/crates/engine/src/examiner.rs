//! Keeps a defect's examples, and has a model write them when the first patch needs them.

use darner_domain::{
    DefectRecord, ErrorCode, Exam, FailureKind, Result, Role, Stage, content_id, pattern,
};
use darner_models::Models;
use darner_propose::Assistant;
use darner_repair::ExampleWriter;
use darner_verify::{Examiner, Prover, Target};
use parking_lot::Mutex;

use crate::context::{Journal, RepositoryContext};

/// Who writes the examples, if none are stored.
#[derive(Clone, Copy)]
pub(crate) enum Writer<'a> {
    Nobody,
    Connected(&'a Models),
    /// The judge of the user's settings, if they have one.
    FromSettings,
}

/// One defect on one base.
#[derive(Clone, Copy)]
pub(crate) struct ExamSubject<'a> {
    pub(crate) repo: &'a RepositoryContext,
    pub(crate) prover: &'a Prover,
    pub(crate) defect: &'a DefectRecord,
    pub(crate) writer: Writer<'a>,
    pub(crate) journal: &'a Journal<'a>,
}

pub(crate) struct DefectExaminer<'a> {
    subject: ExamSubject<'a>,
    target: &'a Target,
    /// Locked while the model writes, so that it is asked only once.
    known: Mutex<Option<Exam>>,
}

impl<'a> ExamSubject<'a> {
    pub(crate) fn examiner(self, target: &'a Target) -> DefectExaminer<'a> {
        DefectExaminer {
            subject: self,
            target,
            known: Mutex::default(),
        }
    }
}

impl Examiner for DefectExaminer<'_> {
    fn exam(&self) -> Result<Exam> {
        let mut known = self.known.lock();
        let exam = known.take().map_or_else(|| self.stored_or_written(), Ok)?;
        Ok(known.insert(exam).clone())
    }

    fn lifted(&self) -> Result<Vec<String>> {
        let store = &self.subject.journal.engine.store;
        Ok(store.exam(&self.subject.defect.id)?.lifted)
    }
}

impl DefectExaminer<'_> {
    fn stored_or_written(&self) -> Result<Exam> {
        let (store, id) = (&self.subject.journal.engine.store, &self.subject.defect.id);
        let stored = store.exam(id)?;
        // The same test may fail again later, for another reason.
        let headline = self
            .target
            .symptoms
            .failures
            .first()
            .map(|it| it.headline());
        let steady = pattern!(r"0x[0-9a-f]+|/tmp/\S+")
            .replace_all(headline.as_deref().unwrap_or_default(), "");
        let written_for = Some(content_id([&*steady]));
        // No test runs on a base that does not build.
        let is_unbuilt = self
            .target
            .symptoms
            .of_kind(FailureKind::BuildError)
            .next()
            .is_some();
        if stored.written_for == written_for
            || is_unbuilt
            || !self.subject.repo.settings.model.opinion
        {
            return Ok(stored);
        }
        match self.write() {
            Ok(Some(exam)) if !exam.examples.is_empty() => {
                store.save_examples(
                    id,
                    &Exam {
                        written_for,
                        ..exam
                    },
                )?;
                store.exam(id)
            }
            Ok(Some(_)) => Ok(Exam {
                obstacle: Some("The model's reply held no test for the challenge.".to_owned()),
                ..stored
            }),
            Ok(None) => Ok(stored),
            Err(error) if error.code == ErrorCode::Cancelled => Err(error),
            Err(error) => Ok(Exam {
                obstacle: Some(darner_redact::redact(&format!(
                    "No model wrote tests for the challenge. {}",
                    error.in_full()
                ))),
                ..stored
            }),
        }
    }

    fn write(&self) -> Result<Option<Exam>> {
        let ExamSubject {
            repo,
            prover,
            defect,
            writer,
            journal,
        } = self.subject;
        let engine = journal.engine;
        let connected;
        let models = match writer {
            Writer::Nobody => None,
            Writer::Connected(models) => Some(models),
            Writer::FromSettings => {
                let models = engine.models(&repo.settings, &[Role::Judge], journal.cancel())?;
                let sightings = engine.store.sightings(&defect.id)?;
                connected = match sightings.iter().any(|it| it.occasion.from_fork) {
                    true => models.and_then(Models::without_agents),
                    false => models,
                };
                connected.as_ref()
            }
        };
        let ledger = engine.ledger(&repo.settings, Some(&journal.id), &defect.id);
        let assistant = models.map(|it| ledger.consult(it, journal.cancel()));
        let Some(assistant) = assistant.filter(Assistant::can_write_examples) else {
            return Ok(None);
        };
        journal.step(
            Stage::Prove,
            "Asking the model for tests, without showing it the patch",
        );
        let writer = ExampleWriter {
            prover,
            defect,
            target: self.target,
            assistant,
            withheld: repo.withheld()?,
            context_tokens: repo.settings.model.context_tokens.get(),
            syntax: engine.home.syntax_cache(),
        };
        writer.write()
    }
}
