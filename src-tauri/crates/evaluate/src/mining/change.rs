//! What a commit does.

use darner_domain::pattern;
use darner_patch::{ChangedLines, changed_lines};
use darner_syntax::{FileRole, Language, Source};

use super::LookAlike;
use crate::diff::role;

const MOST_FILES: usize = 20;
const MOST_LINES: usize = 400;
const LARGEST_DIFF: usize = 1 << 20;
const BLOCK_QUOTE: &str = "\"\"\"";

pattern!(COMMENT = r"(^|\s)(#|//|/\*).*|^\s*\*.*");

pattern!(TOKEN = r#""(\\.|[^"\\])*"|'(\\.|[^'\\])*'|`[^`]*`|\w+|//|\S"#);

pub struct ChangedFile<'a> {
    pub path: &'a str,
    pub diff: &'a str,
}

/// Before any file is read.
pub fn paths_may_be_a_fix(paths: &[String]) -> Result<(), LookAlike> {
    let has = |wanted| paths.iter().any(|it| role(it) == wanted);
    let is_manifest = |path: &String| {
        let words = [
            "lock",
            "requirements",
            "go.mod",
            "go.sum",
            "package.json",
            "Cargo.toml",
            "pyproject",
            "pom.xml",
            ".gradle",
        ];
        words.iter().any(|it| path.contains(it))
    };
    match paths.iter().filter(|it| is_code(it)).count() {
        0 if has(FileRole::Build) && paths.iter().any(is_manifest) => Err(LookAlike::Dependencies),
        0 if has(FileRole::Build) => Err(LookAlike::Build),
        0 if has(FileRole::Test) => Err(LookAlike::Tests),
        0 => Err(LookAlike::Documentation),
        _ if paths.len() > MOST_FILES => Err(LookAlike::TooLarge),
        _ => Ok(()),
    }
}

/// `versions` gives a file without and with the commit.
pub fn change_is_a_fix(
    files: &[ChangedFile<'_>],
    versions: &dyn Fn(&str) -> Option<[Vec<u8>; 2]>,
) -> Result<(), LookAlike> {
    let code = files.iter().filter(|it| is_code(it.path));
    let code: Vec<_> = code.map(|it| (it.path, changed_lines(it.diff))).collect();
    let lines: usize = code
        .iter()
        .flat_map(|(_, changed_lines)| changed_lines)
        .map(ChangedLines::size)
        .sum();
    if lines > MOST_LINES || files.iter().map(|it| it.diff.len()).sum::<usize>() > LARGEST_DIFF {
        return Err(LookAlike::TooLarge);
    }
    let inert = code
        .iter()
        .map(|(path, changed_lines)| inert_as(path, changed_lines, versions));
    let kinds: Option<Vec<_>> = inert.collect();
    kinds.and_then(|it| it.first().copied()).map_or(Ok(()), Err)
}

fn is_code(path: &str) -> bool {
    !matches!(
        role(path),
        FileRole::Build | FileRole::Test | FileRole::Prose
    )
}

/// Each line's indentation and tokens, without comments and empty lines.
fn code_in<'a>(lines: &'a [String], comment: &str) -> Vec<(&'a str, Vec<&'a str>)> {
    let code = |line: &'a String| {
        let tokens = TOKEN
            .find_iter(line)
            .map(|it| it.as_str())
            .take_while(|it| *it != comment);
        (
            &line[..line.len() - line.trim_start().len()],
            Vec::from_iter(tokens),
        )
    };
    lines
        .iter()
        .map(code)
        .filter(|it| !it.1.is_empty())
        .collect()
}

