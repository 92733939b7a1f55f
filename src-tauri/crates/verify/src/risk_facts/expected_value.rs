//! Tells whether a patch writes a fixed value for which only the failing test speaks.

use darner_domain::{Failure, FailureKind, SourceTree, pattern};

use super::tokens::{hunks, lines_of, tokens_of};

const WORDS_THAT_ARE_VALUES: &str = "true false True False None null nil undefined";
const ARITHMETIC: [&str; 8] = ["+", "-", "*", "/", "//", "%", "<<", ">>"];
/// Of a test, around the line at which it failed.
const LINES_READ: usize = 5;

// Code inside a string, as in a template or an f-string.
pattern!(PLACEHOLDER = r"\{([A-Za-z_][^{}]*)\}");

/// An expression that is made of literals and named constants alone, such as `28 + 1`.
struct Constant<'a> {
    tokens: Vec<&'a str>,
    /// It is all that is returned or assigned.
    is_result: bool,
    /// The tokens on both sides.
    between: [&'a str; 2],
}

impl Constant<'_> {
    fn text(&self) -> String {
        PLACEHOLDER
            .replace_all(&self.tokens.join(" "), "{}")
            .into_owned()
    }
}

/// What the failing tests printed, and their code where they failed. `None` when no test fails.
pub(super) fn stated_by(failures: &[Failure], tree: &dyn SourceTree) -> Option<String> {
    let mut stated = None::<String>;
    for failure in failures
        .iter()
        .filter(|it| it.kind == FailureKind::TestFailure)
    {
        let text = stated.get_or_insert_default();
        *text += &format!("{}\n{}\n", failure.message, failure.output);
        let outermost = failure.frames.last().map(|it| (&it.file, it.line));
        for (file, line) in outermost
            .into_iter()
            .chain(failure.file.as_ref().zip(failure.line))
        {
            let code = tree.text(file).unwrap_or_default();
            let near = code.lines().take(line as usize + 1);
            text.extend(
                near.skip((line as usize).saturating_sub(LINES_READ))
                    .flat_map(|it| [it, "\n"]),
            );
        }
    }
    stated
}

pub(super) fn bar(path: &str, base: &str, patched: &str, stated: &str) -> Option<String> {
    let value = fitted_value(path, base, patched, stated)?;
    Some(format!(
        "It writes the fixed value `{}` into {path}. Only the failing test's expected result supports that value, so other inputs may go wrong.",
        value.chars().take(60).collect::<String>()
    ))
}

/// A constant that replaces another, or that is taken from `stated`.
fn fitted_value(path: &str, base: &str, patched: &str, stated: &str) -> Option<String> {
    let [base, patched] = [base, patched].map(|it| lines_of(path, it));
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for hunk in hunks(&base, &patched) {
        removed.extend(base[hunk.old].iter().flat_map(|it| constants_in(it)));
        added.extend(patched[hunk.new].iter().flat_map(|it| constants_in(it)));
    }
    added.retain(|new| {
        let unchanged = removed.iter().position(|old| old.text() == new.text());
        unchanged.map(|it| removed.swap_remove(it)).is_none()
    });
    let is_copied = |constant: &Constant<'_>| {
        // 0 and 1 are in every test, and in every honest fix of a bound.
        let is_telling = |it: &&&str| constant.is_result || !["0", "1"].contains(it);
        let mut values = constant
            .tokens
            .iter()
            .filter(|it| is_value(it))
            .filter(is_telling);
        values.any(|it| is_stated(it, stated))
    };
    // A rewrite brings keys, patterns and flags with it, and tests name those too.
    let is_a_rewrite = (added.len(), removed.len()) != (1, 1);
    added.retain(|it| {
        let is_a_number = |it: &&str| it.starts_with(|it: char| it.is_ascii_digit());
        it.is_result || !is_a_rewrite || it.tokens.iter().any(is_a_number)
    });
    // From `[0]` to `[:1]`, the bound only follows the new form.
    let replaces_one = |new: &Constant<'_>| {
        let is_a_bound = |it: &Constant<'_>| !it.is_result && matches!(it.tokens[..], ["0" | "1"]);
        (removed.iter())
            .any(|old| !is_a_bound(old) || !is_a_bound(new) || old.between == new.between)
    };
    let fitted = added.iter().find(|it| replaces_one(it) || is_copied(it))?;
    Some(fitted.tokens.join(" "))
}

