//! A ref on a remote whose tree only grows, and whose files are named after their content.
//!
//! It is fetched and pushed by the remote's URL with the object store as the object store, so the checkout
//! gains no object and no ref.

use std::time::Duration;

use darner_domain::{Cancel, Error, File, Patch, Remedy, Result};
use darner_redact::Redacted;
use git2::{ObjectType, Oid, Signature};

use crate::command::{Git, failure};
use crate::{Checkout, ObjectStore, Tree};

const LONGEST_TRANSFER: Duration = Duration::from_secs(5 * 60);
/// In the object store: what the remote had when it was last asked.
const TIP: &str = "refs/team/tip";

pub struct SyncRef<'a> {
    checkout: &'a Checkout,
    objects: &'a ObjectStore,
    reference: &'a str,
    /// For fetching, and for pushing.
    urls: [String; 2],
    cancel: &'a Cancel,
}

/// The ref as it was fetched.
pub struct SyncedRecords {
    commit: Option<Oid>,
    tree: Tree,
}

/// The name under which `bytes` lie on a shelf.
pub fn name_for(bytes: &[u8]) -> String {
    Oid::hash_object(ObjectType::Blob, bytes)
        .map(|it| it.to_string())
        .unwrap_or_default()
}

impl Checkout {
    pub fn sync_ref<'a>(
        &'a self,
        objects: &'a ObjectStore,
        remote: &str,
        reference: &'a str,
        cancel: &'a Cancel,
    ) -> Result<SyncRef<'a>> {
        let refusal = |message: String, step: &str| Error::bad_input(message, step);
        if !reference.starts_with("refs/") || !git2::Reference::is_valid_name(reference) {
            return Err(refusal(
                format!("`{reference}` is no full name of a ref."),
                "Give one such as refs/darner/team or refs/heads/darner-team.",
            ));
        }
        let url = |flags: &[&str]| {
            let found = self
                .git()
                .args(["remote", "get-url"])
                .args(flags)
                .args(["--", remote])
                .line();
            found.map_err(|_| {
                Error::bad_input(
                    format!("This checkout has no remote named `{remote}`."),
                    (
                        "Add it with `git remote add`, or name another.",
                        Remedy::EnableSync,
                    ),
                )
            })
        };
        Ok(SyncRef {
            checkout: self,
            objects,
            reference,
            urls: [url(&[])?, url(&["--push"])?],
            cancel,
        })
    }

    pub fn is_shallow(&self) -> bool {
        self.git()
            .args(["rev-parse", "--is-shallow-repository"])
            .line()
            .is_ok_and(|it| it == "true")
    }
}