/// Parsing every file would take minutes. So the text settles the plain cases and picks the others
/// that may do nothing, and on those the syntax tree has the last word.
fn inert_as(
    path: &str,
    changed_lines: &[ChangedLines],
    versions: &dyn Fn(&str) -> Option<[Vec<u8>; 2]>,
) -> Option<LookAlike> {
    let [old, new] = versions(path)?;
    let text = String::from_utf8_lossy(&old);
    let is_quoted = |run: &&ChangedLines| {
        let before = text.lines().take(run.line.saturating_sub(1));
        run.removed
            .iter()
            .chain(&run.added)
            .any(|it| it.contains(BLOCK_QUOTE))
            || before
                .map(|it| it.matches(BLOCK_QUOTE).count())
                .sum::<usize>()
                % 2
                == 1
    };
    let sides = |changed_lines: &[&ChangedLines], kept: &dyn Fn(&str) -> String| {
        let removed: String = changed_lines
            .iter()
            .flat_map(|it| &it.removed)
            .map(|it| kept(it))
            .collect();
        removed
            == changed_lines
                .iter()
                .flat_map(|it| &it.added)
                .map(|it| kept(it))
                .collect::<String>()
    };
    let bare =
        |line: &str| line.replace(|it: char| it.is_whitespace() || "'\",\\".contains(it), "");
    let uncommented = |line: &str| bare(&COMMENT.replace(line, ""));
    let nameless =
        |line: &str| uncommented(line).replace(|it: char| it.is_alphabetic() || it == '_', "");
    let all = Vec::from_iter(changed_lines);
    let unquoted = Vec::from_iter(changed_lines.iter().filter(|it| !is_quoted(it)));
    let kind = if sides(&all, &bare) {
        LookAlike::Formatting
    } else if sides(&unquoted, &uncommented) {
        LookAlike::Documentation
    } else if sides(&unquoted, &nameless) {
        LookAlike::Refactoring
    } else {
        return None;
    };
    let is_plain = |language: &Language| {
        unquoted.len() == all.len()
            && changed_lines.iter().all(|it| {
                code_in(&it.removed, language.comment) == code_in(&it.added, language.comment)
            })
    };
    if Language::of(path).is_some_and(is_plain) {
        return Some(kind);
    }
    let is_same = match Source::parse(path, &old).zip(Source::parse(path, &new)) {
        Some((old, new)) => old.meaning() == new.meaning(),
        None => sides(&all, &|line| line.replace(char::is_whitespace, "")),
    };
    is_same.then_some(kind)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::diff;

    #[test]
    fn only_a_change_of_meaning_is_a_fix() {
        let function = |body: &str| format!("def f(a, b):\n    {}\n", body.replace('\n', "\n    "));
        for (old, new, expected) in [
            (
                "return g(a,'x')",
                "return g(\n    a,\n    \"x\",\n)",
                Err(LookAlike::Formatting),
            ),
            (
                "return a  # one",
                "return a  # two, or 3",
                Err(LookAlike::Documentation),
            ),
            (
                "\"\"\"One.\"\"\"\nreturn a",
                "\"\"\"Two (2).\"\"\"\nreturn a",
                Err(LookAlike::Documentation),
            ),
            (
                "t = a\nreturn t",
                "total = a\nreturn total",
                Err(LookAlike::Refactoring),
            ),
            ("return a", "return b", Ok(())),
            ("return a // 2", "return a // 3", Ok(())),
            ("return 'a # 1'", "return 'a # 2'", Ok(())),
            ("return (a)", "return (a,)", Ok(())),
            ("return 'a b'", "return 'ab'", Ok(())),
            (
                "for x in a:\n    g(x)\n    return b",
                "for x in a:\n    g(x)\nreturn b",
                Ok(()),
            ),
            ("return \"\"\"one\"\"\"", "return \"\"\"two\"\"\"", Ok(())),
        ] {
            let (old, new) = (function(old), function(new));
            let files = [ChangedFile {
                path: "a.py",
                diff: &diff("a.py", &old, &new),
            }];
            let versions = |_: &str| Some([old.clone().into_bytes(), new.clone().into_bytes()]);
            assert_eq!(change_is_a_fix(&files, &versions), expected, "{new}");
        }
    }
}
