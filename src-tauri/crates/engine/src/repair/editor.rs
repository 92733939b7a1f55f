//! Serves an editor in which a candidate's files are changed in place.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use darner_domain::{
    Cancel, Candidate, CandidateSource, DefectRecord, Error, ErrorCode, File, FileMode, NextEdit,
    Occasion, Patch, PatchedFile, Result, Role, SourceTree, mending,
};
use darner_git::{ObjectStore, Snapshot, Tree};
use darner_locate::Withheld;
use darner_repair::{Provenance, trees_of};

use super::Repairs;
use crate::Observer;
use crate::context::{RepositoryContext, actor};
use crate::proving::no_longer_applies;
use crate::queue::Queue;

const LARGEST_FILE: usize = 2 << 20;
const MOST_LIKELY_FILES: usize = 4;
const TIME_TO_COMPLETE: Duration = Duration::from_secs(10);

/// The whole text of each file in the editor, by its path: as it was opened, and as it is now.
pub type Drafts = BTreeMap<String, (String, String)>;

impl Repairs<'_> {
    /// Those that the candidate writes, as far as they are UTF-8 and of at most 2 MB. For a defect's
    /// id, the files that likely hold its cause.
    pub fn patched_files(&self, id: &str) -> Result<Vec<PatchedFile>> {
        let (defect, (from, to)) = (Queue(self).named_defect(id)?, self.trees_to_edit(id)?);
        match *defect.id == *id {
            true => Ok(likely_files(&defect, &from)),
            false => written_files(&from, &to),
        }
    }

    /// Proves the candidate with `drafts` in place of its files, as a new candidate. Both are kept.
    /// For a defect's id, the drafts are the whole patch.
    pub fn edit_files(&self, id: &str, drafts: &Drafts, observer: &Observer) -> Result<Candidate> {
        let defect = Queue(self).named_defect(id)?;
        if *defect.id != *id {
            return self.prove_version(id, observer, |_, to| drafted(to, drafts));
        }
        let (repo, base) = self.files_of(&defect, &Cancel::default())?;
        let patched = drafted(&base.tree, drafts)?;
        if patched == base.tree {
            let refusal = ("Nothing is changed yet.", "Edit a file, and prove it then.");
            return Err(Error::new(ErrorCode::PatchRefused, refusal.0, refusal.1));
        }
        let prover = repo.prover(base, &defect.overrides, &observer.cancel)?;
        let mut provenance = Provenance::new(
            CandidateSource::External,
            "the editor".to_owned(),
            mending(&defect.title),
        );
        provenance.merit.edited_by = Some(actor(Some(&repo.checkout)));
        self.prove_and_save(
            (&repo, &prover, &defect),
            provenance,
            patched,
            observer,
            |_| Ok(()),
        )
    }

    /// Another place with a pattern that the candidate or the drafts mend: the first after those `declined`.
    pub fn next_edit(
        &self,
        id: &str,
        drafts: &Drafts,
        declined: usize,
    ) -> Result<Option<NextEdit>> {
        let (from, to) = self.trees_to_edit(id)?;
        let now = drafted(&to, drafts)?;
        let places = darner_propose::same_edit_elsewhere(&from, &now, &from.changed_paths(&now)?);
        let files = places
            .into_iter()
            .flat_map(|(proposal, _)| proposal.patch.files);
        let mut edits = files.filter_map(|(path, file)| {
            Some(NextEdit {
                edited: editable(file?)?,
                file: patched_file(path, &from, &now)?,
            })
        });
        Ok(edits.nth(declined))
    }

    /// The rest of the line after `prefix`. `None` when no model fills in, or `path` is withheld.
    pub fn complete(
        &self,
        id: &str,
        path: &str,
        [prefix, suffix]: [&str; 2],
        cancel: &Cancel,
    ) -> Result<Option<String>> {
        let defect = Queue(self).named_defect(id)?;
        let (repo, (_, to)) = (self.connect_to(&defect)?, self.trees_to_edit(id)?);
        let visible = Withheld::new(&to, &repo.withheld()?)?;
        if visible.covers(path) {
            return Ok(None);
        }
        let Some(models) = self.models(&repo.settings, &[Role::Fill], cancel)? else {
            return Ok(None);
        };
        let ledger = self.ledger(&repo.settings, None, &defect.id);
        ledger
            .consult(&models, cancel)
            .complete(prefix, suffix, Instant::now() + TIME_TO_COMPLETE)
    }

    /// The files of the defect's branch, as they are now. If this clone lacks that branch, they are
    /// those of the commit that failed.
    pub(super) fn files_of(
        &self,
        defect: &DefectRecord,
        cancel: &Cancel,
    ) -> Result<(RepositoryContext, Snapshot)> {
        let branch = Queue(self).branch_of_defect(defect)?;
        let (repo, files) = Queue(self).files_to_prove_on(defect, branch.as_deref())?;
        let is_elsewhere = |it: &Occasion| match &branch {
            Some(name) => {
                it.branch.as_ref() == Some(name)
                    && !it.from_fork
                    && repo.checkout.find_branch(name).is_none()
            }
            None => true,
        };
        let seen = self
            .store
            .sightings(&defect.id)?
            .into_iter()
            .map(|it| it.occasion);
        let mut seen = seen.filter(is_elsewhere);
        let Some((commit, occasion)) = seen.find_map(|it| Some((it.commit.clone()?, it))) else {
            return Ok((repo, files));
        };
        if occasion.from_fork && !self.store.has_consent(&repo.repository.id, &commit)? {
            return Err(Error::new(
                ErrorCode::NeedsConfirmation,
                "This failure is in the code of a fork, which runs only with your consent.",
                "Allow its job first.",
            ));
        }
        let files = self.state_of(&repo, &occasion, cancel)?;
        Ok((repo, files))
    }

    /// Without and with the patch. A defect has none yet.
    fn trees_to_edit(&self, id: &str) -> Result<(Tree, Tree)> {
        let defect = Queue(self).named_defect(id)?;
        if *defect.id == *id {
            let tree = self.files_of(&defect, &Cancel::default())?.1.tree;
            return Ok((tree.clone(), tree));
        }
        let (defect, candidate) = Queue(self).candidate_record(id)?;
        trees_of(
            &ObjectStore::open(&self.home.objects(&defect.repository))?,
            &candidate,
        )?
        .ok_or_else(no_longer_applies)
    }
}

