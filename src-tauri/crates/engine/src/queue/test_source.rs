//! The failing test's code, for whoever judges a patch.

use darner_domain::{Result, TestSource};
use darner_git::ObjectStore;
use darner_verify::source_of_test;

use super::Queue;

impl Queue<'_> {
    /// As it was when the defect's patches were proven. `None` for a failure that is no test, or
    /// when a clean-up has taken the file.
    pub fn test_source(&self, id: &str) -> Result<Option<TestSource>> {
        let defect = self.named_defect(id)?;
        let Some(failure) = (defect.symptoms.failures.first()).filter(|it| it.test.is_some())
        else {
            return Ok(None);
        };
        let objects = ObjectStore::open(&self.home.objects(&defect.repository))?;
        let proofs = self.store.candidates(&defect.id)?.into_iter();
        let latest = proofs
            .filter_map(|it| it.proof)
            .max_by_key(|it| it.proved_at);
        // A test that a patch brings is only in the patched tree.
        let proven = latest.iter().flat_map(|it| it.trees());
        let mut trees =
            (proven.chain(defect.located.tree.as_deref())).flat_map(|id| objects.tree(id));
        Ok(trees.find_map(|tree| source_of_test(&tree, failure)))
    }
}
