use super::{assert_none, cases, masked};
use crate::detect::{personal_data, secrets};

const PLACEHOLDERS: [&str; 4] = [
    "[REDACTED]",
    "[REDACTED-1]",
    "[REDACTED-PASSWORD-3fa2c1]",
    "[REDACTED-PRIVATE-KEY-3fa2c1]",
];
const GLUE: [&str; 12] = [
    "", " ", "\n", "\"", "'", "=", ": ", ",", "\\", "é", "\\n", ";",
];

/// Pieces of the other tests' cases, cut at random and joined at random.
fn texts(count: usize) -> impl Iterator<Item = String> {
    let mut parts = super::secrets::leaks();
    parts.extend(cases(include_str!("ordinary.txt")));
    parts.extend(cases(&super::personal::CASES.replace(['«', '»'], "")));
    parts.extend(PLACEHOLDERS.map(String::from));
    let mut random = fastrand::Rng::with_seed(7);
    (0..count).map(move |_| {
        let mut text = String::new();
        for _ in 0..random.usize(1..5) {
            let part = &parts[random.usize(..parts.len())];
            let cut = part.floor_char_boundary(random.usize(..=part.len()));
            text += [part, &part[..cut], &part[cut..]][random.usize(..3)];
            text += GLUE[random.usize(..GLUE.len())];
        }
        text
    })
}

#[test]
fn nothing_is_found_in_a_masked_text() {
    for find in [secrets, personal_data] {
        let pairs = texts(3000).zip(PLACEHOLDERS.iter().cycle());
        assert_none(pairs.filter_map(|(text, placeholder)| {
            let clean = masked(&text, find, placeholder);
            (!find(&clean).is_empty()).then(|| format!("{text:?}\n  {clean:?}"))
        }));
    }
}

#[test]
fn ranges_are_in_order_on_one_line_and_outside_placeholders() {
    for text in texts(1500) {
        for found in [secrets(&text), personal_data(&text)] {
            assert!(
                found
                    .windows(2)
                    .all(|it| it[0].range.end <= it[1].range.start)
            );
            let holes = PLACEHOLDERS.iter().flat_map(|it| text.match_indices(it));
            for (at, hole) in holes {
                let is_apart = |it: &crate::detect::Found| {
                    it.range.end <= at || it.range.start >= at + hole.len()
                };
                assert!(found.iter().all(is_apart), "{text:?}");
            }
            for it in found
                .into_iter()
                .filter(|it| it.kind != crate::detect::Kind::PrivateKey)
            {
                assert!(!text[it.range].contains('\n'), "{text:?}");
            }
        }
    }
}