/// With the file that the test for a crash belongs in, which may be new.
fn likely_files(defect: &DefectRecord, tree: &Tree) -> Vec<PatchedFile> {
    let suspects = defect.suspects.iter().map(|it| &it.file);
    let failure = defect.symptoms.failures.iter().take(1);
    let framed = failure.flat_map(|it| it.frames.iter().map(|it| &it.file).chain(&it.file));
    let mut files: Vec<PatchedFile> = Vec::new();
    for path in suspects.chain(framed) {
        if files.len() < MOST_LIKELY_FILES && files.iter().all(|it| it.path != *path) {
            files.extend(patched_file(path.clone(), tree, tree));
        }
    }
    if let Some(path) = (defect.search.crash_test.as_ref().map(|it| &it.file))
        .filter(|path| files.iter().all(|it| it.path != **path))
    {
        files.extend(match tree.file(path) {
            Some(_) => patched_file(path.clone(), tree, tree),
            None => Some(PatchedFile {
                path: path.clone(),
                before: String::new(),
                after: String::new(),
            }),
        });
    }
    files
}

fn editable(file: File) -> Option<String> {
    let is_text = file.mode != FileMode::Symlink && file.bytes.len() <= LARGEST_FILE;
    String::from_utf8(file.bytes).ok().filter(|_| is_text)
}

pub(crate) fn written_files(from: &Tree, to: &Tree) -> Result<Vec<PatchedFile>> {
    let paths = from.changed_paths(to)?.into_iter();
    Ok(paths
        .filter_map(|path| patched_file(path, from, to))
        .collect())
}

fn patched_file(path: String, from: &Tree, to: &Tree) -> Option<PatchedFile> {
    Some(PatchedFile {
        before: from.file(&path).map_or(Some(String::new()), editable)?,
        after: editable(to.file(&path)?)?,
        path,
    })
}

fn drafted(tree: &Tree, drafts: &Drafts) -> Result<Tree> {
    let file = |(path, (opened, text)): (&String, &(String, String))| {
        // Or the draft would undo what the patch has been rebased onto since.
        let new = || File {
            bytes: Vec::new(),
            mode: FileMode::Regular,
        };
        let old = Some(tree.file(path).unwrap_or_else(new))
            .filter(|it| editable(it.clone()).as_ref() == Some(opened))
            .ok_or_else(|| {
                Error::new(
                    ErrorCode::PatchRefused,
                    format!("{path} has changed since the editor opened it."),
                    "Copy your changes, discard the draft, and edit the patch again.",
                )
            })?;
        Ok((
            path.clone(),
            Some(File {
                bytes: text.clone().into_bytes(),
                ..old
            }),
        ))
    };
    let written =
        (drafts.iter()).filter(|(path, (_, text))| !text.is_empty() || tree.file(path).is_some());
    tree.patched(&Patch {
        files: written.map(file).collect::<Result<_>>()?,
    })
}
