//! Ignored files that were made from what the patch changes, and that the run did not make again.

use std::collections::BTreeSet;

use darner_domain::{SourceTree, pattern};
use darner_syntax::{FileRole, Language};

use super::{Comparison, Proving};
use crate::beside::{OUTPUTS, is_listed, name_of, stem_of};
use crate::left_out::names_a_path;

pattern!(SCHEMA = r"\.(?:proto|prisma|graphql|gql|thrift|avsc)$|(?:^|/)(?:openapi|swagger)\.");
pattern!(GENERATED = r"(?i)gen|prisma|proto|client|api|pb2?[._]");

impl Proving<'_> {
    /// The tests would then pass with code that the user's next build replaces.
    pub(super) fn stale_product(
        &self,
        runs: &Comparison,
        test_files: &BTreeSet<String>,
    ) -> Option<String> {
        let is_rewritten =
            |path: &String| runs.after.0.iter().any(|run| run.rewritten.contains(path));
        let mut stale = self
            .prover
            .generated
            .iter()
            .filter(|it| !is_rewritten(it.0));
        let (product, source) = stale.find_map(|(product, code)| {
            let is_named_by_a_test = || {
                let mut texts = test_files.iter().filter_map(|it| self.patched.text(it));
                texts.any(|text| names_a_path(&text, product))
            };
            let is_its_source = |path: &&String| match Language::of(path) {
                Some(language) => {
                    let is_alike = |file: &String| {
                        Language::of(file).is_some_and(|it| it.family == language.family)
                    };
                    is_listed(OUTPUTS, name_of(product))
                        && !test_files.contains(*path)
                        && code.iter().any(is_alike)
                        && is_named_by_a_test()
                }
                None => {
                    FileRole::of(path) != FileRole::Prose
                        && code.iter().any(|file| is_made_from(file, path))
                }
            };
            Some((product, self.changed.iter().find(is_its_source)?))
        })?;
        Some(format!(
            "{product} seems to be made from {source}, and the tests saw it as it was before the patch. Let the test command make it anew."
        ))
    }
}

/// As `api.pb.go` and `api_pb2.py` are from `api.proto`, and Prisma's client is from its schema.
fn is_made_from(file: &str, source: &str) -> bool {
    let rest = name_of(file)
        .strip_prefix(stem_of(source))
        .filter(|_| !stem_of(source).is_empty());
    SCHEMA.is_match(source) && GENERATED.is_match(file)
        || rest.is_some_and(|it| it.starts_with(['.', '_']) && it.matches(['.', '_']).count() > 1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn generated_code_is_known_by_its_name_or_its_folder() {
        for (file, source, expected) in [
            ("api/cart.pb.go", "proto/cart.proto", true),
            ("src/generated/client.js", "prisma/schema.prisma", true),
            ("settings_local.py", "proto/cart.proto", false),
            ("src/generated/client.js", "client.json", false),
        ] {
            assert_eq!(super::is_made_from(file, source), expected, "{file}");
        }
    }
}
