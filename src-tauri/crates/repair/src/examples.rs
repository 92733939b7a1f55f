//! Has a model write the examples for a defect's challenge.

use std::time::{Duration, Instant};

use darner_domain::{Channel, DefectRecord, Exam, Result, Suspect};
use darner_propose::Assistant;
use darner_syntax::SyntaxCache;
use darner_verify::{Prover, Target};

use crate::context::Context;
use crate::locating::DynamicLocator;
use crate::records::Hints;

/// The budget of a search does not bound these, since a proof that has begun is finished.
const TIME_TO_LOCATE: Duration = Duration::from_secs(240);
const TIME_TO_ANSWER: Duration = Duration::from_secs(300);

pub struct ExampleWriter<'a> {
    pub prover: &'a Prover,
    pub defect: &'a DefectRecord,
    pub target: &'a Target,
    pub assistant: Assistant<'a>,
    /// Patterns of the paths that no model is shown.
    pub withheld: Vec<String>,
    pub context_tokens: u32,
    pub syntax: SyntaxCache,
}

impl ExampleWriter<'_> {
    /// `None` when there is no test that the model could be shown and could follow.
    pub fn write(&self) -> Result<Option<Exam>> {
        let (prover, target) = (self.prover, self.target);
        let start = target.with_reproducer().unwrap_or(prover.base());
        let context = Context::new(
            start,
            &self.withheld,
            prover.test_files(),
            self.syntax.clone(),
        )?;
        let suspects = self.suspects()?;
        let functions = Vec::from_iter(suspects.iter().take(1).map(|it| it.function.clone()));
        let test = prover.test_to_follow(target, &functions);
        let Some(test) = test.filter(|it| !context.visible.covers(&it.path)) else {
            return Ok(None);
        };
        let packer = context.packer(&target.symptoms.failures, &suspects, None);
        let mut examples = self.assistant.examples(
            &packer.pack(self.context_tokens),
            [&test.path, &test.head, &test.code],
            Instant::now() + TIME_TO_ANSWER,
        )?;
        // Storing would mask a secret, and so make the test another one.
        examples.retain(|it| darner_redact::redact(&it.code) == it.code);
        Ok(Some(Exam {
            beside: Some(test.id),
            examples,
            ..Exam::default()
        }))
    }

    /// A patch that someone brought has had no search. Its own lines must not lead the model.
    fn suspects(&self) -> Result<Vec<Suspect>> {
        if self.defect.located.tree == Some(self.prover.base().id()) {
            return Ok(self.defect.suspects.clone());
        }
        let hints = Hints {
            named_green: None,
            greens: Vec::new(),
            open_failures: Vec::new(),
            cache: self.syntax.clone(),
        };
        let symptoms = &self.target.symptoms;
        let locator = DynamicLocator::new(
            self.prover,
            hints,
            symptoms.tests(),
            Instant::now() + TIME_TO_LOCATE,
        )?;
        Ok(locator
            .locate(symptoms, Some(self.target), &Channel::ALL, &drop)?
            .suspects)
    }
}
