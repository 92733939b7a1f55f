//! The numbers and texts that are tried in place of a test's own, the most telling first.

use darner_domain::Variation::{self, Emptied, Huge, Near, Nonsense, Respelt};
use darner_domain::pattern;

const MOST_HINTS: usize = 8;
/// A larger number may be a size or a count of turns, and then takes too long.
const LARGEST_HINT: f64 = 100_000.0;
/// Of a text's numbers, only the last are varied.
const NUMBERS_VARIED: usize = 2;

/// Values at which the code may change its course.
#[derive(Default)]
pub(super) struct Hints {
    pub(super) numbers: Vec<f64>,
    texts: Vec<String>,
}

impl Hints {
    pub(super) fn add_number(&mut self, number: f64) {
        let is_wanted = number.abs() <= LARGEST_HINT && !self.numbers.contains(&number);
        if is_wanted && self.numbers.len() < MOST_HINTS {
            self.numbers.push(number);
        }
    }

    /// A text with a quote or an escape would not fit into every string of a test.
    pub(super) fn add_text(&mut self, text: &str) {
        let is_wanted = !text.contains(['"', '\'', '\\']) && self.texts.iter().all(|it| it != text);
        if is_wanted && self.texts.len() < MOST_HINTS {
            self.texts.push(text.to_owned());
        }
    }

    /// `step` is the distance to the nearest neighbour.
    pub(super) fn of_number(&self, number: f64, step: f64) -> Vec<(f64, Variation)> {
        // 101 fits the smallest type of any language.
        let nonsense = (number.abs() * 10.0 + 7.0).max(101.0);
        let close = [0.0, number - step, number + step, -step, step, 0.0 - number];
        let hinted = (self.numbers.iter()).flat_map(|&it| [it, it + step, it - step]);
        let far = [
            number * 2.0,
            (number / 2.0 / step).floor() * step,
            2.0,
            3.0,
            10.0,
        ];
        let near = close.into_iter().chain(hinted).chain(far);
        let kind = |it: f64| match it.abs() > LARGEST_HINT.max(number.abs() + step) {
            true => (it, Huge),
            false if it == 0.0 => (it, Emptied),
            false => (it, Near),
        };
        others(
            [(nonsense, Nonsense)].into_iter().chain(near.map(kind)),
            &number,
        )
    }

    /// A piece of the text is one character, or one escape where the text is source code.
    pub(super) fn of_text(&self, pieces: &[&str]) -> Vec<(String, Variation)> {
        let text = pieces.concat();
        // A secret that is varied is no longer recognised as one.
        if darner_redact::holds_secret(&text) {
            return Vec::new();
        }
        let respelt = |change: fn(&str) -> String| {
            let piece = |it: &&str| match it.starts_with('\\') {
                true => (*it).to_owned(),
                false => change(it),
            };
            (String::from_iter(pieces.iter().map(piece)), Respelt)
        };
        let mut parts = shortened(pieces).into_iter().map(|it| (it.concat(), Near));
        let mut all = vec![("zq7x".to_owned(), Nonsense)];
        all.extend(parts.by_ref().take(3));
        all.extend([format!("-{text}"), format!("{text}é")].map(|it| (it, Near)));
        all.extend([(" ".to_owned(), Near), (format!(" {text}"), Respelt)]);
        all.extend([(format!("a{text}"), Near), respelt(str::to_uppercase)]);
        all.extend(with_other_numbers(&text).into_iter().map(|it| (it, Near)));
        all.extend(parts);
        all.extend([(format!("{text} "), Respelt), respelt(str::to_lowercase)]);
        let hinted = (self.texts.iter())
            .flat_map(|hint| [hint.clone(), text.clone() + hint, hint.clone() + &text]);
        let plain = ["a", "A", "0", "a b"].map(str::to_owned);
        all.extend(
            hinted
                .chain(plain)
                .chain([text.repeat(2)])
                .map(|it| (it, Near)),
        );
        others(all, &text)
    }
}

/// Dates, versions and amounts often stand inside a text.
fn with_other_numbers(text: &str) -> Vec<String> {
    let numbers: Vec<_> = pattern!(r"[0-9]+").find_iter(text).collect();
    let mut all = Vec::new();
    for found in numbers.iter().rev().take(NUMBERS_VARIED) {
        let (digits, width) = (found.as_str(), found.len());
        let (zeros, nines) = ("0".repeat(width), "9".repeat(width));
        let longer = [
            format!("{nines}9"),
            format!("{digits}000"),
            format!("{digits}999"),
        ];
        for other in [zeros, nines, digits[1..].to_owned()].iter().chain(&longer) {
            all.push([&text[..found.start()], other, &text[found.end()..]].concat());
        }
    }
    all
}

/// Nothing, the first item, all but the last, all but the first, and the last.
pub(super) fn shortened<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let Some(last) = items.len().checked_sub(1) else {
        return Vec::new();
    };
    let parts = [0..0, 0..1, 0..last, 1..last + 1, last..last + 1];
    parts.map(|part| items[part].to_vec()).into()
}

/// Each value once, and never the original.
fn others<T: PartialEq>(
    all: impl IntoIterator<Item = (T, Variation)>,
    original: &T,
) -> Vec<(T, Variation)> {
    let mut kept: Vec<(T, Variation)> = Vec::new();
    for (value, kind) in all {
        if value != *original && kept.iter().all(|(known, _)| *known != value) {
            kept.push((value, kind));
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_escape_stays_whole_and_a_number_in_a_text_is_varied() {
        let all = Hints::default().of_text(&["v", "1", "2", r"\n"]);
        let texts = Vec::from_iter(all.iter().map(|it| it.0.as_str()));
        for wanted in ["", "v12", r"V12\n", r"v999\n", r"-v12\n"] {
            assert!(texts.contains(&wanted), "{wanted}");
        }
        assert!(!texts.contains(&r"v12\n") && !texts.contains(&r"v12\"));
    }
}