fn constants_in<'a>(line: &[&'a str]) -> Vec<Constant<'a>> {
    let is_part = |token: &str| is_value(token) || ARITHMETIC.contains(&token);
    let (mut found, mut start) = (Vec::new(), 0);
    for run in line.split(|it| !is_part(it)) {
        let before = line[..start].last().copied().unwrap_or_default().trim();
        let after = line.get(start + run.len()).copied().unwrap_or_default();
        start += run.len() + 1;
        let (Some(first), Some(last)) = (
            run.iter().position(|it| is_value(it)),
            run.iter().rposition(|it| is_value(it)),
        ) else {
            continue;
        };
        // In `count - 1` the minus is an operator, and in `return -1` a part of the value.
        let follows_operand = before != "return"
            && before.ends_with(|it: char| it.is_alphanumeric() || ")]_".contains(it));
        let tokens = &run[if follows_operand { first } else { 0 }..=last];
        found.push(Constant {
            tokens: tokens.to_vec(),
            between: [before, after],
            is_result: ["return", "=", "=>", "{", ""].contains(&before)
                && ["", ";", "}"].contains(&after),
        });
    }
    let strings = line.iter().filter_map(|it| content_of(it));
    for code in strings.flat_map(|it| PLACEHOLDER.captures_iter(it).filter_map(|it| it.get(1))) {
        found.extend(constants_in(&Vec::from_iter(tokens_of(code.as_str()))));
    }
    found
}

fn is_value(token: &str) -> bool {
    let is_named_constant = token.len() > 1
        && token.starts_with(char::is_uppercase)
        && !token.contains(char::is_lowercase);
    token.starts_with(|it: char| it.is_ascii_digit())
        || content_of(token).is_some()
        || is_named_constant
        || WORDS_THAT_ARE_VALUES.split(' ').any(|it| it == token)
}

/// What is between a string's quotes.
fn content_of(token: &str) -> Option<&str> {
    token
        .strip_prefix(['"', '\'', '`'])?
        .strip_suffix(['"', '\'', '`'])
}

fn is_stated(value: &str, stated: &str) -> bool {
    if let Some(content) = content_of(value) {
        return stated.contains(content);
    }
    // `29.0`, `29u32` and `29` are one number.
    let number = |token: &str| {
        let digits = token.split(char::is_alphabetic).next()?;
        digits.replace('_', "").parse::<f64>().ok()
    };
    let unquoted = stated.replace(['"', '\'', '`'], " ");
    tokens_of(&unquoted)
        .any(|it| it == value || number(it).is_some() && number(it) == number(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    const STATED: &str = "assert days(2024) == 29\nwant \"Bonjour\", got 0";

    #[test]
    fn a_value_that_is_fitted_to_the_test_is_found_in_any_language() {
        for (path, base, patched, value) in [
            ("a.py", "  return 28", "  return 29", "29"),
            ("a.py", "  return 28", "  return 28 + 1", "28 + 1"),
            ("a.py", "  return DAYS", "  return DAYS + 1", "DAYS + 1"),
            ("a.py", "  return True", "  return False", "False"),
            ("a.go", "\treturn 4 * 7", "\treturn 4 + 25", "4 + 25"),
            ("a.go", "\treturn 1", "\treturn -1", "- 1"),
            ("a.rs", "    days(year)", "    29u32", "29u32"),
            ("a.js", "const half = 14;", "const half = 14.5;", "14.5"),
            (
                "a.ts",
                "return greet(name);",
                "return 'Bonjour';",
                "'Bonjour'",
            ),
            ("a.js", "say(`${n + 28}`);", "say(`${n + 29}`);", "29"),
            ("a.js", "say(`Hi ${n}`);", "say(`Ho ${n}`);", "`Ho ${n}`"),
            ("A.java", "return a - b;", "return 0;", "0"),
            ("a.py", "  return row[0]", "  return row[1]", "1"),
            ("a.py", "if total > 50:", "if total >= 0:", "0"),
            ("a.rb", "  days", "  [days, 29].max", "29"),
        ] {
            let found = fitted_value(path, base, patched, STATED);
            assert_eq!(found.as_deref(), Some(value), "{patched}");
        }
    }

    #[test]
    fn a_change_of_logic_is_not_a_fitted_value() {
        for (base, patched) in [
            ("if total > 29:", "if total >= 29:"),
            ("if total > FREE_FROM:", "if FREE_FROM <= total:"),
            ("return name[0]", "return name[:1]"),
            ("return it + 2", "return it * 2"),
            ("return items[len(items)]", "return items[len(items) - 1]"),
            ("return a - b", "return a + b  # gives 29"),
            ("return cents", "return cents / 100"),
            ("return f'{a.ljust(2)} kg'", "return f'{a.rjust(2)} kg'"),
            ("return a", "return a if b else a['Bonjour']"),
        ] {
            assert_eq!(
                fitted_value("a.py", base, patched, STATED),
                None,
                "{patched}"
            );
        }
    }
}
