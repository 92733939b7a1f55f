//! The code as an agent may see it, in a folder that is deleted afterwards.

use std::path::{Path, PathBuf};

use darner_domain::{IoContext, Patch, Patched, Result, SourceTree};
use darner_git::{Checkout, ObjectStore, Tree, Untracked};
use darner_locate::Withheld;
use darner_redact::Redactor;
use darner_toolchains::is_local_state;
use tempfile::TempDir;

use crate::search::CandidateSearch;

/// Withheld files are absent from it, and secrets stand as placeholders.
pub(crate) struct PrivateCopy<'a> {
    visible: &'a Withheld<'a>,
    start: &'a Tree,
    draft: &'a Patch,
    is_left_out: fn(&str) -> bool,
    redactor: Redactor,
    checkout: Checkout,
    objects: ObjectStore,
    before: Tree,
    path: PathBuf,
    /// Holds the copy, and has room for files that the agent is given beside it.
    pub(crate) folder: TempDir,
}

impl<'a> PrivateCopy<'a> {
    /// With the edits of `draft` in place.
    pub(crate) fn new(
        search: &CandidateSearch<'a>,
        visible: &'a Withheld<'a>,
        draft: &'a Patch,
        is_left_out: fn(&str) -> bool,
    ) -> Result<Self> {
        let (prover, scratch) = (search.repair.prover, &search.repair.options.scratch);
        let folder = tempfile::tempdir_in(scratch).at(scratch)?;
        let path = folder.path().canonicalize().at(scratch)?.join("copy");
        std::fs::create_dir(&path).at(&path)?;
        let mut paths = Patched(visible, draft).paths();
        paths.retain(|it| !is_left_out(it));
        let (store, names) = (
            prover.base().objects(),
            Vec::from_iter(paths.iter().map(String::as_str)),
        );
        store.write_files(
            prover.checkout(),
            &search.start().patched(draft)?,
            &names,
            &path,
        )?;
        let mut redactor = Redactor::default();
        let files = paths
            .iter()
            .map(|it| path.join(it))
            .filter(|it| !it.is_symlink());
        // A file that is not UTF-8 cannot be changed without harm, so it stays as it is.
        let texts = files.filter_map(|file| Some((std::fs::read_to_string(&file).ok()?, file)));
        // One file may show that a value in an earlier one is a secret.
        texts
            .clone()
            .for_each(|(text, _)| drop(redactor.hide(&text)));
        for (text, file) in texts {
            let hidden = redactor.hide(&text);
            if hidden != text {
                std::fs::write(&file, hidden).at(&file)?;
            }
        }
        let checkout = Checkout::create(&path, "The code as it is")?;
        let objects = store.view(&checkout, folder.path())?;
        Ok(Self {
            before: checkout.committed(&objects)?.tree,
            start: search.start(),
            visible,
            draft,
            is_left_out,
            redactor,
            checkout,
            objects,
            path,
            folder,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The draft with all that the agent has changed, against the start of the search.
    pub(crate) fn patch(&self) -> Result<Patch> {
        let sort = |mut stored: Vec<String>| {
            stored.retain(|it| !is_local_state(&self.path, it));
            Ok(Untracked {
                stored,
                unstored: Vec::new(),
            })
        };
        let after = self.checkout.snapshot(&self.objects, sort)?.tree;
        let mut changed = self.before.changed_paths(&after)?;
        // Agents keep their own notes in hidden files, and add those to .gitignore.
        changed.retain(|it| {
            let is_a_note =
                it == ".gitignore" || it.starts_with('.') && self.before.file(it).is_none();
            !(is_a_note || self.visible.covers(it) || (self.is_left_out)(it))
        });
        let mut patch = self.draft.clone();
        for path in changed {
            let mut file = after.file(&path);
            if let Some(file) = &mut file
                && let Ok(text) = str::from_utf8(&file.bytes)
            {
                file.bytes = self.redactor.restore(text).into_bytes();
            }
            patch.files.insert(path, file);
        }
        patch.files.retain(|path, file| {
            *file != self.start.file(path) || self.draft.files.get(path) == Some(file)
        });
        Ok(patch)
    }
}
