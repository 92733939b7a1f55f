//! The lines before a file's first hunk, and what they ask for.

use darner_domain::{Error, FileMode, Remedy, Result};

use super::names::{self, Side, shared_path, without_prefix};
use crate::draft::Draft;
use crate::hunk::Hunk;
use crate::lines::{self, content};
use crate::refusal::{malformed, refusal};

/// How the id of the empty blob starts, under SHA-1 and under SHA-256.
const EMPTY_BLOBS: [&str; 2] = ["e69d", "473a"];

pub(super) enum Action {
    Create(String),
    Edit(String),
    Delete(String),
    Rename { from: String, to: String },
    Copy { from: String, to: String },
}

#[derive(Default)]
pub(super) struct Header {
    pub(super) new_mode: Option<FileMode>,
    old_mode: Option<FileMode>,
    git_path: Option<String>,
    sides: Option<(Side, Side)>,
    from: Option<String>,
    to: Option<String>,
    is_copy: bool,
    is_new: bool,
    is_deleted: bool,
    has_new_content: bool,
}

pub(crate) fn starts_file(lines: &[&[u8]]) -> bool {
    match lines {
        [first, ..] if first.starts_with(b"diff --git ") => true,
        [old, new, ..] => old.starts_with(b"--- ") && new.starts_with(b"+++ "),
        _ => false,
    }
}

pub(crate) fn binary_refusal(name: &str) -> Error {
    refusal(
        format!("The patch changes a binary file ({name}), and only text patches are read."),
        (
            "Commit the change to a branch, and verify that.",
            Remedy::VerifyBranch,
        ),
    )
}

impl Header {
    pub(super) fn read(rest: &mut &[&[u8]]) -> Result<Self> {
        let mut header = Self::default();
        if let [first, after @ ..] = *rest
            && let Some(names) = content(first).strip_prefix(b"diff --git ")
        {
            header.git_path = names::git_path(names);
            *rest = after;
            while let [line, after @ ..] = *rest
                && header.read_extended(content(line))?
            {
                *rest = after;
            }
        }
        if let [old, new, after @ ..] = *rest
            && let (Some(old), Some(new)) = (old.strip_prefix(b"--- "), new.strip_prefix(b"+++ "))
        {
            header.sides = Some((Side::read(old)?, Side::read(new)?));
            *rest = after;
        }
        Ok(header)
    }

    /// False when the line is not one of git's extended headers.
    fn read_extended(&mut self, line: &[u8]) -> Result<bool> {
        let after = |keyword: &str| line.strip_prefix(keyword.as_bytes());
        if let Some(mode) = after("new file mode ") {
            (self.is_new, self.new_mode) = (true, Some(self.mode(mode)?));
        } else if let Some(mode) = after("deleted file mode ") {
            (self.is_deleted, self.old_mode) = (true, Some(self.mode(mode)?));
        } else if let Some(mode) = after("old mode ") {
            self.old_mode = Some(self.mode(mode)?);
        } else if let Some(mode) = after("new mode ") {
            self.new_mode = Some(self.mode(mode)?);
        } else if let Some(name) = after("rename from ").or(after("copy from ")) {
            (self.is_copy, self.from) = (line.starts_with(b"copy"), Some(names::name(name)?));
        } else if let Some(name) = after("rename to ").or(after("copy to ")) {
            self.to = Some(names::name(name)?);
        } else if let Some(index) = after("index ") {
            let index = lines::text(index);
            self.has_new_content = !EMPTY_BLOBS
                .iter()
                .any(|id| index.contains(&format!("..{id}")));
            if let Some((_, mode)) = index.split_once(' ') {
                self.old_mode = Some(self.mode(mode.as_bytes())?);
            }
        } else if after("GIT binary patch")
            .or(after("Binary files "))
            .is_some()
        {
            return Err(binary_refusal(self.name()));
        } else {
            return Ok(after("similarity index ")
                .or(after("dissimilarity index "))
                .is_some());
        }
        Ok(true)
    }

