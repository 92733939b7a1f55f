//! The user's look at what a model would be shown.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use darner_domain::{Channel, Failure, Preview, Result, Stage};
use darner_git::Tree;
use darner_repair::{Context, DynamicLocator, Location, breaking_change, title};
use darner_syntax::TestFiles;

use super::Repairs;
use crate::context::RepositoryContext;
use crate::queue::Queue;
use crate::repair::{prover_for, running};
use crate::{FixOptions, Observer};

impl Repairs<'_> {
    fn preview_of(
        &self,
        repo: &RepositoryContext,
        (tree, test_files): (&Tree, Arc<TestFiles>),
        title: String,
        failures: &[Failure],
        location: &Location,
        tokens: Option<u32>,
    ) -> Result<Preview> {
        let withheld = repo.withheld()?;
        let context = Context::new(tree, &withheld, test_files, self.home.syntax_cache())?;
        let change = breaking_change(&repo.checkout, tree, location.breakage.as_ref());
        let packer = context.packer(failures, &location.suspects, change.as_ref());
        let mut pack = packer.pack(tokens.unwrap_or(repo.settings.model.context_tokens.get()));
        let prompt = darner_propose::repair_prompt(&self.prompts()?, &pack, &[])?;
        let prompt = darner_redact::Redactor::default().hide(&prompt);
        for part in &mut pack.parts {
            part.text = darner_redact::redact(&part.text);
        }
        Ok(Preview {
            title,
            pack,
            prompt,
            withheld,
        })
    }

    /// What a repair would send to a model about each thing that fails. Nothing is sent or stored.
    pub fn previews(
        &self,
        folder: &Path,
        options: &FixOptions,
        tokens: Option<u32>,
        observer: &Observer,
    ) -> Result<Vec<Preview>> {
        let repo = self.look_at(folder)?;
        let named = options.signal.read()?;
        let prover = prover_for(&repo, options, observer)?;
        observer.step(Stage::Baseline, running(&prover));
        let tell = |note| drop(observer.step(Stage::Locate, note));
        let defects = options
            .signal
            .failures(named, &prover, &tell)?
            .baseline(&prover)?
            .defects;
        let failing = defects.iter().flat_map(|it| it.tests()).collect();
        let hints = self.hints(&repo.checkout, &options.signal)?;
        let locator =
            DynamicLocator::new(&prover, hints, failing, Instant::now() + options.budget())?;
        let preview = |symptoms| {
            let target = prover.reproduce(symptoms)?;
            let symptoms = &target.symptoms;
            let location = locator.locate(symptoms, Some(&target), &Channel::ALL, &tell)?;
            self.preview_of(
                &repo,
                (prover.base(), prover.test_files()),
                title(symptoms),
                &symptoms.failures,
                &location,
                tokens,
            )
        };
        defects.into_iter().map(preview).collect()
    }

    /// The same for a defect in the queue, from the suspects that it has.
    pub fn preview(&self, id: &str, tokens: Option<u32>) -> Result<Preview> {
        let defect = Queue(self).named_defect(id)?;
        let repo = self.look_at(Path::new(&defect.repository.path))?;
        let failures = &defect.symptoms.failures;
        // A clean-up may have taken the files that the suspects were found in.
        let located = defect
            .located
            .tree
            .as_ref()
            .and_then(|id| repo.objects.tree(id).ok());
        let (tree, suspects) = match located {
            Some(tree) => (tree, defect.suspects),
            None => {
                let tree = repo.snapshot()?.tree;
                let suspects = darner_locate::suspects(&darner_locate::Clues::of(&tree, failures));
                (tree, suspects)
            }
        };
        let location = Location {
            suspects,
            breakage: defect.located.breakage,
        };
        let test_files = Arc::new(TestFiles::of(&tree, &Default::default()));
        self.preview_of(
            &repo,
            (&tree, test_files),
            defect.title,
            failures,
            &location,
            tokens,
        )
    }
}
