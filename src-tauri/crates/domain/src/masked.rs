//! Comparing text in which secrets were replaced with placeholders.

const PLACEHOLDER: &str = "[REDACTED";

/// What lies around the placeholders.
fn pieces(text: &str) -> Vec<&str> {
    let mut parts = text.split(PLACEHOLDER);
    let first = parts.next();
    let rest = parts.map(|part| part.split_once(']').map_or(part, |it| it.1));
    first.into_iter().chain(rest).collect()
}

/// Placeholders differ between machines, so an id is made from this form of a text.
pub(crate) fn with_plain_placeholders(text: &str) -> String {
    pieces(text).join("[REDACTED]")
}

/// Whether the two are equal, or one is the other with its secrets masked.
pub(crate) fn is_same_but_for_masking(one: &str, other: &str) -> bool {
    match (one.contains(PLACEHOLDER), other.contains(PLACEHOLDER)) {
        (true, false) => fits(one, other),
        (false, true) => fits(other, one),
        _ => one == other,
    }
}

fn fits(masked: &str, raw: &str) -> bool {
    let [first, middle @ .., last] = &pieces(masked)[..] else {
        return false;
    };
    let inside = raw.strip_prefix(first).and_then(|it| it.strip_suffix(last));
    let after = |rest, piece: &&str| str::split_once(rest, piece).map(|it| it.1);
    inside.is_some_and(|inside| middle.iter().try_fold(inside, after).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_stands_for_any_value_but_not_for_another_placeholder() {
        let masked = "test_login[[REDACTED-TOKEN-1a]-admin]";
        assert!(is_same_but_for_masking(masked, "test_login[a.b-admin]"));
        assert!(!is_same_but_for_masking(masked, "test_login[a.b-guest]"));
        assert!(!is_same_but_for_masking(
            masked,
            &masked.replace("1a", "2b")
        ));
        assert_eq!(
            with_plain_placeholders(masked),
            "test_login[[REDACTED]-admin]"
        );
    }
}