    fn mode(&self, digits: &[u8]) -> Result<FileMode> {
        match digits.trim_ascii() {
            b"100644" | b"100664" => Ok(FileMode::Regular),
            b"100755" => Ok(FileMode::Executable),
            b"120000" => Ok(FileMode::Symlink),
            b"160000" => Err(refusal(
                format!("The patch changes the submodule {}.", self.name()),
                "Make the patch again with --ignore-submodules.",
            )),
            other => Err(malformed(
                self.name(),
                format!("{} is not a file mode", lines::text(other)),
            )),
        }
    }

    /// For messages.
    pub(super) fn name(&self) -> &str {
        let from_sides = || {
            let (old, new) = self.sides.as_ref()?;
            new.name
                .as_deref()
                .or(old.name.as_deref())
                .map(without_prefix)
        };
        self.to
            .as_deref()
            .or(self.git_path.as_deref())
            .or_else(from_sides)
            .unwrap_or("a file without a name")
    }

    pub(super) fn needs_hunks(&self) -> bool {
        let says_enough = self.new_mode.is_some() || self.to.is_some();
        !self.is_deleted && (self.sides.is_some() || self.has_new_content || !says_enough)
    }

    pub(super) fn is_about_link(&self) -> bool {
        self.old_mode == Some(FileMode::Symlink)
    }

    pub(super) fn action(&self, hunks: &[Hunk], draft: &Draft) -> Result<Action> {
        if let (Some(from), Some(to)) = (self.from.clone(), self.to.clone()) {
            return Ok(if self.is_copy {
                Action::Copy { from, to }
            } else {
                Action::Rename { from, to }
            });
        }
        let path = self.path(draft)?;
        let from_nothing = hunks
            .iter()
            .all(|it| it.old_lines().is_empty() && it.stated_start.unwrap_or(0) == 0);
        let to_nothing = hunks.iter().all(|it| it.new_lines().is_empty());
        let (old_is_absent, new_is_absent) =
            self.sides.as_ref().map_or((false, false), |(old, new)| {
                (
                    old.name.is_none()
                        || (from_nothing && (old.dated_at_epoch || !draft.holds(&path))),
                    new.name.is_none() || (to_nothing && new.dated_at_epoch),
                )
            });
        Ok(if self.is_new || old_is_absent {
            Action::Create(path)
        } else if self.is_deleted || new_is_absent {
            Action::Delete(path)
        } else {
            Action::Edit(path)
        })
    }

    fn path(&self, draft: &Draft) -> Result<String> {
        let (old, new) = match &self.sides {
            Some((old, new)) => (old.name.as_deref(), new.name.as_deref()),
            None => (None, None),
        };
        let path = match (self.git_path.as_deref(), old, new) {
            (Some(path), ..) => {
                let agrees = |name: Option<&str>| name.is_none_or(|name| name.ends_with(path));
                (agrees(old) && agrees(new)).then_some(path)
            }
            (None, Some(old), Some(new)) => edited_path(old, new, draft),
            (None, Some(name), None) | (None, None, Some(name)) => Some(without_prefix(name)),
            (None, None, None) => None,
        };
        path.map(str::to_owned)
            .ok_or_else(|| malformed(self.name(), "the header does not name one file"))
    }
}

/// `diff -u` names two files, of which one is a copy: `a/x` and `b/x`, or `x.orig` and `x`.
fn edited_path<'a>(old: &'a str, new: &'a str, draft: &Draft) -> Option<&'a str> {
    let shared = shared_path(old, new);
    let has_prefixes = old.starts_with("a/") && new.starts_with("b/");
    if let Some(path) = shared.filter(|path| has_prefixes || draft.holds(path)) {
        return Some(path);
    }
    let (old, new) = if has_prefixes {
        (&old[2..], &new[2..])
    } else {
        (old, new)
    };
    if old.starts_with(new) {
        return Some(new);
    }
    if new.starts_with(old) {
        return Some(old);
    }
    match (draft.holds(old), draft.holds(new)) {
        // It may be a rename that does not say so.
        _ if has_prefixes => None,
        (true, true) => None,
        (true, false) => Some(old),
        (false, true) => Some(new),
        (false, false) => shared.or(Some(new)),
    }
}
