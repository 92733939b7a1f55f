//! The grammars know no macros, and some common ones would keep a function from being found.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

fn regex(source: &str) -> Regex {
    let mut builder = RegexBuilder::new(source);
    let built = builder.unicode(false).multi_line(true).build();
    built.expect("a macro's pattern is valid")
}

/// Brackets in strings do not count, and others nest once.
const ARGUMENTS: &str = r#"(?:"(?:\\.|[^"\\\n])*"|\([^()]*\)|[^"(){};])*"#;

static NAMED_BY_A_STRING: LazyLock<Regex> = LazyLock::new(|| {
    regex(&format!(
        r#"^[ \t]*[A-Z_]*(?:TEST_CASE|SCENARIO)[A-Z_]*[ \t]*\((?<all>[^"(){{}};]*"(?<name>(?:\\.|[^"\\\n])+)"{ARGUMENTS})\)\s*\{{"#
    ))
});
static SECTION: LazyLock<Regex> = LazyLock::new(|| {
    regex(&format!(
        r"\b(?<head>(?:DYNAMIC_|AND_)?(?:SECTION|SUBCASE|GIVEN|WHEN|THEN)[ \t]*\({ARGUMENTS}\))\s*\{{"
    ))
});
/// Its braces lie in two different `#ifdef` blocks.
static EXTERN_C: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"^[ \t]*#\s*if.*__cplusplus.*\s+(?<part>extern\s*"C"\s*\{|\}).*\s+#\s*endif"#)
});
/// Such as `SHOP_API`. One that starts a line may wrap the type, as in `SHOP_PUBLIC(int) f()`.
static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^(?<open>[A-Z][A-Z0-9_]*_(?:API|EXPORT|PUBLIC)\()[\w *]+(?<close>\))\s+\w+ *\(|^[ \t]*#.*|(?:^[ \t]*|\b(?:class|struct|static|inline|extern) +)(?<bare>[A-Z][A-Z0-9_]*_(?:API|EXPORT|PUBLIC|INLINE|CONSTEXPR|NODISCARD))\s+[A-Za-z_]",
    )
});

/// The same text, in which such macros are spelt so that the grammar reads them. Every byte keeps
/// its place, so the tree fits the original.
pub(super) fn for_the_grammar(bytes: &[u8]) -> Vec<u8> {
    let mut plain = bytes.to_vec();
    let mut fill = |part: Option<regex::bytes::Match<'_>>, with: u8| {
        let part = &mut plain[part.map_or(0..0, |it| it.range())];
        (part.iter_mut().filter(|it| **it != b'\n')).for_each(|it| *it = with);
    };
    // `TEST_CASE("adds up", "[cart]")` gets the form of `TEST(name)`.
    for found in NAMED_BY_A_STRING.captures_iter(bytes) {
        fill(found.name("all"), b' ');
        fill(found.name("name"), b'x');
    }
    for found in SECTION.captures_iter(bytes) {
        fill(found.name("head"), b' ');
    }
    for found in EXTERN_C.captures_iter(bytes) {
        fill(found.name("part"), b' ');
    }
    for found in DECORATION.captures_iter(bytes) {
        for part in ["open", "close", "bare"] {
            fill(found.name(part), b' ');
        }
    }
    plain
}
