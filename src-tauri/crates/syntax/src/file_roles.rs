//! Files whose path alone says what a change to them puts at stake.

use crate::languages::ALL;
use crate::paths::{has_folder, matches};
use crate::{Language, is_library_path, is_test_path, words};

const BUILD_FOLDERS: &[&str] = &[
    ".github",
    ".gitlab",
    ".circleci",
    ".buildkite",
    ".ci",
    ".husky",
    ".githooks",
    ".mvn",
    ".cargo",
    ".yarn",
    "ci",
    "buildSrc",
    "gradle",
    "requirements",
];
const BUILD_FILES: &str = "\
    .gitlab-ci.yml .travis.yml azure-pipelines*.yml bitbucket-pipelines.yml Jenkinsfile* .drone.yml \
    .pre-commit-config.yaml lefthook.yml .gitattributes .gitmodules .gitignore CODEOWNERS darner.toml \
    Makefile GNUmakefile *.mk justfile CMakeLists.txt *.cmake meson.build BUILD *.bazel *.bzl *.nix \
    Dockerfile* *.dockerfile docker-compose* compose.y*ml *.lock *.lockfile";
const DATA_FOLDERS: &[&str] = &["migrations", "migration", "migrate", "alembic"];
const DATA_FILES: &str =
    "*.sql *.proto *.avsc *.thrift *.fbs *.prisma *.xsd *.schema.json schema.json db.changelog*";
const INTERFACE_FILES: &str = "openapi.* swagger.* *.graphql *.gql *.pyi";
const PROSE_FILES: &str = "*.md *.rst *.adoc README* CHANGELOG* CHANGES* LICENSE* NOTICE* AUTHORS*";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// CI, the build, hooks or dependencies.
    Build,
    Test,
    Prose,
    /// A schema or a migration.
    Data,
    Interface,
    Other,
}

impl FileRole {
    pub fn of(path: &str) -> Self {
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let is_one_of = |names: &'static str| matches(&Vec::from_iter(names.split(' ')), file);
        let is_source = Language::of(path).is_some();
        // A package of source code may have such a folder's name.
        let is_build_folder =
            |name: &&str| name.starts_with('.') || ["ci", "buildSrc"].contains(name) || !is_source;
        let build_folders: Vec<_> = BUILD_FOLDERS
            .iter()
            .copied()
            .filter(is_build_folder)
            .collect();
        let is_build_file =
            is_one_of(BUILD_FILES) || ALL.iter().any(|it| is_one_of(it.build_files));
        if is_build_file || has_folder(folder, &build_folders) || is_library_path(path) {
            Self::Build
        } else if is_test_path(path) {
            Self::Test
        } else if is_one_of(PROSE_FILES) && !is_source {
            Self::Prose
        } else if is_one_of(DATA_FILES) || has_folder(folder, DATA_FOLDERS) {
            Self::Data
        } else if is_one_of(INTERFACE_FILES) && !is_source {
            Self::Interface
        } else {
            Self::Other
        }
    }
}

/// Whether `test` is named after `source`, as `CartTest.java` is after `Cart.java`.
pub fn is_test_of(test: &str, source: &str) -> bool {
    let subject = |path: &str| {
        let file = path.rsplit('/').next().unwrap_or(path);
        let mut words = words(file.rsplit_once('.').map_or(file, |it| it.0));
        words.retain(|word| !["test", "tests", "spec"].contains(&word.as_str()));
        words
    };
    is_test_path(test) && !subject(source).is_empty() && subject(test) == subject(source)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_a_files_role() {
        for (role, paths) in [
            (
                FileRole::Build,
                ".github/workflows/ci.yml api/Cargo.toml requirements/dev.txt go.sum vite.config.ts tests/conftest.py ci/run.py vendor/a/a.go gulpfile.js",
            ),
            (
                FileRole::Data,
                "app/migrations/0002_add.py db/V2__users.sql api/user.proto",
            ),
            (FileRole::Interface, "openapi.yaml cart.pyi"),
            (FileRole::Prose, "docs/migrations/guide.md"),
            (FileRole::Test, "tests/migrations/test_up.py"),
            (
                FileRole::Other,
                "src/config.ts src/requirements/parse.py src/builder.rs immigration.py swagger.go",
            ),
        ] {
            for path in paths.split(' ') {
                assert_eq!(FileRole::of(path), role, "{path}");
            }
        }
    }

    #[test]
    fn a_test_is_known_by_its_subjects_name() {
        assert!(is_test_of(
            "src/test/java/CartItemTest.java",
            "src/main/java/CartItem.java"
        ));
        assert!(is_test_of("cart.spec.ts", "src/cart.ts"));
        assert!(!is_test_of("test_cart_item.py", "cart.py"));
    }
}
