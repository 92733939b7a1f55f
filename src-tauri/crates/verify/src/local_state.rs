use std::path::Path;

use crate::host::is_env_file;

const TOOL_FOLDERS: [&str; 8] = [
    "node_modules",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".gradle",
    ".venv",
];

/// Files by which a folder declares itself an environment or a cache.
const MARKERS: [&str; 3] = ["pyvenv.cfg", "CACHEDIR.TAG", "maven-status"];

/// Whether an untracked path belongs to this machine and not to the work, although git was not
/// told to ignore it: dependencies, build output and `.env` files.
pub fn is_local_state(root: &Path, path: &str) -> bool {
    let mut folders = Path::new(path)
        .ancestors()
        .skip(1)
        .filter(|folder| !folder.as_os_str().is_empty());
    path.split('/')
        .any(|part| TOOL_FOLDERS.contains(&part) || is_env_file(part))
        || folders.any(|folder| {
            MARKERS
                .iter()
                .any(|marker| root.join(folder).join(marker).exists())
        })
}
