use std::path::Path;

use darner_sandbox::is_env_file;

use crate::ecosystems::ECOSYSTEMS;

/// Files by which a folder declares itself an environment or a cache.
const MARKERS: [&str; 4] = [
    "pyvenv.cfg",
    "CACHEDIR.TAG",
    "maven-status",
    "CMakeCache.txt",
];
/// Each with a manifest beside which its tool makes it.
const BUILD_FOLDERS: [(&str, &str); 4] = [
    ("target", "Cargo.toml"),
    ("target", "pom.xml"),
    ("build", "build.gradle"),
    ("build", "build.gradle.kts"),
];

/// Whether an untracked path belongs to this machine and not to the work, although git was not
/// told to ignore it: dependencies, build output and `.env` files.
pub fn is_local_state(root: &Path, path: &str) -> bool {
    let mut folders = Path::new(path)
        .ancestors()
        .skip(1)
        .filter(|folder| !folder.as_os_str().is_empty());
    let is_of_a_tool = |name| ECOSYSTEMS.iter().any(|it| it.tool_folders.contains(&name));
    path.split('/')
        .any(|part| is_of_a_tool(part) || is_env_file(part))
        || folders.any(|folder| {
            MARKERS
                .iter()
                .any(|marker| root.join(folder).join(marker).exists())
        })
}

/// Whether a path is a build folder, or a record of a build, that the sandbox's run makes anew.
pub fn is_rebuilt(root: &Path, path: &str) -> bool {
    let path = root.join(path);
    let is_beside = |(folder, manifest): &(&str, &str)| {
        path.ends_with(folder) && path.with_file_name(manifest).exists()
    };
    BUILD_FOLDERS.iter().any(is_beside)
        || path.join("CMakeCache.txt").exists()
        || path.extension().is_some_and(|it| it == "tsbuildinfo")
}
