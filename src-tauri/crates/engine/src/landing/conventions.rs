//! How a repository writes the subjects of its commits.

use darner_domain::{SourceTree, pattern};

pattern!(
    CONVENTIONAL = r"^(?:feat|fix|chore|docs|tests?|refactor|perf|build|ci|style|revert|deps)(?:\(([^()]+)\))?!?: (.)"
);

/// The most that git's own tools show.
const LONGEST: usize = 72;

#[derive(Default)]
pub(super) struct Conventions {
    /// It follows Conventional Commits.
    is_conventional: bool,
    /// Those that its history has.
    scopes: Vec<String>,
    starts_small: bool,
}

impl Conventions {
    /// `subjects` are those of its latest commits.
    pub(super) fn of(subjects: &[String], tree: &dyn SourceTree) -> Self {
        let is_commitlint = |path: &String| {
            path.starts_with(".commitlintrc") || path.starts_with("commitlint.config.")
        };
        let has_commitlint = tree.paths().iter().any(is_commitlint)
            || tree
                .text("package.json")
                .is_some_and(|it| it.contains("\"commitlint\""));
        let matches = Vec::from_iter(subjects.iter().filter_map(|it| CONVENTIONAL.captures(it)));
        let is_conventional = has_commitlint || 2 * matches.len() > subjects.len();
        let count = |starts: &[&str], is_so: fn(char) -> bool| {
            starts.iter().filter(|it| it.starts_with(is_so)).count()
        };
        let starts = match is_conventional {
            true => Vec::from_iter(matches.iter().filter_map(|it| Some(it.get(2)?.as_str()))),
            false => Vec::from_iter(subjects.iter().map(String::as_str)),
        };
        let (small, capital) = (
            count(&starts, char::is_lowercase),
            count(&starts, char::is_uppercase),
        );
        Self {
            scopes: matches
                .iter()
                .filter_map(|it| Some(it.get(1)?.as_str().to_owned()))
                .collect(),
            // A first commit named "init" shows no habit.
            starts_small: has_commitlint || small > capital && (is_conventional || small > 2),
            is_conventional,
        }
    }

    /// `summary` is a sentence in the imperative, and `changed` holds the paths of the change.
    pub(super) fn subject(&self, kind: &str, summary: &str, changed: &[String]) -> String {
        let mut subject = summary.trim_end_matches('.').to_owned();
        if CONVENTIONAL.is_match(&subject) {
            return shortened(&subject);
        }
        let is_a_word = subject
            .split(' ')
            .next()
            .is_some_and(|it| it.chars().skip(1).all(char::is_lowercase));
        if let Some(first) = subject
            .get_mut(..1)
            .filter(|_| self.starts_small && is_a_word)
        {
            first.make_ascii_lowercase();
        }
        if self.is_conventional {
            let holds_all = |scope: &&String| {
                changed
                    .iter()
                    .all(|path| path.split(['/', '.']).any(|it| it == *scope))
            };
            let scope = self
                .scopes
                .iter()
                .find(holds_all)
                .filter(|_| !changed.is_empty());
            let scope = scope.map(|it| format!("({it})")).unwrap_or_default();
            let (verb, rest) = subject.split_once(' ').unwrap_or_default();
            let said = match verb.to_lowercase() {
                word if word == "fix" && kind == "fix" => {
                    format!("{}orrect {rest}", if self.starts_small { 'c' } else { 'C' })
                }
                word if word == kind => rest.to_owned(),
                _ => subject.clone(),
            };
            subject = format!("{kind}{scope}: {said}");
        }
        shortened(&subject)
    }

    pub(super) fn is_conventional(&self) -> bool {
        self.is_conventional
    }
}

fn shortened(subject: &str) -> String {
    match &textwrap::wrap(
        subject,
        textwrap::Options::new(LONGEST - 1).word_splitter(textwrap::WordSplitter::NoHyphenation),
    )[..]
    {
        [first, _, ..] if subject.chars().count() > LONGEST => format!("{first}…"),
        _ => subject.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    #[test]
    fn a_subject_follows_the_history() {
        let conventional = ["feat: add a cart", "fix(cart): round prices", "Start"];
        let long = format!("Keep {}", "all of it ".repeat(9));
        for (history, summary, expected) in [
            (
                &conventional[..],
                "Round half up.",
                "fix(cart): round half up",
            ),
            (
                &conventional,
                "Fix total in cart.js",
                "fix(cart): correct total in cart.js",
            ),
            (
                &conventional,
                "URLs keep their port",
                "fix(cart): URLs keep their port",
            ),
            (&conventional, "perf: skip a copy", "perf: skip a copy"),
            (
                &["fix(api): Keep the port"],
                "Round half up",
                "fix: Round half up",
            ),
            (
                &["add a cart", "round prices", "init"],
                "Round half up",
                "round half up",
            ),
            (&["init"], "Round half up", "Round half up"),
            (
                &["Add a cart", "fix: typo"],
                &long,
                &format!("Keep {}all of…", "all of it ".repeat(6)),
            ),
        ] {
            let history = Vec::from_iter(history.iter().map(|it| (*it).to_owned()));
            let conventions = Conventions::of(&history, &MemoryTree::default());
            assert_eq!(
                conventions.subject("fix", summary, &["src/cart.js".to_owned()]),
                expected
            );
        }
    }
}
