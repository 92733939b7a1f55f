//! The compiler's errors, as Maven and Gradle print them.

use darner_domain::{Failure, FailureKind, pattern};

pattern!(
    IN_MAVEN = r"(?m)^\[ERROR\] (?<file>/.+?\.java):(?:\[(?<line>\d+)(?:,\d+)?\])? (?:error: )?(?<message>.+)(?<details>(?:\n +\S.*)*)"
);
pattern!(
    PLAIN = r"(?m)^(?<file>/.+?\.java):(?<line>\d+): error: (?<message>.+)(?<details>(?:\n.*\n\s*\^)?(?:\n +\S.*)*)"
);
pattern!(SYMBOL = r"(?m)^\s+symbol\s*:\s*(.+)");

/// Each error once, with the path that the compiler printed.
pub(super) fn errors(output: &str) -> Vec<Failure> {
    // Maven repeats the errors in its summary, with the same prefix on every line.
    let listing = output.replace("\n[ERROR]  ", "\n  ");
    let mut errors: Vec<Failure> = Vec::new();
    for found in IN_MAVEN
        .captures_iter(&listing)
        .chain(PLAIN.captures_iter(output))
    {
        // Errors are told apart by their first line, which for a missing symbol is always the same.
        let message = match SYMBOL.captures(&found["details"]) {
            Some(symbol) => format!("{}: {}", &found["message"], &symbol[1]),
            None => found["message"].to_owned(),
        };
        let error = Failure {
            kind: FailureKind::BuildError,
            file: Some(found["file"].to_owned()),
            line: found
                .name("line")
                .and_then(|line| line.as_str().parse().ok()),
            message,
            output: found[0].to_owned(),
            ..Failure::default()
        };
        let is_known = |known: &Failure| {
            (&known.file, known.line, &known.message) == (&error.file, error.line, &error.message)
        };
        if !errors.iter().any(is_known) {
            errors.push(error);
        }
    }
    errors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_tools_give_the_same_errors() {
        let maven = "\
[ERROR] /a b/Cart.java:[4,16] cannot find symbol
  symbol:   variable totl
  location: class Cart
[ERROR] /a b/Cart.java:[9,2] ';' expected
[ERROR] Failed to execute goal: Compilation failure:
[ERROR] /a b/Cart.java:[4,16] cannot find symbol
[ERROR]   symbol:   variable totl
";
        let gradle = "\
/a b/Cart.java:4: error: cannot find symbol
\t\treturn totl;
\t\t       ^
  symbol:   variable totl
/a b/Cart.java:7: warning: [removal] gone
/a b/Cart.java:9: error: ';' expected
";
        for output in [maven, gradle] {
            let errors = errors(output);
            let places: Vec<_> = errors.iter().map(|it| (it.line, &*it.message)).collect();
            let expected = [
                (Some(4), "cannot find symbol: variable totl"),
                (Some(9), "';' expected"),
            ];
            assert_eq!(places, expected);
            assert_eq!(errors[0].file.as_deref(), Some("/a b/Cart.java"));
        }
    }
}
