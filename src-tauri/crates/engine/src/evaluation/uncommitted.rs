//! The uncommitted work that a case lies on, as far as it may be exported.

use darner_domain::{ErrorCode, MemoryTree, Patch, Repository, Result, SourceTree};
use darner_git::{ChangeIds, Checkout, Tree};
use darner_locate::Withheld;
use darner_redact::detect::is_secret_file;
use darner_syntax::{Language, unused_among};
use darner_verify::{is_configuration, unneeded_among};

use super::Evaluations;
use crate::settings::Settings;

/// The inner error says why the work cannot be given.
type Work = Result<std::result::Result<Option<String>, String>>;

impl Evaluations<'_> {
    /// For a stored change, and the commit that was checked out when it was made.
    pub(crate) fn work_under(
        &self,
        repository: &Repository,
        checkout: Option<&Checkout>,
        (commit, trees): (&str, ChangeIds<'_>),
    ) -> Work {
        let objects = self.objects_to_read(repository, checkout)?;
        let committed = checkout
            .map(|it| it.at_commit(&objects, commit))
            .transpose()?
            .flatten();
        let lacking = |what: &str| {
            Ok(Err(format!(
                "Its {what}, so the uncommitted work cannot be given."
            )))
        };
        let Some((checkout, committed)) = checkout.zip(committed) else {
            return lacking("base commit is gone");
        };
        let Some((base, patched)) = objects.whole_change(trees) else {
            return lacking("snapshot has been cleaned up");
        };
        let own = Settings::read(&self.home.settings())?.withheld(repository)?;
        let withheld = [own, darner_toolchains::withheld_by(checkout.root())?].concat();
        match needed_work(&committed.tree, [&base, &patched], &withheld) {
            Err(error) if error.code == ErrorCode::Storage => lacking("snapshot is damaged"),
            work => work,
        }
    }
}

/// The diff from `committed` to `base`, for only the files that the code, the tests or the change to
/// `patched` need.
pub(super) fn needed_work(
    committed: &Tree,
    [base, patched]: [&Tree; 2],
    withheld: &[String],
) -> Work {
    let (mut paths, in_the_patch) = (committed.changed_paths(base)?, base.changed_paths(patched)?);
    let mut added = paths.clone();
    added.retain(|it| committed.size_of(it).is_none());
    // A snapshot holds more than this, since it does not leave the machine.
    let mut unneeded = unneeded_among(patched, added, |it| base.size_of(it), "");
    let is_tracked_code =
        |path: &str| Language::of(path).is_some() && committed.size_of(path).is_some();
    let present = paths
        .iter()
        .filter(|it| base.size_of(it).is_some() && !is_configuration(it) && !is_tracked_code(it));
    let unused = unused_among(patched, &Vec::from_iter(present.map(String::as_str)));
    unneeded.extend(unused.into_iter().map(str::to_owned));
    unneeded.retain(|it| !in_the_patch.contains(it));
    paths.retain(|it| !unneeded.contains(it));
    let nothing = MemoryTree::default();
    let withheld = Withheld::new(&nothing, withheld)?;
    if paths
        .iter()
        .any(|it| withheld.covers(it) || is_secret_file(it))
    {
        return Ok(Err(
            "The uncommitted work changes a file that is withheld or looks secret.".to_owned(),
        ));
    }
    let files = paths
        .into_iter()
        .map(|path| (path.clone(), base.file(&path)));
    let diff = committed.diff(&committed.patched(&Patch {
        files: files.collect(),
    })?)?;
    Ok(Ok(Some(diff).filter(|it| !it.is_empty())))
}
