use darner_domain::pattern;

use crate::words::plain_words;

// How Makefiles name all packages.
pattern!(ALL_LISTED = r#"(?:\$\(|`)go list \./\.\.\.(?: *\| *grep -v ['"]?/?vendor/?['"]?)?[)`]"#);
// It passes what follows `--` to `go test`.
pattern!(GOTESTSUM = r"^gotestsum(?: +(?:-f|--format|--junitfile)[ =]\S+)* +-- ");

/// Flags that take no value, and those that take one. A command with any other is not ours to read.
const SWITCHES: [&str; 6] = ["race", "short", "cover", "msan", "asan", "benchmem"];
const VALUED: [&str; 16] = [
    "coverpkg",
    "tags",
    "mod",
    "run",
    "skip",
    "count",
    "timeout",
    "p",
    "parallel",
    "cpu",
    "shuffle",
    "vet",
    "ldflags",
    "gcflags",
    "covermode",
    "coverprofile",
];
/// These would change the output that results are read from, or leave tests out.
const DROPPED: [&str; 6] = ["v", "x", "work", "json", "failfast", "trimpath"];
/// These decide which files make up a package.
const FOR_LOADING: [&str; 3] = ["-tags", "-mod", "-race"];

/// What follows `go test`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Arguments {
    /// Each as `-NAME` or `-NAME=VALUE`.
    pub(super) flags: Vec<String>,
    pub(super) patterns: Vec<String>,
}

impl Arguments {
    pub(super) fn of(patterns: Vec<String>) -> Self {
        Self {
            flags: Vec::new(),
            patterns,
        }
    }

    pub(super) fn parse(command: &str) -> Option<Self> {
        let command = ALL_LISTED.replace_all(command, "./...");
        let words = plain_words(&GOTESTSUM.replace(&command, "go test "))?;
        let mut words = words
            .strip_prefix(&["go".to_owned(), "test".to_owned()])?
            .iter();
        let mut arguments = Self::of(Vec::new());
        while let Some(word) = words.next() {
            let flag = word.trim_start_matches('-');
            let name = flag.split('=').next()?;
            if flag == word {
                arguments.patterns.push(word.clone());
            } else if VALUED.contains(&flag) {
                arguments.flags.push(format!("-{flag}={}", words.next()?));
            } else if VALUED.contains(&name) || SWITCHES.contains(&name) {
                arguments.flags.push(format!("-{flag}"));
            } else if !is_dropped(flag) {
                return None;
            }
        }
        Some(arguments)
    }

    /// The flags that `go list` and `go vet` must share with `go test`.
    pub(super) fn loading_flags(&self) -> impl Iterator<Item = &String> {
        self.flags.iter().filter(|flag| is_for_loading(flag))
    }

    /// Whether they choose tests by name, which a `-run` of ours would override.
    pub(super) fn chooses_tests(&self) -> bool {
        self.flags.iter().any(|flag| flag.starts_with("-run="))
    }
}

pub(super) fn is_dropped(flag: &str) -> bool {
    DROPPED.contains(
        &flag
            .trim_start_matches('-')
            .split('=')
            .next()
            .unwrap_or(flag),
    )
}

pub(super) fn is_for_loading(flag: &str) -> bool {
    FOR_LOADING.contains(&flag.split('=').next().unwrap_or(flag))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_are_told_from_packages() {
        let parsed = Arguments::parse("go test -v -tags db ./cart --race -count=2 .").unwrap();
        assert_eq!(parsed.flags, ["-tags=db", "-race", "-count=2"]);
        assert_eq!(parsed.patterns, ["./cart", "."]);
        let listed = Arguments::parse("gotestsum -f dots -- $(go list ./... | grep -v /vendor/)");
        assert_eq!(listed.unwrap().patterns, ["./..."]);
        for foreign in ["go test -c", "go test . -args x", "go test -run", "go vet"] {
            assert_eq!(Arguments::parse(foreign), None, "{foreign}");
        }
    }
}
