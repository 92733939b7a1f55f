use std::collections::BTreeMap;
use std::time::SystemTime;

/// What the checkout holds beside the tree, and commands see too. Paths are relative to its root.
#[derive(Default)]
pub struct Beside {
    /// Files that are copied in, each with a value that changes when the file does.
    pub copied: BTreeMap<String, String>,
    /// Files and folders that are too large to copy.
    pub mounted: Vec<String>,
    /// What must not be seen of `mounted`.
    pub hidden: Vec<String>,
    /// They are there even if they are empty.
    pub folders: Vec<String>,
    /// When the last build product was made. Every file of the tree is newer, so that no build tool
    /// takes one of the user's build products for the patch's.
    pub newest: Option<SystemTime>,
}
