//! Private snapshots of a checkout, and the only code that writes to one.
//!
//! Objects are read with libgit2. Whatever depends on the user's configuration (filters, sparse
//! checkouts, signing) goes through their own `git`.

mod branches;
mod checkout;
mod command;
mod damage;
mod garbage;
mod history;
mod hooks;
mod index_copy;
mod index_flags;
mod installed_hooks;
mod land;
mod log;
mod object_store;
mod permissions;
mod publishing;
mod remote;
mod snapshot;
mod sync_ref;
mod tree;
mod working_files;
mod worktrees;
mod write;
mod writer;

pub use checkout::{Checkout, Head};
pub use command::{INHERITED_LOCATIONS, usable_git};
pub use garbage::{ChangeIds, GarbageCollection};
pub use history::{FileChange, History, Until};
pub use hooks::HookFiles;
pub use installed_hooks::InstalledHooks;
pub use log::LoggedCommit;
pub use object_store::ObjectStore;
pub use publishing::CommitMessage;
pub use snapshot::{Snapshot, Untracked};
pub use sync_ref::{SyncRef, SyncedRecords, name_for};
pub use tree::Tree;
pub use working_files::WorkingFiles;
pub use write::Write;
pub use writer::{Settled, Writer};
