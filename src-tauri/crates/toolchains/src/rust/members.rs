//! The packages of a Cargo workspace, their targets, and which depends on which.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cargo_metadata::{Metadata, Package, Target};

pub(super) struct Members {
    root: PathBuf,
    packages: Vec<Package>,
    /// Those that are tested when none is named.
    defaults: Vec<String>,
}

impl Members {
    pub(super) fn parse(metadata: &str, root: &Path, whole_workspace: bool) -> Option<Self> {
        let metadata: Metadata = serde_json::from_str(metadata).ok()?;
        let defaults = &metadata.workspace_default_members;
        let is_default = |package: &&Package| {
            whole_workspace || defaults.is_missing() || defaults.contains(&package.id)
        };
        let defaults = metadata.packages.iter().filter(is_default);
        Some(Self {
            defaults: defaults.map(|package| package.name.to_string()).collect(),
            root: root.to_owned(),
            packages: metadata.packages,
        })
    }

    /// The flag that makes cargo run the program that holds `test`.
    pub(super) fn target_flag(&self, test: &str) -> Option<String> {
        let source = self.root.join(test.split("::").next()?);
        let mut targets = self.packages.iter().flat_map(|package| &package.targets);
        let target = targets.find(|target| target.src_path == source)?;
        Some(match named_kind(target) {
            Some(kind) => format!("--{kind}={}", target.name),
            None => "--lib".to_owned(),
        })
    }

    /// The main file of the test program that nextest knows as `program`.
    pub(super) fn source_of(&self, program: &str) -> Option<String> {
        let (name, rest) = program.split_once("::").unwrap_or((program, ""));
        let package = self.packages.iter().find(|it| it.name.as_str() == name)?;
        let target = package
            .targets
            .iter()
            .find(|target| match named_kind(target) {
                None => {
                    !target.is_custom_build()
                        && (rest.is_empty() || rest == format!("proc-macro/{}", target.name))
                }
                Some("test") => rest == target.name,
                Some(kind) => rest == format!("{kind}/{}", target.name),
            })?;
        let source = &target.src_path;
        Some(
            source
                .strip_prefix(&self.root)
                .unwrap_or(source)
                .to_string(),
        )
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.packages.iter().map(|package| package.name.as_str())
    }

    /// Whether cargo would accept `--lib`.
    pub(super) fn have_library(&self) -> bool {
        let tested = self.packages.iter().filter(|it| self.is_tested(&it.name));
        let mut targets = tested.flat_map(|package| &package.targets);
        targets.any(|target| !target.is_custom_build() && named_kind(target).is_none())
    }

    fn is_tested(&self, name: &str) -> bool {
        self.defaults.iter().any(|member| member == name)
    }

    /// Leaves out the members that `cargo test` leaves out.
    pub(super) fn dependents(&self, changed: &[String]) -> Option<Vec<String>> {
        let holder = |path: &String| self.source_holder(&self.root.join(path));
        let affected = self.with_users(changed.iter().map(holder).collect::<Option<_>>()?);
        let tested = affected.into_iter().filter(|name| self.is_tested(name));
        Some(tested.map(str::to_owned).collect())
    }

    /// `members`, and all that depend on one of them, however indirectly.
    pub(super) fn with_users<'a>(&'a self, mut members: BTreeSet<&'a str>) -> BTreeSet<&'a str> {
        while let Some(user) = self.packages.iter().find(|package| {
            let mut used = package.dependencies.iter();
            !members.contains(package.name.as_str())
                && used.any(|dependency| members.contains(dependency.name.as_str()))
        }) {
            members.insert(user.name.as_str());
        }
        members
    }

    /// Only of a source file that is no build script: any other may be read by, or change the
    /// graph of, every package.
    pub(super) fn source_holder(&self, file: &Path) -> Option<&str> {
        file.extension().filter(|extension| *extension == "rs")?;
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
        let mut scripts = innermost.targets.iter().filter(|it| it.is_custom_build());
        let is_script = scripts.any(|script| script.src_path == file);
        (!is_script).then_some(innermost.name.as_str())
    }
}

/// The kind of a target that cargo selects by name.
fn named_kind(target: &Target) -> Option<&'static str> {
    let kinds = [
        (target.is_test(), "test"),
        (target.is_bin(), "bin"),
        (target.is_example(), "example"),
        (target.is_bench(), "bench"),
    ];
    kinds
        .into_iter()
        .find_map(|(is_kind, kind)| is_kind.then_some(kind))
}
