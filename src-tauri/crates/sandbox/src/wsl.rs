//! What differs in the Windows Subsystem for Linux.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wsl {
    /// It imitates Linux, and has no namespaces.
    One,
    Two,
}

pub(crate) static VERSION: LazyLock<Option<Wsl>> = LazyLock::new(|| {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    // A kernel of the user's own making may have any name.
    version_of(&release).or(Path::new("/run/WSL").exists().then_some(Wsl::Two))
});

fn version_of(kernel_release: &str) -> Option<Wsl> {
    match kernel_release.contains("Microsoft") {
        true => Some(Wsl::One),
        false => kernel_release.contains("microsoft").then_some(Wsl::Two),
    }
}

/// Whether `path` really lies on a drive of Windows, such as `/mnt/c`.
pub fn is_on_a_windows_drive(path: &Path) -> bool {
    VERSION.is_some() && {
        let mounts = fs::read_to_string("/proc/self/mounts").unwrap_or_default();
        let real = path.ancestors().find_map(|it| it.canonicalize().ok());
        real.is_some_and(|it| is_on_a_drive(&it, &mounts))
    }
}

fn is_on_a_drive(path: &Path, mounts: &str) -> bool {
    let around = mounts.lines().filter_map(|line| {
        let mut fields = line.split(' ').skip(1);
        let at = PathBuf::from(fields.next()?.replace("\\040", " "));
        let is_drive = ["9p", "drvfs", "virtiofs"].contains(&fields.next()?);
        (path.starts_with(&at)).then(|| (at.components().count(), is_drive))
    });
    around.max_by_key(|it| it.0).is_some_and(|it| it.1)
}

/// WSL puts the PATH of Windows after its own. The `npm` or `python` there starts a Windows program,
/// which cannot run in the sandbox. A virtual environment with a `bin` was made by Linux.
pub(crate) fn is_a_windows_program(program: &Path) -> bool {
    is_on_a_windows_drive(program) && !program.with_file_name("../bin/activate").exists()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernels_name_tells_the_version() {
        assert_eq!(version_of("4.4.0-19041-Microsoft\n"), Some(Wsl::One));
        let two = "6.6.87.2-microsoft-standard-WSL2\n";
        assert_eq!(version_of(two), Some(Wsl::Two));
        assert_eq!(version_of("6.8.0-1021-azure\n"), None);
    }

    #[test]
    fn the_innermost_mount_decides() {
        let mounts = "/dev/sdc / ext4 rw 0 0\n\
            C:\\134 /mnt/c 9p rw,aname=drvfs;path=C:\\ 0 0\n\
            D:\\134 /my\\040drive virtiofs rw 0 0\n\
            /dev/sdd /mnt/c/linux ext4 rw 0 0\n";
        for (path, expected) in [
            ("/mnt/c/Program Files/nodejs/npm", true),
            ("/my drive/shop", true),
            ("/mnt/c/linux/shop", false),
            ("/mnt/code", false),
            ("/home/ann/shop", false),
        ] {
            assert_eq!(is_on_a_drive(Path::new(path), mounts), expected, "{path}");
        }
    }
}
