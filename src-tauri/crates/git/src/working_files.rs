use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use darner_domain::{File, FileMode, IoContext, Result, SourceTree};

use crate::Checkout;
use crate::index_copy::seeing_all_edits;

/// A checkout's files, read where they lie. It costs far less than a snapshot, but shows edits
/// that are made meanwhile, so nothing may be proven on it.
pub struct WorkingFiles {
    root: PathBuf,
    paths: Vec<String>,
    /// False on a disk such as a Windows drive in WSL, where every file looks executable.
    has_modes: bool,
}

impl Checkout {
    /// The paths that differ from the last commit, new ones among them.
    pub fn edited_paths(&self) -> Result<Vec<String>> {
        let status = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
        ];
        let scratch = tempfile::tempdir().at(&std::env::temp_dir())?;
        let index = scratch.path().join("index");
        let git = || Ok(seeing_all_edits(self.git(), &index));
        self.copy_index_without_flags(&index, git)?;
        let entries = git()?.args(status).entries()?;
        Ok(entries
            .iter()
            .filter_map(|it| it.get(3..))
            .map(str::to_owned)
            .collect())
    }

    /// Every file that git does not ignore.
    pub fn working_files(&self) -> Result<WorkingFiles> {
        let listing = [
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ];
        let mut paths = self.git().args(listing).entries()?;
        paths.sort_unstable();
        paths.dedup();
        let root = self.root().to_owned();
        let setting = self.git().args(["config", "--type=bool", "core.fileMode"]);
        let has_modes = !setting.line().is_ok_and(|it| it == "false");
        Ok(WorkingFiles {
            root,
            paths,
            has_modes,
        })
    }
}

impl SourceTree for WorkingFiles {
    fn paths(&self) -> Vec<String> {
        self.paths.clone()
    }

    fn file(&self, path: &str) -> Option<File> {
        self.paths
            .binary_search_by(|it| it.as_str().cmp(path))
            .ok()?;
        let mut file = on_disk(&self.root.join(path))?;
        if !self.has_modes && file.mode == FileMode::Executable {
            file.mode = FileMode::Regular;
        }
        Some(file)
    }
}

pub(crate) fn on_disk(path: &std::path::Path) -> Option<File> {
    let metadata = path.symlink_metadata().ok()?;
    let (bytes, mode) = if metadata.is_symlink() {
        let target = fs::read_link(path).ok()?.into_os_string();
        (target.into_vec(), FileMode::Symlink)
    } else if !metadata.is_file() {
        return None;
    } else if metadata.permissions().mode() & 0o100 == 0 {
        (fs::read(path).ok()?, FileMode::Regular)
    } else {
        (fs::read(path).ok()?, FileMode::Executable)
    };
    Some(File { bytes, mode })
}
