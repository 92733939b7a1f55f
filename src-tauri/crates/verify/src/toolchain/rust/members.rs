//! The packages of a Cargo workspace, their targets, and which depends on which.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cargo_metadata::{Metadata, Package};

pub(super) struct Members {
    root: PathBuf,
    packages: Vec<Package>,
}

impl Members {
    pub(super) fn parse(metadata: &str, root: &Path) -> Option<Self> {
        let metadata: Metadata = serde_json::from_str(metadata).ok()?;
        Some(Self {
            root: root.to_owned(),
            packages: metadata.packages,
        })
    }

    /// The flag that makes cargo run the program that holds `test`.
    pub(super) fn target_flag(&self, test: &str) -> Option<String> {
        let source = self.root.join(test.split("::").next()?);
        let mut targets = self.packages.iter().flat_map(|package| &package.targets);
        let target = targets.find(|target| target.src_path == source)?;
        let named_kinds = [
            (target.is_test(), "test"),
            (target.is_bin(), "bin"),
            (target.is_example(), "example"),
            (target.is_bench(), "bench"),
        ];
        Some(match named_kinds.iter().find(|(is_kind, _)| *is_kind) {
            Some((_, kind)) => format!("--{kind}={}", target.name),
            None => "--lib".to_owned(),
        })
    }

    pub(super) fn dependents(&self, changed: &[String]) -> Option<Vec<String>> {
        let mut affected: BTreeSet<&str> = changed
            .iter()
            .map(|path| self.holder(path))
            .collect::<Option<_>>()?;
        loop {
            let uses_affected = |package: &&Package| {
                package
                    .dependencies
                    .iter()
                    .any(|dependency| affected.contains(dependency.name.as_str()))
            };
            let users: Vec<_> = self
                .packages
                .iter()
                .filter(uses_affected)
                .map(|package| package.name.as_str())
                .collect();
            let known = affected.len();
            affected.extend(users);
            if affected.len() == known {
                return Some(affected.into_iter().map(str::to_owned).collect());
            }
        }
    }

    /// Only of a source file: any other may be read by, or change the graph of, every package.
    fn holder(&self, path: &str) -> Option<&str> {
        let file = self.root.join(path);
        let holds = |package: &&Package| {
            package
                .manifest_path
                .parent()
                .is_some_and(|folder| file.starts_with(folder))
        };
        let innermost = self
            .packages
            .iter()
            .filter(holds)
            .max_by_key(|package| package.manifest_path.as_str().len())?;
        path.ends_with(".rs").then_some(innermost.name.as_str())
    }
}
