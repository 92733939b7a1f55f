//! Names as text.

/// Everything in `text` that could be a name.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '$')
        .filter(|name| name.starts_with(|first: char| !first.is_numeric()))
}

/// The lower-case words of `snake_case`, `camelCase` or plain text.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in text.split(|letter: char| !letter.is_alphabetic()) {
        let letters: Vec<_> = run.chars().collect();
        let mut start = 0;
        for at in 1..=letters.len() {
            let is = |index: usize, test: fn(char) -> bool| {
                letters.get(index).copied().is_some_and(test)
            };
            let starts_word = is(at, char::is_uppercase)
                && (is(at - 1, char::is_lowercase) || is(at + 1, char::is_lowercase));
            if starts_word || at == letters.len() {
                words.push(String::from_iter(&letters[start..at]).to_lowercase());
                start = at;
            }
        }
    }
    words
}

/// From 0 to 1: how much two names share, in letters or in whole words.
pub fn name_similarity(one: &str, other: &str) -> f64 {
    let (ours, theirs) = (words(one), words(other));
    let shared = ours.iter().filter(|word| theirs.contains(word)).count();
    let by_words = shared as f64 / ours.len().max(theirs.len()).max(1) as f64;
    strsim::normalized_damerau_levenshtein(one, other).max(0.9 * by_words)
}
