//! Keeps git hooks that a change itself alters from running outside the sandbox.

mod uses;

use darner_domain::{Error, ErrorCode, Remedy, Result, SourceTree};
use darner_git::Checkout;

use crate::queue::Branch;

const MOST_NAMED: usize = 5;

/// The checkout through which to commit a change to the paths `changed`. If that may alter a hook,
/// the user must have said whether to run the hooks or to skip them.
pub(super) fn with_allowed_hooks(
    branch: &Branch,
    changed: &[String],
    pushes: bool,
    run_changed_hooks: bool,
    skip_hooks: bool,
) -> Result<Checkout> {
    let checkout = &branch.repo.checkout;
    let mut files = hook_files_among(branch, changed, pushes)?;
    if files.is_empty() || run_changed_hooks {
        return Ok(checkout.clone());
    } else if skip_hooks {
        return Ok(checkout.without_hooks());
    }
    if files.len() > MOST_NAMED {
        let more = files.drain(MOST_NAMED..).count();
        files.push(format!("and {more} more"));
    }
    Err(Error::new(
        ErrorCode::ChangesHooks,
        format!(
            "This changes {}, which your git hooks may run or read. Hooks run outside the sandbox, with your access. Nothing was written.",
            files.join(", ")
        ),
        (
            "Read the change. Then choose to run the hooks, or to skip them.",
            Remedy::RunChangedHooks,
        ),
    ))
}

/// For an undo, which makes no commit that a hook could check.
pub(super) fn without_changed_hooks(branch: &Branch, changed: &[String]) -> Result<Checkout> {
    with_allowed_hooks(branch, changed, false, false, true)
}

fn hook_files_among(branch: &Branch, changed: &[String], pushes: bool) -> Result<Vec<String>> {
    let repo = &branch.repo;
    let hooks = repo.checkout.installed_hooks(pushes)?;
    // Hooks start from the files on disk, and then work in a copy of the branch.
    let trees = match hooks.scripts.is_empty() {
        true => Vec::new(),
        false => vec![repo.snapshot()?.tree, branch.tip()?.tree],
    };
    let trees: Vec<_> = trees.iter().map(|it| it as &dyn SourceTree).collect();
    Ok(uses::used_by_hooks(&hooks, &trees, changed))
}
