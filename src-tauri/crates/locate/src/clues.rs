use std::collections::BTreeMap;
use std::sync::Arc;

use darner_domain::{Channel, Coverage, Failure, LinesByFile, Revision, SourceTree};
use darner_syntax::{SyntaxCache, TestFiles};

/// Gives the latest changes to some files, newest first.
pub type Revisions<'a> = &'a dyn Fn(&[String]) -> BTreeMap<String, Vec<Revision>>;

/// All that is known of one defect.
pub struct Clues<'a> {
    pub tree: &'a dyn SourceTree,
    pub test_files: Arc<TestFiles>,
    pub failures: &'a [Failure],
    pub coverage: Coverage,
    /// What analysers say of the tree.
    pub alerts: &'a [Failure],
    pub changes: Changes,
    pub revisions: Option<Revisions<'a>>,
    pub cache: SyntaxCache,
    /// The evidence that counts.
    pub channels: &'a [Channel],
}

#[derive(Clone, Default)]
pub struct Changes {
    pub since_green: LinesByFile,
    /// By the change that is known to have brought the failure.
    pub breaking: LinesByFile,
}

impl<'a> Clues<'a> {
    /// With nothing but the failures to go on.
    pub fn of(tree: &'a dyn SourceTree, failures: &'a [Failure]) -> Self {
        Self {
            tree,
            test_files: Arc::default(),
            failures,
            coverage: Coverage::default(),
            alerts: &[],
            changes: Changes::default(),
            revisions: None,
            cache: SyntaxCache::default(),
            channels: &Channel::ALL,
        }
    }

    pub(crate) fn heeds(&self, channel: Channel) -> bool {
        self.channels.contains(&channel)
    }
}
