//! What the name of a file that git does not track says about it.

/// Editors' settings, which can hold passwords; caches; and reports that a tool would merge into its new ones.
pub(super) const NEVER_SHOWN: &str = ".idea .vscode .claude .codex .gemini .DS_Store .direnv .terraform \
    .next .turbo .nx .angular .parcel-cache .eslintcache .tox .nox .coverage .nyc_output coverage htmlcov \
    coverage.xml coverage.out lcov.info junit.xml test-results playwright-report";
/// Parts of those that the type checker needs.
pub(super) const GENERATED_TYPES: [&str; 2] = [".next/types", ".next/dev/types"];
pub(super) const SECRET_FOLDERS: &str = ".ssh .aws .gnupg .kube .docker";
/// Folders that a build fills.
pub(crate) const OUTPUTS: &str = "dist build lib target out bin cjs esm umd .output";
/// Extensions, from here on.
pub(super) const OBJECTS: &str = "o obj so dylib class pyc";
pub(super) const ARCHIVES: &str = "jar war wasm a exe";

// What builds and generators write beside their code.
darner_domain::pattern!(pub(super) BY_PRODUCT = r"(?:^|/)(?:package\.json|py\.typed|\.gitignore)$|\.(?:map|css|wasm|node|so|dylib|pyc|prisma|proto)$");
darner_domain::pattern!(pub(super) SETTINGS = r"(?i)\.(?:json|ya?ml|toml|ini|cfg|conf|properties|xml)$|(?:config|settings|secret|credential)[^/]*$");
// They change with every run of the application.
darner_domain::pattern!(pub(super) SCRIBBLE = r"\.(?:log(?:\.[\d-]+)?|pid|tmp|sw[op])$");
darner_domain::pattern!(pub(super) SCHEMA = r"\.(?:proto|prisma|graphql|gql|thrift|avsc)$|(?:^|/)(?:openapi|swagger)\.");
darner_domain::pattern!(pub(super) GENERATED = r"(?i)gen|prisma|proto|client|api|pb2?[._]");

pub(crate) fn is_listed(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|it| it == name)
}

pub(crate) fn name_of(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.rsplit('/').next().unwrap_or(path)
}

/// With its trailing slash.
pub(super) fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |it| it + 1)]
}

pub(super) fn extension_of(path: &str) -> &str {
    name_of(path).rsplit_once('.').map_or("", |it| it.1)
}

/// The name up to its first dot, or to the `$` of an inner class.
pub(super) fn stem_of(path: &str) -> &str {
    name_of(path).split(['.', '$']).next().unwrap_or_default()
}
