//! What a model is shown of a defect.

use std::sync::Arc;

use darner_domain::{Breakage, Failure, Patch, Result, SourceTree, Suspect};
use darner_git::{Checkout, Tree};
use darner_locate::{Packer, Withheld};
use darner_syntax::{SyntaxCache, TestFiles};

const FILES_WITH_A_DIFF: usize = 3;

/// One state of the code, as far as a model may see it.
pub struct Context<'a> {
    pub visible: Withheld<'a>,
    test_files: Arc<TestFiles>,
    cache: SyntaxCache,
}

impl<'a> Context<'a> {
    pub fn new(
        tree: &'a Tree,
        withheld: &[String],
        test_files: Arc<TestFiles>,
        cache: SyntaxCache,
    ) -> Result<Self> {
        Ok(Self {
            visible: Withheld::in_redacted_logs(tree, withheld, darner_redact::redact)?,
            test_files,
            cache,
        })
    }

    pub fn packer<'b>(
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
            self.cache.clone(),
            failures,
            suspects,
            &diffs,
        )
    }
}

/// The trees before and after the change that brought a failure, if it is known.
pub fn breaking_change(
    checkout: &Checkout,
    base: &Tree,
    breakage: Option<&Breakage>,
) -> Option<(Tree, Tree)> {
    let breakage = breakage.filter(|it| it.is_exact())?;
    let history = checkout.history(Some(base.objects())).ok()?;
    let tree = |commit: &str| {
        base.objects()
            .import(checkout, &history.tree_id(commit)?)
            .ok()
    };
    match &breakage.commit {
        Some(commit) => tree(&history.parent(commit)?).zip(tree(commit)),
        None => Some((tree(&breakage.green)?, base.clone())),
    }
}
