//! A write to the user's checkout. It is plain data, so that it can be stored before it is carried out.

use darner_domain::Result;
use serde::{Deserialize, Serialize};

use crate::command::Git;
use crate::index_flags::IndexFlags;
use crate::permissions::Permissions;
use crate::{Checkout, Head, Tree};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Write {
    /// The commit that was checked out, if it edits anything.
    pub(crate) head: String,
    pub(crate) edits: Vec<Edit>,
    /// It comes last, so it tells whether the write took effect.
    pub(crate) branch_move: Option<BranchMove>,
    pub(crate) permissions: Permissions,
    pub(crate) index_flags: IndexFlags,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Place {
    WorkingTree,
    Index,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub(crate) place: Place,
    /// The ids of trees with only the files that change, before and after.
    pub(crate) trees: [String; 2],
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BranchMove {
    /// `None` for a detached HEAD.
    pub(crate) branch: Option<String>,
    /// `None` where the branch does not exist.
    pub(crate) from: Option<String>,
    pub(crate) to: Option<String>,
    pub(crate) is_forward: bool,
    pub(crate) reason: String,
}

impl BranchMove {
    pub(crate) fn forward(parent: &Head, commit: String, message: &str) -> Self {
        Self {
            is_forward: true,
            reason: message.lines().next().unwrap_or_default().to_owned(),
            ..Self::back(parent, Some(commit))
        }
    }

    pub(crate) fn creation(branch: &str, commit: String) -> Self {
        Self {
            branch: Some(branch.to_owned()),
            from: None,
            to: Some(commit),
            is_forward: true,
            reason: "accept".to_owned(),
        }
    }

    pub(crate) fn back(tip: &Head, to: Option<String>) -> Self {
        Self {
            branch: tip.branch.clone(),
            from: Some(tip.commit.clone()),
            to,
            is_forward: false,
            reason: "undo".to_owned(),
        }
    }
}

impl Write {
    /// Refuses what git would refuse, such as an ignored file in the way.
    pub(crate) fn of_edits(
        checkout: &Checkout,
        head: &Head,
        edits: &[(Place, &Tree, &Tree)],
    ) -> Result<Self> {
        let mut write = Self {
            head: head.commit.clone(),
            ..Self::default()
        };
        for (place, before, after) in edits.iter().filter(|(_, before, after)| before != after) {
            let (before, after) = before.excerpts(after)?;
            apply(checkout.git(), *place, &before.diff(&after)?, &["--check"])?;
            match place {
                Place::WorkingTree => {
                    write.permissions = Permissions::of(checkout, &before, &after)?
                }
                Place::Index => {
                    write.index_flags = IndexFlags::of(checkout, &before.changed_paths(&after)?)?
                }
            }
            before.keep().and(after.keep())?;
            write.edits.push(Edit {
                place: *place,
                trees: [before.id(), after.id()],
            });
        }
        Ok(write)
    }

    pub(crate) fn with_move(self, branch_move: BranchMove) -> Self {
        Self {
            branch_move: Some(branch_move),
            ..self
        }
    }

    /// The commit that it leaves the branch at.
    pub fn commit(&self) -> Option<&str> {
        self.branch_move.as_ref()?.to.as_deref()
    }

    /// The ids of those that it needs in the object store.
    pub fn trees(&self) -> impl Iterator<Item = &String> {
        self.edits.iter().flat_map(|it| &it.trees)
    }
}

pub(crate) fn apply(git: Git, place: Place, diff: &str, flags: &[&str]) -> Result<()> {
    if diff.is_empty() {
        return Ok(());
    }
    git.args([
        "-c",
        "apply.ignoreWhitespace=no",
        "apply",
        "--whitespace=nowarn",
    ])
    .args(matches!(place, Place::Index).then_some("--cached"))
    .args(flags)
    .input(diff)
    .bytes()
    .map(drop)
}
