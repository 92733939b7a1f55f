//! Finds the repository's files by the names that compilers and tests print.

use darner_domain::{Frame, SourceTree, pattern};
use darner_sandbox::Shell;

pattern!(
    FRAMEWORK = r"(?i)(^|/)((googletest|googlemock|gtest|gmock|catch2|unity)(-[\d.]+)?/|(catch(_amalgamated)?|doctest|unity)\.\w+$)"
);

/// Whether it is a part of a test framework of which the project keeps a copy.
pub(super) fn is_of_a_framework(path: &str) -> bool {
    FRAMEWORK.is_match(path)
}

pub(super) struct Files<'a> {
    shell: &'a Shell<'a>,
    paths: Vec<String>,
}

impl<'a> Files<'a> {
    pub(super) fn of(shell: &'a Shell<'a>) -> Self {
        let paths = shell.tree().paths();
        Self { shell, paths }
    }

    /// `None` for a file that is generated, or that belongs to the system or to a framework.
    pub(super) fn own(&self, printed: &str) -> Option<String> {
        let path = self.shell.relative(printed);
        if self.paths.binary_search(&path).is_ok() {
            return Some(path).filter(|it| !is_of_a_framework(it));
        }
        // A relative name may start from any folder of the build.
        let ending = format!("/{}", printed.trim_start_matches(['.', '/']));
        let is_it = |it: &&String| !printed.starts_with('/') && format!("/{it}").ends_with(&ending);
        let mut found = self.paths.iter().filter(is_it);
        let only = found.next().filter(|_| found.next().is_none());
        only.filter(|it| !is_of_a_framework(it)).cloned()
    }

    pub(super) fn own_frames(&self, frames: Vec<Frame>) -> Vec<Frame> {
        let own = |frame: Frame| {
            let file = self.own(&frame.file)?;
            Some(Frame { file, ..frame })
        };
        frames.into_iter().filter_map(own).collect()
    }
}

pub(super) fn frame(file: &str, line: &str) -> Option<Frame> {
    Some(Frame {
        file: file.to_owned(),
        line: line.parse().ok()?,
        function: None,
    })
}
