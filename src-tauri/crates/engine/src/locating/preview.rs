//! What a model is shown of a defect, and the user's look at it beforehand.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use darner_domain::{
    Breakage, Channel, Failure, Patch, Preview, Result, SourceTree, Stage, Suspect,
};
use darner_git::Tree;
use darner_locate::{Packer, Withheld};

use super::{Location, Scout};
use darner_syntax::TestFiles;

use crate::connected::Connected;
use crate::record::title;
use crate::repair::{prover_for, running, survey};
use crate::{Engine, FixOptions, Observer};

const FILES_WITH_A_DIFF: usize = 3;

/// One state of the code, as far as a model may see it.
pub(crate) struct Context<'a> {
    pub(crate) visible: Withheld<'a>,
    test_files: Arc<TestFiles>,
    connected: &'a Connected,
    engine: &'a Engine,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        engine: &'a Engine,
        connected: &'a Connected,
        tree: &'a Tree,
        test_files: Arc<TestFiles>,
    ) -> Result<Self> {
        Ok(Self {
            visible: Withheld::in_redacted_logs(
                tree,
                &connected.withheld()?,
                darner_redact::redact,
            )?,
            test_files,
            engine,
            connected,
        })
    }

    pub(crate) fn packer<'b>(
        &'b self,
        failures: &'b [Failure],
        suspects: &[Suspect],
        change: Option<&(Tree, Tree)>,
    ) -> Packer<'b> {
        let mut diffs: Vec<(String, String)> = Vec::new();
        for suspect in suspects.iter().take(FILES_WITH_A_DIFF) {
            if let Some((before, after)) = change
                && diffs.iter().all(|(path, _)| *path != suspect.file)
            {
                let files = [(suspect.file.clone(), after.file(&suspect.file))].into();
                let diff = before
                    .patched(&Patch { files })
                    .and_then(|it| before.diff(&it));
                let hunks = diff
                    .ok()
                    .and_then(|diff| Some(diff[diff.find("\n@@")? + 1..].to_owned()));
                diffs.extend(hunks.map(|hunks| (suspect.file.clone(), hunks)));
            }
        }
        Packer::new(
            &self.visible,
            &self.test_files,
            self.engine.home.syntax_cache(),
            failures,
            suspects,
            &diffs,
        )
    }

    fn preview(
        &self,
        tree: &Tree,
        title: String,
        failures: &[Failure],
        location: &Location,
        tokens: Option<u32>,
    ) -> Result<Preview> {
        let change = self
            .connected
            .breaking_change(tree, location.breakage.as_ref());
        let packer = self.packer(failures, &location.suspects, change.as_ref());
        let mut pack =
            packer.pack(tokens.unwrap_or(self.connected.settings.model.context_tokens.get()));
        let prompt = darner_propose::repair_prompt(&self.engine.prompts()?, &pack, &[])?;
        let prompt = darner_redact::Redactor::default().hide(&prompt);
        for part in &mut pack.parts {
            part.text = darner_redact::redact(&part.text);
        }
        Ok(Preview {
            title,
            pack,
            prompt,
            withheld: self.connected.withheld()?,
        })
    }
}

impl Connected {
    /// The trees before and after the change that brought a failure, if it is known.
    pub(crate) fn breaking_change(
        &self,
        base: &Tree,
        breakage: Option<&Breakage>,
    ) -> Option<(Tree, Tree)> {
        let breakage = breakage.filter(|it| it.is_exact())?;
        let history = self.checkout.history(Some(&self.vault)).ok()?;
        let tree = |commit: &str| {
            self.vault
                .import(&self.checkout, &history.tree_id(commit)?)
                .ok()
        };
        match &breakage.commit {
            Some(commit) => tree(&history.parent(commit)?).zip(tree(commit)),
            None => Some((tree(&breakage.green)?, base.clone())),
        }
    }
}

impl Engine {
    /// What a repair would send to a model about each thing that fails. Nothing is sent or stored.
    pub fn previews(
        &self,
        folder: &Path,
        options: &FixOptions,
        tokens: Option<u32>,
        observer: &Observer,
    ) -> Result<Vec<Preview>> {
        let connected = self.look_at(folder)?;
        let named = options.signal.read()?;
        let prover = prover_for(&connected, options, observer)?;
        observer.step(Stage::Baseline, running(&prover));
        let tell = |note| drop(observer.step(Stage::Locate, note));
        let defects = survey(&prover, &options.signal, named, &tell)?.defects;
        let context = Context::new(self, &connected, prover.base(), prover.test_files())?;
        let failing = defects.iter().flat_map(|it| it.tests()).collect();
        let scout = Scout::new(
            self,
            &connected,
            &prover,
            options,
            failing,
            Instant::now() + options.budget(),
        )?;
        let preview = |symptoms| {
            let target = prover.reproduce(symptoms)?;
            let symptoms = &target.symptoms;
            let location = scout.locate(symptoms, Some(&target), &Channel::ALL, &tell)?;
            context.preview(
                prover.base(),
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
        let defect = self.named_defect(id)?;
        let connected = self.look_at(Path::new(&defect.repository.path))?;
        let failures = &defect.symptoms.failures;
        // A clean-up may have taken the files that the suspects were found in.
        let located = defect
            .located
            .tree
            .as_ref()
            .and_then(|id| connected.vault.tree(id).ok());
        let (tree, suspects) = match located {
            Some(tree) => (tree, defect.suspects),
            None => {
                let tree = connected.snapshot()?.tree;
                let suspects = darner_locate::suspects(&darner_locate::Clues::of(&tree, failures));
                (tree, suspects)
            }
        };
        let location = Location {
            suspects,
            breakage: defect.located.breakage,
        };
        let test_files = Arc::new(TestFiles::of(&tree, &Default::default()));
        Context::new(self, &connected, &tree, test_files)?.preview(
            &tree,
            defect.title,
            failures,
            &location,
            tokens,
        )
    }
}
