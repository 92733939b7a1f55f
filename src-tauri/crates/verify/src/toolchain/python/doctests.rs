//! Doctests are tests that live in sources and documents, so a patch can change what they expect.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;

const DOCUMENTS: [&str; 3] = [".rst", ".txt", ".md"];

/// An example runs to the next blank line.
static EXAMPLE: LazyLock<Regex> = pattern!(r">>>.*(?:\n[ \t]*\S.*)*");
static DEFINITION_OR_STRING: LazyLock<Regex> =
    pattern!(r#"(?m)^[ \t]*(?:async +)?(?:def|class) +(\w+)|(?s:""".*?"""|'''.*?''')"#);

/// The file `code`, with the examples that its other version `tests` has.
pub(crate) fn with_doctests_of(path: &str, code: Vec<u8>, tests: &[u8]) -> Vec<u8> {
    let (Ok(ours), Ok(theirs)) = (str::from_utf8(&code), str::from_utf8(tests)) else {
        return code;
    };
    if DOCUMENTS.iter().any(|ending| path.ends_with(ending)) && differ(ours, theirs) {
        return tests.to_vec();
    } else if !path.ends_with(".py") {
        return code;
    }
    let wanted: BTreeMap<_, _> = strings(theirs).into_iter().collect();
    let mut merged = ours.to_owned();
    for (key, range) in strings(ours).into_iter().rev() {
        let original = wanted.get(&key).map(|range| &theirs[range.clone()]);
        if let Some(original) = original.filter(|it| differ(&ours[range.clone()], it)) {
            merged.replace_range(range, original);
        }
    }
    merged.into_bytes()
}

fn differ(ours: &str, theirs: &str) -> bool {
    let examples = |text| EXAMPLE.find_iter(text).map(|found| found.as_str());
    EXAMPLE.is_match(theirs) && !examples(ours).eq(examples(theirs))
}

/// Each triple-quoted string, known by the definition before it and its number among that name's.
fn strings(source: &str) -> Vec<((&str, usize), Range<usize>)> {
    let mut counts = BTreeMap::new();
    let mut owner = "";
    let found = DEFINITION_OR_STRING
        .captures_iter(source)
        .filter_map(|found| {
            if let Some(name) = found.get(1) {
                owner = name.as_str();
                return None;
            }
            let count = counts.entry(owner).or_insert(0);
            *count += 1;
            Some(((owner, *count), found.get(0)?.range()))
        });
    found.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_examples_are_put_back_and_nothing_else() {
        let function = |name, prose, expected, body| {
            format!(
                "def {name}():\n    '''{prose}\n\n    >>> {name}()\n    {expected}\n    '''\n    return {body}\n"
            )
        };
        let base = function("one", "Old", 1, 0) + &function("two", "Old", 2, 0);
        let added = function("new", "New", 5, 5) + &function("one", "New", 1, 1);
        let patched = added.clone() + &function("two", "Old", 3, 3);

        let merged = with_doctests_of("a.py", patched.into_bytes(), base.as_bytes());
        assert_eq!(
            String::from_utf8(merged).unwrap(),
            added + &function("two", "Old", 2, 3)
        );

        let document = with_doctests_of("README.rst", b">>> one()\n0\n".into(), b">>> one()\n1\n");
        assert_eq!(document, b">>> one()\n1\n");
    }
}