impl SyncRef<'_> {
    /// Transfers only what came since the last time.
    pub fn fetch(&self) -> Result<SyncedRecords> {
        let listing =
            self.transfer(
                self.git()?
                    .args(["ls-remote", "--", &self.urls[0], self.reference]),
            )?;
        let named = listing
            .lines()
            .filter_map(|it| it.split_once('\t'))
            .find(|it| it.1 == self.reference);
        let Some(commit) = named
            .map(|it| Oid::from_str(it.0))
            .transpose()
            .map_err(failure)?
        else {
            let empty = self
                .objects
                .lock()
                .treebuilder(None)
                .and_then(|it| it.write())
                .map_err(failure)?;
            return Ok(SyncedRecords {
                commit: None,
                tree: Tree::new(self.objects.clone(), empty),
            });
        };
        let known = self.objects.lock().refname_to_id(TIP).ok();
        if known != Some(commit) {
            self.bring(commit, known)?;
        }
        let tree = self
            .objects
            .lock()
            .find_commit(commit)
            .map(|it| it.tree_id());
        Ok(SyncedRecords {
            commit: Some(commit),
            tree: Tree::new(self.objects.clone(), tree.map_err(failure)?),
        })
    }

    fn bring(&self, commit: Oid, known: Option<Oid>) -> Result<()> {
        let fetch = self
            .git()?
            .args(["fetch", "--quiet", "--no-tags", "--no-prune", "--refmap="]);
        let fetch = fetch.args(["--no-write-fetch-head", "--no-recurse-submodules"]);
        let fetch = fetch.args(known.map(|it| format!("--negotiation-tip={it}")));
        self.transfer(fetch.args(["--", &self.urls[0], self.reference]))?;
        // Or a mistyped setting would commit to a branch of the project.
        let listed = self.git()?.args([
            "ls-tree",
            "-r",
            "-z",
            "--name-only",
            "--full-tree",
            &commit.to_string(),
            "records",
        ]);
        if !listed.entries()?.iter().any(|it| name_in(it).is_some()) {
            return Err(Error::bad_input(
                format!(
                    "{} holds something other than Darner's records, and was left as it is.",
                    self.reference
                ),
                ("Choose a ref that is not in use.", Remedy::EnableSync),
            ));
        }
        // git leaves out what the checkout has, as it does when the ref is a branch.
        let new = self.git()?.args([
            "rev-list",
            "--objects",
            "--no-object-names",
            &commit.to_string(),
        ]);
        let new = new.args(known.map(|it| format!("^{it}"))).line()?;
        self.objects.take_over(self.checkout, new.lines())?;
        self.remember(commit)
    }

    /// Never forced, so it fails if another has pushed since `stock` was fetched.
    pub fn add(&self, stock: &SyncedRecords, files: &[Redacted<Vec<u8>>]) -> Result<()> {
        let file = |bytes: &Redacted<Vec<u8>>| {
            (
                path_of(&name_for(bytes)),
                Some(File::regular(bytes.to_vec())),
            )
        };
        let tree = stock.tree.patched(&Patch {
            files: files.iter().map(file).collect(),
        })?;
        let commit = || {
            let (repository, by) = (
                self.objects.lock(),
                Signature::now("Darner", "darner@example.invalid")?,
            );
            let parent = stock
                .commit
                .map(|it| repository.find_commit(it))
                .transpose()?;
            let tree = repository.find_tree(Oid::from_str(&tree.id())?)?;
            repository.commit(
                None,
                &by,
                &by,
                "Add records [skip ci]",
                &tree,
                &Vec::from_iter(&parent),
            )
        };
        let commit = commit().map_err(failure)?;
        let push = self.git()?.args([
            "push",
            "--quiet",
            "--no-verify",
            "--no-follow-tags",
            "--recurse-submodules=no",
            "--",
        ]);
        self.transfer(push.args([&self.urls[1], &format!("{commit}:{}", self.reference)]))?;
        self.remember(commit)
    }

    fn remember(&self, commit: Oid) -> Result<()> {
        self.objects
            .lock()
            .reference(TIP, commit, true, "")
            .map(drop)
            .map_err(failure)
    }

    fn git(&self) -> Result<Git> {
        Ok(self
            .objects
            .writing_here(&self.checkout.without_hooks())?
            .unattended())
    }

    fn transfer(&self, git: Git) -> Result<String> {
        let done = git.within(LONGEST_TRANSFER, self.cancel).line();
        self.cancel.check()?;
        done
    }
}

impl SyncedRecords {
    pub fn is_the_same_as(&self, other: &Self) -> bool {
        self.commit == other.commit
    }

    /// Each file's name, with the name that its content has.
    pub fn listing(&self) -> Result<Vec<(String, String)>> {
        let named = |(path, version): (String, String)| {
            Some((name_in(&path)?, version.split_once(' ')?.1.to_owned()))
        };
        Ok(self
            .tree
            .versions()?
            .into_iter()
            .filter_map(named)
            .collect())
    }

    /// `None` for one that is larger than `limit` bytes.
    pub fn read(&self, content: &str, limit: usize) -> Option<Vec<u8>> {
        let (repository, id) = (self.tree.objects().lock(), Oid::from_str(content).ok()?);
        let size = repository.odb().ok()?.read_header(id).ok()?.0;
        (size <= limit).then(|| Some(repository.find_blob(id).ok()?.content().to_vec()))?
    }
}

fn path_of(name: &str) -> String {
    format!("records/{}/{}", &name[..2], &name[2..])
}

fn name_in(path: &str) -> Option<String> {
    let name = path.strip_prefix("records/")?.replacen('/', "", 1);
    (name.len() == 40 && name.bytes().all(|it| it.is_ascii_hexdigit())).then_some(name)
}
