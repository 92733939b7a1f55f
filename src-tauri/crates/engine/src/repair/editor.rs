//! Serves an editor in which a candidate's files are changed in place.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use darner_domain::{
    Cancel, Candidate, Error, ErrorCode, File, FileMode, NextEdit, Patch, PatchedFile, Result,
    Role, SourceTree,
};
use darner_git::{ObjectStore, Tree};
use darner_locate::Withheld;
use darner_repair::trees_of;

use super::Repairs;
use crate::Observer;
use crate::proving::no_longer_applies;
use crate::queue::Queue;

const LARGEST_FILE: usize = 2 << 20;
const TIME_TO_COMPLETE: Duration = Duration::from_secs(10);

/// The whole text of each file in the editor, by its path: as it was opened, and as it is now.
pub type Drafts = BTreeMap<String, (String, String)>;

impl Repairs<'_> {
    /// Those that the candidate writes, as far as they are UTF-8 and of at most 2 MB.
    pub fn patched_files(&self, id: &str) -> Result<Vec<PatchedFile>> {
        let (from, to) = self.candidate_trees(id)?;
        written_files(&from, &to)
    }

    /// Proves the candidate with `drafts` in place of its files, as a new candidate. Both are kept.
    pub fn edit_files(&self, id: &str, drafts: &Drafts, observer: &Observer) -> Result<Candidate> {
        self.prove_version(id, observer, |_, to| drafted(to, drafts))
    }

    /// Another place with a pattern that the candidate or the drafts mend: the first after those `declined`.
    pub fn next_edit(
        &self,
        id: &str,
        drafts: &Drafts,
        declined: usize,
    ) -> Result<Option<NextEdit>> {
        let (from, to) = self.candidate_trees(id)?;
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
        let (defect, _) = Queue(self).candidate_record(id)?;
        let (repo, (_, to)) = (self.connect_to(&defect)?, self.candidate_trees(id)?);
        let visible = Withheld::new(&to, &repo.withheld()?)?;
        if visible.covers(path) {
            return Ok(None);
        }
        let Some(models) = self.models(&repo.settings, &[Role::Fill], cancel)? else {
            return Ok(None);
        };
        let ledger = self.ledger(&repo.settings, "", &defect.id);
        ledger
            .consult(&models, cancel)
            .complete(prefix, suffix, Instant::now() + TIME_TO_COMPLETE)
    }

    fn candidate_trees(&self, id: &str) -> Result<(Tree, Tree)> {
        let (defect, candidate) = Queue(self).candidate_record(id)?;
        trees_of(
            &ObjectStore::open(&self.home.objects(&defect.repository))?,
            &candidate,
        )?
        .ok_or_else(no_longer_applies)
    }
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
        let old = tree
            .file(path)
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
    tree.patched(&Patch {
        files: drafts.iter().map(file).collect::<Result<_>>()?,
    })
}
