//! Unified diffs, with git's extended headers.

mod body;
mod changed_lines;
mod header;
mod names;

pub(crate) use body::{Setting, role_of};
pub use changed_lines::{ChangedLines, changed_lines};
use darner_domain::{File, FileMode, Result};
use header::{Action, Header};
pub(crate) use header::{binary_refusal, starts_file};

use crate::apply::apply;
use crate::draft::{Draft, through_link};
use crate::hunk::{Hunk, Origin};
use crate::lines::is_blank;
use crate::refusal::{does_not_apply, malformed, refusal};

/// All that a diff says about one file.
pub(crate) struct FileDiff {
    header: Header,
    hunks: Vec<Hunk>,
    origin: Origin,
}

impl FileDiff {
    /// Takes one file's lines off the front of `rest`, where [`starts_file`] holds.
    pub(crate) fn read(rest: &mut &[&[u8]], setting: Setting) -> Result<Self> {
        let header = Header::read(rest)?;
        let mut hunks = Vec::new();
        loop {
            let blanks = rest.iter().take_while(|line| is_blank(line)).count();
            if !rest.get(blanks).is_some_and(|line| line.starts_with(b"@@")) {
                break;
            }
            *rest = &rest[blanks..];
            let label = format!("hunk {}", hunks.len() + 1);
            let hunk = body::read(rest, label.clone(), setting);
            hunks.push(
                hunk.map_err(|cause| malformed(format!("{}, {label}", header.name()), cause))?,
            );
        }
        if hunks.is_empty() && header.needs_hunks() {
            return Err(malformed(
                header.name(),
                "no hunk follows the file's header",
            ));
        }
        Ok(Self {
            header,
            hunks,
            origin: setting.origin(),
        })
    }

    pub(crate) fn apply_to(&self, draft: &mut Draft) -> Result<()> {
        match self.header.action(&self.hunks, draft)? {
            Action::Create(path) => draft.create(&path, self.changed(&path, File::regular(""))?),
            Action::Edit(path) => {
                draft.write(&path, Some(self.changed(&path, draft.read(&path)?)?))
            }
            Action::Delete(path) => {
                let left = self.changed(&path, draft.read(&path)?)?;
                if !self.hunks.is_empty() && !left.bytes.is_empty() {
                    return Err(does_not_apply(
                        path,
                        "the file has more lines than the deletion lists",
                    ));
                }
                draft.write(&path, None)
            }
            Action::Rename { from, to } => {
                let file = self.changed(&from, draft.read(&from)?)?;
                draft.write(&from, None)?;
                draft.create(&to, file)
            }
            // One commit copies the file as it was, and a series copies it as it has become.
            Action::Copy { from, .. } if draft.has_changed(&from) => Err(refusal(
                format!(
                    "The patch both changes and copies {from}, so the copy's content is unclear."
                ),
                "Make the patch again with --no-renames.",
            )),
            Action::Copy { from, to } => {
                draft.create(&to, self.changed(&from, draft.read(&from)?)?)
            }
        }
    }

    fn changed(&self, path: &str, file: File) -> Result<File> {
        if file.mode == FileMode::Symlink && !self.hunks.is_empty() && !self.header.is_about_link()
        {
            return Err(through_link(path, "it"));
        }
        Ok(File {
            bytes: apply(path, &file.bytes, &self.hunks, self.origin)?,
            mode: self.header.new_mode.unwrap_or(file.mode),
        })
    }
}
